using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Keel;

/// <summary>The part of keel.h that this assembly uses. Text crosses as UTF-8 bytes.</summary>
internal static unsafe class Native
{
    public const uint Version = 1000;
    public const int MaxRank = 8;

    private const string Library = "keel";

    public enum ArgKind { Array = 1, Host, Int, UInt, Float, Complex, Struct }

    [StructLayout(LayoutKind.Sequential)]
    public struct OpenOptions
    {
        public uint Size, Flags;
        public byte* Device, Label;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct HostArray
    {
        public void* Data;
        public int DType, Rank;
        public fixed long Shape[MaxRank];
        public fixed long Strides[MaxRank];
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Arg
    {
        public ArgKind Kind;
        public int Hint;
        public long First, Second;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Grid
    {
        public long X, Y, Z, BlockX, BlockY, BlockZ, SharedBytes;
        public int Unit, Reserved;
    }

    public static byte[]? Utf8(string? text, string name)
    {
        if (text is not null && text.Contains('\0', StringComparison.Ordinal))
            throw new ArgumentException("The text has a zero character.", name);
        return text is null ? null : Encoding.UTF8.GetBytes(text + '\0');
    }

    public static void Check(int status)
    {
        if (status != 0)
            throw new KeelException((KeelStatus)status, Marshal.PtrToStringUTF8(keel_last_error())!);
    }

    [DllImport(Library)] public static extern uint keel_version();
    [DllImport(Library)] public static extern IntPtr keel_last_error();
    [DllImport(Library)] public static extern int keel_counter(byte[]? name, out long value);
    [DllImport(Library)] public static extern int keel_release(IntPtr handle);
    [DllImport(Library)] public static extern int keel_open(OpenOptions* options, out KeelHandle client);
    [DllImport(Library)] public static extern int keel_synchronize(KeelHandle client);
    [DllImport(Library)] public static extern int keel_memory_info(KeelHandle client, out long free, out long total);
    [DllImport(Library)] public static extern HostArray keel_host(void* data, int dtype, int rank, long[] shape);
    [DllImport(Library)] public static extern int keel_array_zeros(KeelHandle client, int dtype, int rank, long[] shape, int order, out KeelHandle array);
    [DllImport(Library)] public static extern int keel_upload(KeelHandle client, HostArray* host, out KeelHandle array);
    [DllImport(Library)] public static extern int keel_download(KeelHandle client, KeelHandle array, HostArray* host);
    [DllImport(Library)] public static extern int keel_kernel_compile(KeelHandle client, byte[]? source, byte[]? name, void* options, out KeelHandle kernel);
    [DllImport(Library)] public static extern int keel_launch(KeelHandle client, KeelHandle kernel, Grid* grid, Arg* args, nuint count);
}
