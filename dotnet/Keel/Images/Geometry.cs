namespace Keel;

/// <summary>Resizing, turning and warping. The first pixel's centre is (0, 0).</summary>
public static unsafe partial class Geometry
{
    /// <summary>Exchanges left and right, top and bottom, or both.</summary>
    public static DeviceArray<T> Flip<T>(this DeviceArray<T> source, bool horizontally, bool vertically, DeviceArray<T>? into = null)
        where T : unmanaged => RunFlip(source, (horizontally ? KEEL_FLIP_HORIZONTAL : 0) | (vertically ? KEEL_FLIP_VERTICAL : 0), into);

    /// <summary>Each pixel of the result is the source at that pixel's (x, y).</summary>
    public static DeviceArray<T> Remap<T>(
        this DeviceArray<T> source, DeviceArray<float> x, DeviceArray<float> y, WarpOptions options = default, DeviceArray<T>? into = null)
        where T : unmanaged => RunRemap(source, Require.NotNull(x, nameof(x)), Require.NotNull(y, nameof(y)), options, into);

    /// <summary>Where <see cref="Letterbox"/> puts an image, for taking a network's boxes back to it.</summary>
    public static (int Left, int Top, int Width, int Height) LetterboxPlacement(int sourceWidth, int sourceHeight, int width, int height, Fit fit = default)
    {
        Library.Load();
        keel_rectangle placed;
        Call.Check(keel_letterbox_placement(sourceWidth, sourceHeight, width, height, (int)fit, &placed));
        return (placed.left, placed.top, placed.width, placed.height);
    }
}
