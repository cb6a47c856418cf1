namespace Keel;

/// <summary>A connected region of a mask, in pixels.</summary>
/// <param name="Area">How many pixels it has.</param>
/// <param name="Left">Its first column.</param>
/// <param name="Top">Its first row.</param>
/// <param name="Width">The width of its bounding box.</param>
/// <param name="Height">The height of its bounding box.</param>
/// <param name="CentroidX">The mean of its pixels' columns.</param>
/// <param name="CentroidY">The mean of their rows.</param>
public readonly record struct Blob(long Area, int Left, int Top, int Width, int Height, double CentroidX, double CentroidY)
{
    internal const int Columns = 7;

    internal static Blob From(in keel_blob row) => new((long)row.area, (int)row.left, (int)row.top, (int)row.width, (int)row.height, row.centroid_x, row.centroid_y);

    internal static unsafe Blob[] From(keel_blob* rows, int count)
    {
        var blobs = new Blob[count];
        for (int row = 0; row < count; row++) blobs[row] = From(rows[row]);
        return blobs;
    }
}

/// <summary>What counts as connected, and what is wanted.</summary>
public readonly record struct ComponentOptions
{
    /// <summary>4, or 8 to join pixels that touch at a corner. 0 means 8.</summary>
    public int Connectivity { get; init; }
    /// <summary>The scan order in which components are numbered.</summary>
    public Order Order { get; init; }
    /// <summary>The number of rows in the table. 0 means 4096.</summary>
    public int MaxBlobs { get; init; }
    /// <summary>Whether no image of labels is made.</summary>
    public bool SkipLabels { get; init; }
    /// <summary>Whether no table is made.</summary>
    public bool SkipTable { get; init; }
}

/// <summary>A mask's connected components, on the device.</summary>
/// <param name="Count">How many there are, which may be more than the table has rows. It has no axes.</param>
/// <param name="Labels">0 for the background, and 1 to the count.</param>
/// <param name="Table">Row i has the fields of the <see cref="Blob"/> with label i + 1. Rows beyond the count are zeros.</param>
public sealed record Components(DeviceArray<int> Count, DeviceArray<int>? Labels, DeviceArray<double>? Table) : IDisposable
{
    /// <summary>Waits for the device, and gives the blobs that the table has room for.</summary>
    public unsafe Blob[] ToBlobs()
    {
        if (Table is null) throw new InvalidOperationException("These components were found with SkipTable.");
        int count = Math.Min(Count.ToScalar(), Table.Height);
        using DeviceArray<double> used = Table.Slice(0, 0, count);
        fixed (double* rows = used.ToArray()) return Blob.From((keel_blob*)rows, count);
    }

    /// <summary>Disposes the three arrays.</summary>
    public void Dispose()
    {
        Count.Dispose();
        Labels?.Dispose();
        Table?.Dispose();
    }
}

/// <summary>Connected components.</summary>
public static unsafe class Labelling
{
    /// <summary>Finds and measures the connected regions of a mask's nonzero pixels. It does not wait, so a pipeline can do it.</summary>
    public static Components FindComponents(this DeviceArray source, ComponentOptions options = default, Components? into = null)
    {
        var call = Call.On(source);
        var native = new keel_components_options
        {
            size = (uint)sizeof(keel_components_options),
            connectivity = options.Connectivity,
            order = (int)options.Order,
            max_blobs = options.MaxBlobs,
            flags = (options.SkipLabels ? KEEL_NO_LABELS : 0) | (options.SkipTable ? KEEL_NO_BLOBS : 0),
        };
        keel_components given, found;
        do given = new keel_components { count = call.Use(into?.Count), labels = call.Use(into?.Labels), blobs = call.Use(into?.Table) };
        while (call.Again(keel_image_components(call.Client, call.Use(source), &native, &given, &found)));
        source.Gpu.HasRecordedBlobs = true;

        DeviceArray<T>? Result<T>(ulong array, DeviceArray<T>? destination) where T : unmanaged =>
            destination ?? (array == 0 ? null : new DeviceArray<T>(source.Gpu, array, hasOwnMemory: true));
        return new Components(Result(found.count, into?.Count)!, Result(found.labels, into?.Labels), Result(found.blobs, into?.Table));
    }

    /// <summary>All of a mask's blobs, however many, in the order in which a scan of its rows meets them. It waits for the device.</summary>
    public static Blob[] FindBlobs(this DeviceArray source, int connectivity = 8)
    {
        for (var options = new ComponentOptions { Connectivity = connectivity, SkipLabels = true }; ;)
        {
            using Components found = source.FindComponents(options);
            int count = found.Count.ToScalar();
            if (count <= found.Table!.Height) return found.ToBlobs();
            options = options with { MaxBlobs = count };
        }
    }
}
