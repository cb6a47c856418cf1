namespace Keel;

/// <summary>Thresholds and histograms. A threshold may write into its own source.</summary>
public static partial class Thresholds
{
    /// <summary>Thresholds each pixel at the mean of a square round it, less an offset. The square's side is odd.</summary>
    public static DeviceArray<T> ThresholdAdaptive<T>(
        this DeviceArray<T> source, int size, double offset = 0, AdaptiveMethod method = default, ThresholdOptions options = default, DeviceArray<T>? into = null)
        where T : unmanaged =>
        ThresholdAdaptive((DeviceArray)source, size, offset, method, options, into);

    /// <summary>The same, with a result of another type.</summary>
    public static DeviceArray<TResult> ThresholdAdaptive<TResult>(
        this DeviceArray source, int size, double offset = 0, AdaptiveMethod method = default, ThresholdOptions options = default, DeviceArray<TResult>? into = null)
        where TResult : unmanaged => RunThresholdAdaptive(source, method, size, offset, options, into);
}
