using System.Runtime.InteropServices;

namespace Keel;

/// <summary>Host memory that the device reads and writes directly, with no staging.</summary>
public class PinnedBuffer : KeelObject
{
    internal PinnedBuffer(Gpu gpu, ulong handle, IntPtr address, long bytes) : base(gpu, handle) => (Address, Bytes) = (address, bytes);

    /// <summary>The address of its first byte, for a camera's SDK. Keep this object alive while that uses it.</summary>
    public IntPtr Address { get; }

    /// <summary>Its size in bytes.</summary>
    public long Bytes { get; }

    internal static unsafe ulong Register(Gpu gpu, IntPtr address, long bytes)
    {
        var call = new Call(gpu);
        ulong pinned;
        while (call.Again(keel_pinned_register(call.Client, (void*)address, (nuint)Require.NotNegative(bytes, nameof(bytes)), &pinned))) { }
        return pinned;
    }
}

/// <summary>
/// Pinned elements of <typeparamref name="T"/>. They lie in a managed array, so a span of them stays safe whatever becomes
/// of this object.
/// </summary>
public sealed unsafe class PinnedBuffer<T> : PinnedBuffer where T : unmanaged
{
    private const int PageBytes = 4096;

    private PinnedBuffer(Gpu gpu, ArraySegment<T> elements, GCHandle pin, IntPtr address, long bytes) : base(gpu, Register(gpu, address, bytes), address, bytes)
    {
        Handle.Own(pin, gpu.Handle);
        Segment = elements;
    }

    /// <summary>The elements, as part of an array.</summary>
    public ArraySegment<T> Segment { get; }

    /// <summary>The number of elements.</summary>
    public int Length => Segment.Count;

#if NET
    /// <summary>The elements.</summary>
    public Span<T> Span => Segment;

    /// <summary>The elements.</summary>
    public Memory<T> Memory => Segment;
#endif

    /// <summary>A host array for a kernel, or a pipeline's frame.</summary>
    public static implicit operator Argument(PinnedBuffer<T> buffer) =>
        Argument.InPlace(Require.NotNull(buffer, nameof(buffer)).Handle, buffer.Address, Elements.CodeOf<T>(), buffer.Length);

    internal static PinnedBuffer<T> Allocate(Gpu gpu, int length)
    {
        _ = Elements.CodeOf<T>();
        // The driver pins whole pages, and refuses one that is pinned already, so no other object may share any.
        var array = new T[Require.NotNegative(length, nameof(length)) + 2 * PageBytes / sizeof(T) + 1];
        GCHandle pin = GCHandle.Alloc(array, GCHandleType.Pinned);
        try
        {
            long start = (long)pin.AddrOfPinnedObject();
            int skipped = (int)(((-start & (PageBytes - 1)) + sizeof(T) - 1) / sizeof(T));
            return new PinnedBuffer<T>(gpu, new ArraySegment<T>(array, skipped, length), pin, new IntPtr(start + skipped * sizeof(T)), (long)length * sizeof(T));
        }
        catch
        {
            pin.Free();
            throw;
        }
    }
}
