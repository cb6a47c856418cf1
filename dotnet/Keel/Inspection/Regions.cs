namespace Keel;

/// <summary>A region is kept only if this measure lies from <paramref name="Low"/> to <paramref name="High"/>.</summary>
public readonly record struct RegionLimit(RegionMeasure Measure, double Low = double.NegativeInfinity, double High = double.PositiveInfinity);

/// <summary>What counts as a region, and which are kept.</summary>
public sealed record RegionOptions
{
    private const int MaxLimits = 8;

    /// <summary>Up to eight limits, all of which a region must meet.</summary>
    public IReadOnlyList<RegionLimit> Limits { get; init; } = [];
    /// <inheritdoc cref="RegionSource"/>
    public RegionSource Kind { get; init; }
    /// <summary>4, or 8 to join pixels that touch at a corner. 0 means 8.</summary>
    public int Connectivity { get; init; }
    /// <summary>The scan order in which a mask's regions are numbered.</summary>
    public Order Order { get; init; }
    /// <summary>The number of rows in the table. 0 means 4096.</summary>
    public int MaxRegions { get; init; }
    /// <summary>The greatest label that the source may have. 0 is half of its pixels, and at least 65535.</summary>
    public int MaxLabel { get; init; }

    internal unsafe keel_region_options ToNative<TResult>(DeviceArray _)
    {
        var native = new keel_region_options
        {
            size = (uint)sizeof(keel_region_options),
            kind = (int)Kind,
            connectivity = Connectivity,
            order = (int)Order,
            max_regions = MaxRegions,
            max_label = MaxLabel,
        };
        if (Require.NotNull(Limits, nameof(Limits)).Count > MaxLimits) throw new ArgumentException($"There are {Limits.Count} limits, and at most {MaxLimits} are allowed.");
        for (int at = 0; at < Limits.Count; at++) (native.measures[at], native.low[at], native.high[at]) = ((int)Limits[at].Measure, Limits[at].Low, Limits[at].High);
        return native;
    }
}

/// <summary>Filling, splitting, selecting and measuring the regions of masks and label images.</summary>
public static partial class Regions
{
    /// <summary>Waits for the device, and gives every region. It throws if some could not be measured.</summary>
    public static MeasuredRegion[] ToRegions(this (DeviceArray<int> Count, DeviceArray<int> Labels, DeviceArray<double> Table) found) => found.Count.ToScalar() switch
    {
        < 0 => throw new InvalidOperationException("A label is over MaxLabel, so no region was measured."),
        int count when count > found.Table.Height => throw new InvalidOperationException($"There are {count} regions, but MaxRegions is {found.Table.Height}."),
        _ => found.Table.ToRows<MeasuredRegion>(),
    };

    /// <summary>The boxes in a table of regions, as a view, for drawing or cropping.</summary>
    public static DeviceArray<double> RegionBoxes(this DeviceArray<double> table) => Require.NotNull(table, nameof(table)).Slice(1, (int)RegionMeasure.Left, 4);

    /// <summary>The centroids in a table of regions, as a view, for drawing or fitting.</summary>
    public static DeviceArray<double> RegionCentroids(this DeviceArray<double> table) => Require.NotNull(table, nameof(table)).Slice(1, (int)RegionMeasure.CentroidX, 2);
}
