using System;

namespace Keel;

/// <summary>
/// A client of a device. Any thread may use it, and its calls run in order. All of a process's clients share one
/// context, so making another is cheap. Disposing it frees everything that was made through it.
/// </summary>
public sealed unsafe class Gpu : IDisposable
{
    internal readonly KeelHandle Handle;

    /// <summary>Opens the default device: KEEL_DEVICE, else the first GPU, else the cpu device.</summary>
    public Gpu() : this(null) { }

    /// <summary>Opens "auto", "cpu", "cuda" or "cuda:N"; null is the default device.</summary>
    public Gpu(string? device)
    {
        if (!Environment.Is64BitProcess)
            throw new PlatformNotSupportedException("Keel needs a 64-bit process; build for x64.");
        if (Native.keel_version() < Native.Version)
            throw new KeelException(KeelStatus.Unsupported, $"This assembly needs Keel version {Native.Version}, but the process has loaded {Native.keel_version()}; update that copy.");
        fixed (byte* name = Native.Utf8(device, nameof(device)))
        {
            var options = new Native.OpenOptions { Size = (uint)sizeof(Native.OpenOptions), Device = name };
            Native.Check(Native.keel_open(&options, out Handle));
        }
    }

    /// <summary>The device's free memory in bytes, as its driver sees it.</summary>
    public long FreeMemory
    {
        get
        {
            Native.Check(Native.keel_memory_info(Handle, out long free, out _));
            return free;
        }
    }

    /// <summary>Reads a process-wide counter, such as "handles" or "contexts_created".</summary>
    public static long Counter(string name)
    {
        Native.Check(Native.keel_counter(Native.Utf8(name, nameof(name)), out long value));
        return value;
    }

    /// <summary>Compiles CUDA C, or takes it from the cache.</summary>
    /// <param name="source">The text.</param>
    /// <param name="name">As in C++, such as "scale&lt;float&gt;"; null for the source's only kernel.</param>
    public Kernel Compile(string source, string? name = null)
    {
        Native.Check(Native.keel_kernel_compile(Handle, Native.Utf8(source, nameof(source)), Native.Utf8(name, nameof(name)), null, out KeelHandle kernel));
        return new Kernel(this, kernel);
    }

    /// <summary>Copies row-major data to a new array. With no shape, it is a vector.</summary>
    public DeviceArray<T> Upload<T>(T[] data, params long[] shape) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(data);
        ArgumentNullException.ThrowIfNull(shape);
        shape = shape.Length == 0 ? [data.Length] : [.. shape];
        if (DeviceArray.CountOf(shape) != data.Length)
            throw new ArgumentException($"The shape {string.Join('x', shape)} does not have the data's {data.Length} elements.", nameof(shape));
        fixed (T* start = data)
        {
            Native.HostArray host = Native.keel_host(start, Elements.CodeOf(typeof(T)), shape.Length, shape);
            Native.Check(Native.keel_upload(Handle, &host, out KeelHandle array));
            return new DeviceArray<T>(this, array, shape);
        }
    }

    /// <summary>Makes a row-major array of zeros.</summary>
    public DeviceArray<T> Zeros<T>(params long[] shape) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(shape);
        shape = [.. shape];
        Native.Check(Native.keel_array_zeros(Handle, Elements.CodeOf(typeof(T)), shape.Length, shape, order: 0, out KeelHandle array));
        return new DeviceArray<T>(this, array, shape);
    }

    /// <summary>Waits until all of this client's work has finished.</summary>
    public void Synchronize() => Native.Check(Native.keel_synchronize(Handle));

    /// <summary>Waits for the client's work, and frees its arrays and kernels.</summary>
    public void Dispose() => Handle.Dispose();
}
