namespace Keel;

/// <summary>Thresholds and histograms. A threshold may write into its own source.</summary>
public static partial class Thresholds
{
    /// <summary>Thresholds each pixel at the mean of a square round it, less an offset. The square's side is odd.</summary>
    public static DeviceArray<T> ThresholdAdaptive<T>(
        this DeviceArray<T> source, int size, double offset = 0, AdaptiveMethod method = default, ThresholdOptions options = default, DeviceArray<T>? into = null)
        where T : unmanaged =>
        ThresholdAdaptive((DeviceArray)source, size, offset, method, options, into);

    /// <summary>Thresholds each pixel at its local mean, and gives a result of another type.</summary>
    public static DeviceArray<TResult> ThresholdAdaptive<TResult>(
        this DeviceArray source, int size, double offset = 0, AdaptiveMethod method = default, ThresholdOptions options = default, DeviceArray<TResult>? into = null)
        where TResult : unmanaged => RunThresholdAdaptive(source, method, size, offset, options, into);

    /// <summary>Counts values: bins, or channels x bins. By default an integer has a bin for each level, and a float 256 from 0 to 1.</summary>
    public static DeviceArray<long> Histogram(this DeviceArray source, int bins = 0, double low = 0, double high = 0, DeviceArray<long>? into = null) =>
        RunHistogram(source, bins, low, high, 0, into);

    /// <summary>Counts values, with a bin for each level of data that has this many bits, such as 12 in ushort.</summary>
    public static DeviceArray<long> HistogramOfDepth(this DeviceArray source, int bits, int bins = 0, DeviceArray<long>? into = null) =>
        RunHistogram(source, bins, 0, 0, bits, into);
}
