using System;
using System.Collections.Generic;

namespace Keel;

/// <summary>An array on the device, of any element type.</summary>
public abstract class DeviceArray : IDisposable
{
    internal readonly KeelHandle Handle;

    // Holding the Gpu keeps the collector from closing it under this array.
    private protected readonly Gpu Owner;
    private protected readonly long[] Lengths;

    private protected DeviceArray(Gpu owner, KeelHandle handle, long[] shape) => (Owner, Handle, Lengths) = (owner, handle, shape);

    /// <summary>The length of each axis, slowest first.</summary>
    public IReadOnlyList<long> Shape => Array.AsReadOnly(Lengths);

    /// <summary>The number of elements.</summary>
    public long Length => (long)CountOf(Lengths);

    /// <summary>Frees the array once the work that uses it has finished.</summary>
    public void Dispose()
    {
        Handle.Dispose();
        GC.SuppressFinalize(this);
    }

    /// <summary>As a double, which cannot overflow and is exact for any array that fits in memory.</summary>
    internal static double CountOf(long[] shape)
    {
        double count = 1;
        foreach (long length in shape) count *= length;
        return count;
    }
}

/// <summary>An array of <typeparamref name="T"/> on the device.</summary>
public sealed class DeviceArray<T> : DeviceArray where T : unmanaged
{
    internal DeviceArray(Gpu owner, KeelHandle handle, long[] shape) : base(owner, handle, shape) { }

    /// <summary>Copies the elements to a new host array, after all work that writes them.</summary>
    public T[] ToArray()
    {
        if (Length > Array.MaxLength)
            throw new InvalidOperationException($"The array has {Length} elements, which is more than a .NET array holds.");
        T[] data = GC.AllocateUninitializedArray<T>((int)Length);
        CopyTo(data);
        return data;
    }

    /// <summary>Copies the elements into a host array of the same length, after all work that writes them.</summary>
    public unsafe void CopyTo(T[] destination)
    {
        ArgumentNullException.ThrowIfNull(destination);
        if (destination.Length != Length)
            throw new ArgumentException($"The destination has {destination.Length} elements, but the array has {Length}.", nameof(destination));
        fixed (T* start = destination)
        {
            Native.HostArray host = Native.keel_host(start, Elements.CodeOf(typeof(T)), Lengths.Length, Lengths);
            Native.Check(Native.keel_download(Owner.Handle, Handle, &host));
        }
    }
}
