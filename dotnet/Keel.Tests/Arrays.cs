using System.IO.Compression;
using System.Numerics;
using System.Runtime.InteropServices;
using static Keel.Tests.Samples;

namespace Keel.Tests;

internal static unsafe class Arrays
{
    public static void EveryElementTypeRoundTrips()
    {
        using var gpu = new Gpu();
        void RoundTrip<T>(params T[] values) where T : unmanaged
        {
            Assert.Holds(gpu.Upload(values), values);
            Assert.Holds(gpu.Zeros<T>(2, 3), new T[6]);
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
        RoundTrip(1.5f);
        RoundTrip<double>();
        RoundTrip(new Complex32(1, -2));
        RoundTrip(new Complex(1, -2));
#if NET
        RoundTrip((Half)1.5);
#endif
        Assert.Throws<NotSupportedException>(() => gpu.Upload(new char[1]), "Char");
    }

    public static void EveryKindOfBufferGoesInAndOut()
    {
        using var gpu = new Gpu();
        DeviceArray<int> array = gpu.Upload(new[,] { { 0, 1, 2 }, { 3, 4, 5 } });
        Assert.Equal(array.Shape, 2, 3);
        Assert.Is(array.Permute(1, 0).ToArray2D()[2, 1], 5);
        Assert.Equal(gpu.Upload(new int[2, 3, 4]).Shape, 2, 3, 4);
        array.CopyFrom(new[,] { { 5, 4, 3 }, { 2, 1, 0 } });
        Assert.Holds(array, 5, 4, 3, 2, 1, 0);
        array.CopyFrom(Range(6));
        Assert.Throws<ArgumentException>(() => gpu.Upload(new float[5], 2, 3), "2x3");
        Assert.Throws<ArgumentException>(() => array.CopyTo(new int[3]), "3 elements");
        Assert.Throws<KeelInvalidArgumentException>(() => array.CopyTo(new int[3, 2]), "3x2");
        Assert.Throws<InvalidOperationException>(() => array.ToScalar(), "Int32[2x3]");
#if NET
        int[] wide = new int[8];
        array.CopyTo(wide.AsSpan(1, 6));
        Assert.Equal(wide, 0, 0, 1, 2, 3, 4, 5, 0);
        array.CopyFrom(wide.AsMemory(2));
        array.CopyTo(wide.AsMemory(0, 6));
        Assert.Equal(wide, 1, 2, 3, 4, 5, 0, 5, 0);
        Assert.Holds(gpu.Upload(wide.AsSpan(1, 2)), 2, 3);
        Assert.Equal(gpu.Upload(wide.AsMemory(), 2, 4).Shape, 2, 4);
#endif
    }

    public static void ABottomUpBitmapKeepsItsPadding()
    {
        using var gpu = new Gpu();
        byte[] bitmap = [7, 8, 9, 10, 11, 12, 99, 99, 1, 2, 3, 4, 5, 6, 99, 99];
        fixed (byte* lowest = bitmap)
        {
            IntPtr top = (IntPtr)(lowest + 8), bottom = (IntPtr)lowest;
            DeviceArray<byte> image = gpu.Upload<byte>(top, width: 2, height: 2, stride: -8, channels: 3);
            Assert.Holds<byte>(image, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12);
            Assert.Equal([image.Width, image.Height, image.Channels], 2, 2, 3);
            image.CopyTo(bottom, 8);
            Assert.Equal<byte>(bitmap, 1, 2, 3, 4, 5, 6, 99, 99, 7, 8, 9, 10, 11, 12, 99, 99);
            image.CopyFrom(top, -8);
            Assert.Is(image.ToArray()[0], (byte)7);
            Assert.Throws<ArgumentException>(() => image.CopyTo(top, -5), "a row has 6");
        }
    }

    public static void ViewsShareMemory()
    {
        using var gpu = new Gpu();
        DeviceArray<int> array = gpu.Upload(Range(12), 3, 4);
        array.Region(left: 1, top: 1, width: 2, height: 2).Fill(-1);
        array.Slice(0, 0, 1).Slice(1, 3, 4, -1).Copy(into: array.Slice(0, 0, 1));
        Assert.Holds(array.Reshape(-1), 3, 2, 1, 0, 4, -1, -1, 7, 8, -1, -1, 11);
        Assert.True(array.IsDense() && !array.IsDense(Order.ColumnMajor), "it is row-major");
        Assert.Equal(gpu.Empty<short>(Order.ColumnMajor, [3, 4]).Strides, 2, 6);

        array.Reallocate(1, 5);
        Assert.Holds(array, 3, 2, 1, 0, 0);
        using (HostMapping<int> mapping = array.MapToHost(AccessMode.Write))
        {
            Assert.Equal([mapping.View.GetLength(1), mapping.View.GetStride(1)], 5, 4);
            Marshal.WriteInt32(mapping.View.Address, 42);
#if NET
            Assert.Is(mapping.View.AsSpan()[1], 2);
#endif
        }
        Assert.Is(array.Max(), 42);
        array.Freeze();
        Assert.True(array.IsFrozen, "it is frozen");
        Assert.Throws<KeelException>(() => array.Fill(0), "constant");

        using var host = new Gpu("cpu");
        Assert.Holds(gpu.Upload(Range(3)).Relocate(host), 0, 1, 2);
    }

    public static void StreamsCarryArraysOneAfterAnother()
    {
        using var gpu = new Gpu();
        byte[] large = Noise(300_000);
        using var file = new MemoryStream();
        using (var packer = new GZipStream(file, CompressionMode.Compress, leaveOpen: true))
        {
            gpu.Upload(large, 500, 600).WriteTo(packer);
            gpu.Upload(Range(6), 2, 3).Permute(1, 0).WriteTo(packer);
            gpu.Zeros<float>(0).WriteTo(packer);
            packer.WriteByte(77);
        }
        file.Position = 0;
        using var unpacker = new GZipStream(file, CompressionMode.Decompress);
        Assert.Holds(gpu.Read<byte>(unpacker), large);
        Assert.Holds((DeviceArray<int>)gpu.Read(unpacker), 0, 3, 1, 4, 2, 5);
        long handles = Gpu.Counter("handles");
        Assert.Throws<InvalidCastException>(() => gpu.Read<int>(unpacker), "holds Single");
        Assert.Is(unpacker.ReadByte(), 77);
        Assert.Throws<EndOfStreamException>(() => gpu.Read(unpacker));
        Assert.Throws<KeelFileException>(() => gpu.Read(new MemoryStream(large)), "not in .npy format");
        Assert.True(Gpu.Counter("handles") <= handles, "a refused array was kept");

        string path = Path.Combine(Program.Arguments[0], "größe.png");
        gpu.Upload(large, 250, 400, 3).Save(path);
        Assert.Holds(gpu.Load<byte>(path), large);
    }

    public static void ArithmeticFusesAndReduces()
    {
        using var gpu = new Gpu();
        DeviceArray<float> a = gpu.Upload(new[] { 3f, 5f }, 2, 1), b = gpu.Upload(new[] { 4f, 12f, float.NaN });
        DeviceArray<float> length = gpu.Map<float>("sqrt(a * a + b * b) * gain", ("a", a), ("b", b.Slice(0, 0, 2)), ("gain", 2));
        Assert.Equal([length.ToArray()[0], length.ToArray()[3]], 10, 26);
        Assert.Holds<byte>(a.Map<byte>("x * 60"), 180, 255);
        Assert.Holds<byte>(gpu.Map<byte>("f(x)", [("x", a)], new MapOptions { Wraps = true, Preamble = "__device__ int f(int x) { return 60 * x; }" }), 180, 44);
        Assert.Holds(a.Map<int>("sizeof(n)", ("n", ((Argument)1).As<short>())), 2, 2);
        Assert.Holds<byte>(b.Convert<byte>(), 4, 12, 0);

        DeviceArray<int> table = gpu.Upload(Range(6), 2, 3);
        Assert.Equal([table.Sum(), table.Mean(), table.Min(), table.Max(), table.CountNonZero()], 15, 2.5, 0, 5, 5);
        Assert.Holds(table.Reduce<long>(Reduction.Sum, new() { Axes = [1] }), 3, 12);
        Assert.Equal(table.Reduce<double>(Reduction.Mean, new() { Axes = [0], KeepAxes = true }).Shape, 1, 3);
        Assert.Holds(b.Reduce<float>(Reduction.MeanAndDeviation, new() { SkipNaN = true }), 8, 4);
        Assert.Holds(gpu.Upload(new[] { 1.0, 2, 3 }).Reduce<double>(Reduction.Deviation, new() { IsSample = true }), 1);
        Assert.Throws<ArgumentOutOfRangeException>(() => table.Reduce<int>(Reduction.Sum, new() { Axes = [32] }));
        Assert.Throws<ArgumentException>(() => a.Map<int>("y", ("y", new int[2])), "upload");

        DeviceArray<int> flat = table.Reshape(6);
        DeviceArray<long> odd = flat.Map<bool>("x % 2").FindNonZero(3);
        flat.Put(odd, flat.Take(odd).Map<int>("-x"));
        Assert.Holds(table, 0, -1, 2, -3, 4, -5);
        Assert.Holds(flat.SearchSorted(gpu.Upload(new[] { -3, 0, 3 }), SearchSide.Right), 2, 1, 2, 1, 3, 0);
    }

    public static void OtherCodeSharesArrays()
    {
        using var gpu = new Gpu();
        DeviceArray<double> array = gpu.Upload(new[] { 1.0, 2, 3, 4 });
        if (!gpu.Device.TakesRawPointers)
        {
            Assert.Throws<KeelUnsupportedException>(() => array.BeginAccess(AccessMode.Read), "another process");
            return;
        }
        using (gpu.MakeCurrent())
        using (DeviceAccess access = array.BeginAccess(AccessMode.Write, gpu.CudaStream))
        {
            gpu.Compile(Scale).Launch(Grid.Cover(4), Argument.DevicePointer(access.Address), 10, 4);
            using DeviceArray<double> everyOther = gpu.Wrap<double>(access.Address, [2], [16]);
            Assert.Holds(everyOther, 10, 30);
        }
        using var other = new Gpu();
        DeviceArray imported = other.FromDLPack(array.ToDLPack(stream: other.CudaStream));
        DeviceArray<double> retained = other.Retain(array);
        gpu.Dispose();
        Assert.Holds((DeviceArray<double>)imported, 10, 20, 30, 40);
        Assert.Holds(retained, 10, 20, 30, 40);
    }

    public static void PinnedBuffersCarryData()
    {
        using var gpu = new Gpu();
        PinnedBuffer<double>[] buffers = [gpu.AllocatePinned<double>(3), gpu.AllocatePinned<double>(3)];
        ((IList<double>)buffers[0].Segment)[2] = 4;
        Collect();
        gpu.Compile(Scale).Launch(Grid.Cover(3), buffers[0], 2, 3);
        Assert.Equal(buffers[0].Segment, 0, 0, 8);
        Assert.Is(((double*)buffers[0].Address)[2], 8);

        buffers[0].Dispose();
        Assert.Throws<ObjectDisposedException>(() => gpu.Compile(Scale).Launch(Grid.Cover(3), buffers[0], 2, 3));
        Assert.Equal(buffers[0].Segment, 0, 0, 8);

        IntPtr native = Marshal.AllocHGlobal(1 << 20);
        long before = Gpu.Counter("handles");
        using (PinnedBuffer ring = gpu.Pin(native, 1 << 20)) gpu.Upload(Noise(1 << 20), 1024, 1024).CopyTo(ring.Address, 1024);
        Assert.Is(Marshal.ReadByte(native, 5), Noise(1 << 20)[5]);
        Assert.True(Gpu.Counter("handles") <= before + 1, "the pin was kept");
        Marshal.FreeHGlobal(native);
    }
}
