using System.Numerics;
using System.Runtime.CompilerServices;

namespace Keel.Tests;

internal static class Tests
{
    private const string Scale = "__global__ void scale(double *x, double factor, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] *= factor; }";

    public static void EveryElementTypeRoundTrips()
    {
        using var gpu = new Gpu();
        void RoundTrip<T>(params T[] values) where T : unmanaged
        {
            Assert.Equal(gpu.Upload(values).ToArray(), values);
            Assert.Equal(gpu.Zeros<T>(2, 3).ToArray(), new T[6]);
        }
        RoundTrip(true, false);
        RoundTrip<sbyte>(-1, 2);
        RoundTrip<short>(-1, 2);
        RoundTrip(-1, 2);
        RoundTrip(long.MinValue, 2);
        RoundTrip<byte>(255, 2);
        RoundTrip<ushort>(65535, 2);
        RoundTrip(uint.MaxValue, 2u);
        RoundTrip(ulong.MaxValue, 2ul);
        RoundTrip((Half)1.5);
        RoundTrip(1.5f);
        RoundTrip<double>();
        RoundTrip(new Complex(1, -2));
        Assert.Equal(gpu.Upload(new int[6], 2, 3).Shape, 2, 3);
    }

    public static void EveryKindOfArgumentArrives()
    {
        using var gpu = new Gpu();
        using Kernel kernel = gpu.Compile(@"
            __global__ void k(double *out, const short *in, double a, size_t b, float2 c, bool d, float3 e, unsigned char f) {
                extern __shared__ double shared[];
                shared[7] = in[5];
                double all[] = {shared[7], a, (double)(b >> 60), c.y, (double)d, e.z, (double)f, gridDim.y * 10. + blockDim.z};
                for (int i = 0; i < 8; i++) out[i] = all[i];
            }");
        var output = new double[8];
        Grid grid = Grid.Exact((1, 2, 1), (1, 1, 3)).WithSharedMemory(64);
        var input = new short[,] { { 1, 2, 3 }, { 4, 5, 6 } };
        kernel.Launch(grid, output, input, 10, ulong.MaxValue, new Complex(0, 2.5), true, KernelArgument.Struct(new Vector3(0, 0, 7)), (byte)200);
        Assert.Equal(output, 6, 10, 15, 2.5, 1, 7, 200, 23);
    }

    public static void MistakesAreNamed()
    {
        var gpu = new Gpu();
        Kernel kernel = gpu.Compile(Scale);
        DeviceArray<double> array = gpu.Zeros<double>(4);
        Assert.Equal([Assert.Throws<KeelException>(() => gpu.Compile("\n__global__ void k() { größe(); }"), "kernel.cu").Status], KeelStatus.Compile);
        Assert.Throws<KeelException>(() => kernel.Launch(Grid.Cover(4), gpu.Zeros<float>(4), 2, 4), "argument 1 (double *x)");
        Assert.Throws<KeelException>(() => kernel.Launch(Grid.Cover(4), array, 2), "takes 3 arguments");
        Assert.Throws<KeelException>(() => _ = new Gpu("tpu"), "not a device");
        Assert.Throws<ArgumentException>(() => gpu.Upload(new float[5], 2, 3), "2x3");
        Assert.Throws<ArgumentException>(() => array.CopyTo(new double[3]), "3 elements");
        Assert.Throws<NotSupportedException>(() => gpu.Upload(new char[1]), "Char");

        array.Dispose();
        Assert.Throws<ObjectDisposedException>(() => kernel.Launch(Grid.Cover(4), array, 2, 4));
        gpu.Dispose();
        Assert.Throws<ObjectDisposedException>(() => gpu.Zeros<int>(1));
        kernel.Dispose();
        array.Dispose();
        Assert.Equal([Gpu.Counter("handles"), Gpu.Counter("clients")], 0, 0);
    }

    public static void TheCollectorFreesWhatIsForgotten()
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Forget()
        {
            DeviceArray<int> array = new Gpu().Upload([1, 2]);
            Collect();
            Assert.Equal(array.ToArray(), 1, 2);
        }
        Forget();
        Collect();
        Assert.Equal([Gpu.Counter("handles"), Gpu.Counter("clients"), Gpu.Counter("device_bytes")], 0, 0, 0);

        var leftAlive = new Gpu();
        leftAlive.Compile(Scale).Launch(Grid.Cover(1 << 20), leftAlive.Zeros<double>(1 << 20), 2, 1 << 20);
    }

    public static void AClientForEachFrameKeepsMemoryFlat()
    {
        const int Side = 64;
        using var observer = new Gpu();
        (long Host, long Device) After(int frames)
        {
            Parallel.For(0, frames, new ParallelOptions { MaxDegreeOfParallelism = 8 }, frame =>
            {
                var pixels = new float[Side * Side];
                pixels[frame % pixels.Length] = 0.9f;
                using var thresholder = new Thresholder();
                float[] result = thresholder.Process(pixels, Side, Side);
                Assert.True(result[frame % pixels.Length] == 1 && result.Sum() == 1, "a frame is wrong");
            });
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
            return (Environment.WorkingSet, observer.FreeMemory);
        }

        var (before, after) = (After(3000), After(10_000));
        Console.WriteLine($"10000 cycles: host memory grew {(after.Host - before.Host) / 1024} KiB, {before.Device - after.Device} device bytes lost");
        Assert.True(after.Host - before.Host < 8 << 20 && after.Device == before.Device, "memory grew");
        Assert.Equal([Gpu.Counter("handles"), Gpu.Counter("device_bytes"), Gpu.Counter("contexts_created")], 0, 0, 1);
    }

    private static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }
}
