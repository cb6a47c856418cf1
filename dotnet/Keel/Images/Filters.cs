namespace Keel;

/// <summary>
/// Linear filters and the median. For every image operation, an image is height x width, or height x width x 1 to 4 channels,
/// with any strides. The result is a new array, or is written <c>into</c> one that does not overlap it.
/// </summary>
public static partial class Filters
{
    /// <summary>Blurs with a Gaussian. Sides are odd; a height of 0 is the width. A side of 0 follows from its sigma, and the other way round.</summary>
    public static DeviceArray<T> Gaussian<T>(
        this DeviceArray<T> source, int width, int height = 0, double sigmaX = 0, double sigmaY = 0, FilterOptions options = default, DeviceArray<T>? into = null)
        where T : unmanaged => Gaussian((DeviceArray)source, width, height, sigmaX, sigmaY, options, into);

    /// <summary>Blurs with a Gaussian, and gives a result of another type.</summary>
    public static DeviceArray<TResult> Gaussian<TResult>(
        this DeviceArray source, int width, int height = 0, double sigmaX = 0, double sigmaY = 0, FilterOptions options = default, DeviceArray<TResult>? into = null)
        where TResult : unmanaged => RunGaussian(source, width, height == 0 ? width : height, sigmaX, sigmaY, options, into);

    /// <summary>Convolves along each row, and down each column.</summary>
    public static DeviceArray<T> Convolve<T>(
        this DeviceArray<T> source, double[] row, double[] column, FilterOptions options = default, DeviceArray<T>? into = null)
        where T : unmanaged => Convolve((DeviceArray)source, row, column, options, into);

    /// <summary>Convolves along each row and down each column, and gives a result of another type.</summary>
    public static DeviceArray<TResult> Convolve<TResult>(
        this DeviceArray source, double[] row, double[] column, FilterOptions options = default, DeviceArray<TResult>? into = null)
        where TResult : unmanaged => RunConvolveSeparable(source, Require.NotNull(row, nameof(row)), Require.NotNull(column, nameof(column)), options, into);
}

/// <summary>Erosion, dilation and the operations that are built from them. They take images of bool too.</summary>
public static partial class Morphology;
