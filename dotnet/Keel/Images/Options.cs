namespace Keel;

/// <summary>What lies beyond the edge of an image or a region.</summary>
/// <param name="Mode">The rule that gives the pixels outside.</param>
/// <param name="Value">The value outside, for <see cref="BorderMode.Constant"/>.</param>
public readonly record struct Border(BorderMode Mode, double Value = 0)
{
    /// <summary>A rule that needs no value.</summary>
    public static implicit operator Border(BorderMode mode) => new(mode);

    /// <summary>One value all round.</summary>
    public static Border Constant(double value) => new(BorderMode.Constant, value);

    internal unsafe keel_border_options ToNative<TResult>(DeviceArray _) => new() { size = (uint)sizeof(keel_border_options), border = (int)Mode, border_value = Value };
}

/// <summary>How a linear filter treats its edges and its sums.</summary>
public readonly record struct FilterOptions
{
    /// <summary>The border, which is <see cref="BorderMode.Reflect101"/> by default.</summary>
    public Border Border { get; init; }
    /// <summary>Multiplies each sum; 0 means 1.</summary>
    public double Scale { get; init; }
    /// <summary>A number that is added to each sum after the scaling.</summary>
    public double Offset { get; init; }
    /// <summary>Whether weights apply as they are, as in OpenCV's filter2D. Otherwise they are flipped, as in a convolution.</summary>
    public bool Correlate { get; init; }

    internal unsafe keel_filter_options ToNative<TResult>(DeviceArray _) where TResult : unmanaged => new()
    {
        size = (uint)sizeof(keel_filter_options),
        border = (int)Border.Mode,
        border_value = Border.Value,
        dtype = Elements.CodeOf<TResult>(),
        flags = Correlate ? KEEL_CORRELATE : 0,
        scale = Scale,
        offset = Offset,
    };
}

/// <summary>How a warp reads its source.</summary>
public readonly record struct WarpOptions
{
    /// <summary>The method, which may be any but <see cref="Interpolation.Area"/>.</summary>
    public Interpolation Interpolation { get; init; }
    /// <summary>The border, which is zeros by default.</summary>
    public Border Border { get; init; }
    /// <summary>Whether the matrix takes the result's pixels to the source's.</summary>
    public bool IsInverse { get; init; }

    internal unsafe keel_warp_options ToNative<TResult>(DeviceArray _) => new()
    {
        size = (uint)sizeof(keel_warp_options),
        interpolation = (int)Interpolation,
        border = (int)Border.Mode,
        border_value = Border.Value,
        flags = IsInverse ? KEEL_INVERSE_MAP : 0,
    };
}

/// <summary>Each plane of a letterbox is (value * Scale - Mean) / Deviation. A list has one number, or one for each plane.</summary>
public sealed record LetterboxOptions
{
    /// <inheritdoc cref="Keel.Fit"/>
    public Fit Fit { get; init; }
    /// <inheritdoc cref="Keel.Interpolation"/>
    public Interpolation Interpolation { get; init; }
    /// <summary>Whether the first and third channels change places, so that BGR becomes RGB.</summary>
    public bool SwapRedAndBlue { get; init; }
    /// <summary>The factor for each value. 0 means 1 / 255 for byte, 1 / 65535 for ushort, and 1 for float.</summary>
    public double Scale { get; init; }
    /// <summary>The mean that is subtracted, which is 0 by default.</summary>
    public IReadOnlyList<double> Mean { get; init; } = [0];
    /// <summary>The divisor, which is 1 by default.</summary>
    public IReadOnlyList<double> Deviation { get; init; } = [1];
    /// <summary>The value of the padding, in the source's levels.</summary>
    public IReadOnlyList<double> Padding { get; init; } = [0];

    internal unsafe keel_letterbox_options ToNative<TResult>(DeviceArray source) where TResult : unmanaged
    {
        int planes = source.Channels;
        var native = new keel_letterbox_options
        {
            size = (uint)sizeof(keel_letterbox_options),
            dtype = Elements.CodeOf<TResult>(),
            fit = (int)Fit,
            interpolation = (int)Interpolation,
            flags = SwapRedAndBlue ? KEEL_SWAP_RED_AND_BLUE : 0,
            scale = Scale,
        };
        for (int plane = 0; plane < Math.Min(planes, 4); plane++)
        {
            double Of(IReadOnlyList<double> values, string name) =>
                Require.NotNull(values, name).Count == 1 ? values[0]
                : values.Count == planes ? values[plane]
                : throw new ArgumentException($"{name} has {values.Count} numbers, but the image has {planes} channels.");
            (native.mean[plane], native.deviation[plane], native.padding[plane]) = (Of(Mean, nameof(Mean)), Of(Deviation, nameof(Deviation)), Of(Padding, nameof(Padding)));
        }
        return native;
    }
}

/// <summary>What a threshold writes.</summary>
public readonly record struct ThresholdOptions
{
    /// <inheritdoc cref="ThresholdMode"/>
    public ThresholdMode Mode { get; init; }
    /// <summary>The value that a binary threshold writes. 0 means 255 for a result of byte, 65535 for ushort, and 1 for float and bool.</summary>
    public double Maximum { get; init; }
    /// <summary>The bits that the result has, such as 12 in ushort, which makes the default maximum 4095. 0 means all of the type's bits.</summary>
    public int Bits { get; init; }

    internal unsafe keel_threshold_options ToNative<TResult>(DeviceArray _) where TResult : unmanaged =>
        new() { size = (uint)sizeof(keel_threshold_options), mode = (int)Mode, maximum = Maximum, bits = Bits, dtype = Elements.CodeOf<TResult>() };
}
