namespace Keel;

/// <summary>
/// Elements in Keel's own pinned memory. They are valid only until what gave them is disposed. The view keeps that from the
/// collector, but its address and its span cannot.
/// </summary>
public readonly unsafe struct HostView<T> where T : unmanaged
{
    private readonly keel_host_array host;

    internal HostView(keel_host_array* host, object owner)
    {
        this.host = host->dtype == Elements.CodeOf<T>() ? *host : throw new InvalidCastException($"It holds {Elements.TypeOf(host->dtype)?.Name}, not {typeof(T).Name}.");
        Owner = owner;
    }

    /// <summary>What would free the memory if it were collected.</summary>
    private object Owner { get; }

    /// <summary>The address of the element whose indices are all 0.</summary>
    public IntPtr Address => (IntPtr)host.data;

    /// <summary>The number of axes.</summary>
    public int Rank => host.rank;

    /// <summary>The length of an axis.</summary>
    public long GetLength(int axis) => host.shape[Checked(axis)];

    /// <summary>The bytes from one element to the next along an axis.</summary>
    public long GetStride(int axis) => host.strides[Checked(axis)];

#if NET
    /// <summary>The elements, which must be dense and row-major.</summary>
    public Span<T> AsSpan()
    {
        long count = 1;
        for (int axis = Rank - 1; axis >= 0; count *= host.shape[axis--])
            if (host.shape[axis] > 1 && count > 0 && host.strides[axis] != count * sizeof(T))
                throw new InvalidOperationException("The elements are not dense and row-major; use Address and GetStride.");
        return new Span<T>(host.data, checked((int)count));
    }
#endif

    private int Checked(int axis) => axis >= 0 && axis < Rank ? axis : throw new ArgumentOutOfRangeException(nameof(axis), axis, $"There are {Rank} axes.");
}

/// <summary>The host's access to an array's mirror. Until it is disposed, the device may not write the array.</summary>
public sealed class HostMapping<T> : KeelObject where T : unmanaged
{
    private readonly HostView<T> view;

    internal HostMapping(Gpu gpu, ulong handle, HostView<T> view) : base(gpu, handle)
    {
        this.view = view;
        EndOnlyWhenDisposed();
    }

    /// <summary>The elements. What is written here is uploaded when the device next needs it.</summary>
    public HostView<T> View
    {
        get
        {
            _ = (NativeHandle, Gpu.NativeHandle);
            return view;
        }
    }
}
