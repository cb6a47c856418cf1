namespace Keel;

/// <summary>Random numbers on the device.</summary>
public static unsafe partial class RandomNumbers
{
    /// <summary>
    /// A generator, which is its seed and a counter that each draw advances. A seed gives the same integers and uniform numbers
    /// on every device. A pipeline whose generator was made before its recording draws new numbers for each frame.
    /// </summary>
    public static DeviceArray<ulong> CreateGenerator(this Gpu gpu, ulong seed) => Require.NotNull(gpu, nameof(gpu)).Upload(new ulong[] { seed, 0 });

    /// <summary>Fills an array of float or double with numbers that are uniform between the two bounds.</summary>
    public static void FillUniform(this DeviceArray target, DeviceArray<ulong> generator, double low = 0, double high = 1) =>
        RunRandomUniform(generator, target, low, high);

    /// <summary>Fills an array of float or double with numbers from a normal distribution.</summary>
    public static void FillNormal(this DeviceArray target, DeviceArray<ulong> generator, double mean = 0, double deviation = 1) =>
        RunRandomNormal(generator, target, mean, deviation);

    /// <summary>Fills an array with whole numbers from <paramref name="low"/> to <paramref name="high"/>, both included.</summary>
    public static void FillIntegers(this DeviceArray target, DeviceArray<ulong> generator, long low, long high) =>
        RunRandomIntegers(generator, target, low, high);
}
