namespace Keel;

// Every copy has finished with the host's memory when it returns. A flat buffer holds the elements in row-major order.
public sealed unsafe partial class DeviceArray<T>
{
    /// <summary>The most elements that any runtime's arrays hold.</summary>
    private const int MaxArrayLength = 0x7FFFFFC7;

    /// <summary>Copies the elements to a new host array, after all work that writes them.</summary>
    public T[] ToArray()
    {
        if (Length > MaxArrayLength) throw new InvalidOperationException($"This is {this}, which is more than a .NET array holds.");
#if NET
        T[] data = GC.AllocateUninitializedArray<T>((int)Length);
#else
        var data = new T[Length];
#endif
        CopyTo(data);
        return data;
    }

    /// <summary>Copies an array with two axes to a new host array.</summary>
    public T[,] ToArray2D()
    {
        var data = Rank == 2 ? new T[Lengths[0], Lengths[1]] : throw new InvalidOperationException($"This is {this}, which does not have two axes.");
        CopyTo(data);
        return data;
    }

    /// <summary>The only element, such as a reduction's result.</summary>
    public T ToScalar()
    {
        T value;
        Download(Length == 1 ? Flat(&value, 1) : throw new InvalidOperationException($"This is {this}, which is not one element."));
        return value;
    }

    /// <summary>Copies the elements into a host buffer of the same length, after all work that writes them.</summary>
    public void CopyTo(T[] destination)
    {
        fixed (T* start = Require.NotNull(destination, nameof(destination))) Download(Flat(start, destination.LongLength));
    }

    /// <inheritdoc cref="CopyTo(T[])"/>
    public void CopyTo(T[,] destination)
    {
        fixed (T* start = Require.NotNull(destination, nameof(destination))) Download(Layout.Of(start, Elements.CodeOf<T>(), destination));
    }

    /// <summary>Copies an image into rows that are <paramref name="stride"/> bytes apart, and leaves the bytes between them alone.</summary>
    /// <param name="firstRow">The top row, such as BitmapData.Scan0. With a negative stride it is not the lowest address.</param>
    /// <param name="stride">The bytes from one row to the next, of either sign.</param>
    public void CopyTo(IntPtr firstRow, long stride) => Download(Rows(firstRow, stride));

    /// <summary>Overwrites the elements from a host buffer of the same length.</summary>
    public void CopyFrom(T[] source)
    {
        fixed (T* start = Require.NotNull(source, nameof(source))) Upload(Flat(start, source.LongLength));
    }

    /// <inheritdoc cref="CopyFrom(T[])"/>
    public void CopyFrom(T[,] source)
    {
        fixed (T* start = Require.NotNull(source, nameof(source))) Upload(Layout.Of(start, Elements.CodeOf<T>(), source));
    }

    /// <summary>Overwrites an image from rows that are <paramref name="stride"/> bytes apart, of either sign.</summary>
    public void CopyFrom(IntPtr firstRow, long stride) => Upload(Rows(firstRow, stride));

#if NET
    /// <inheritdoc cref="CopyTo(T[])"/>
    public void CopyTo(Span<T> destination)
    {
        fixed (T* start = destination) Download(Flat(start, destination.Length));
    }

    /// <inheritdoc cref="CopyTo(T[])"/>
    public void CopyTo(Memory<T> destination) => CopyTo(destination.Span);

    /// <inheritdoc cref="CopyFrom(T[])"/>
    public void CopyFrom(ReadOnlySpan<T> source)
    {
        fixed (T* start = source) Upload(Flat(start, source.Length));
    }

    /// <inheritdoc cref="CopyFrom(T[])"/>
    public void CopyFrom(ReadOnlyMemory<T> source) => CopyFrom(source.Span);
#endif

    /// <summary>Gives the host the array's pinned mirror, which is downloaded only if it is stale.</summary>
    public HostMapping<T> MapToHost(AccessMode mode)
    {
        var call = new Call(Gpu);
        keel_host_array host;
        ulong mapping;
        while (call.Again(keel_array_map(call.Client, call.Use(this), (int)mode, &host, &mapping))) { }
        return new HostMapping<T>(Gpu, mapping, new HostView<T>(&host, Gpu));
    }

    private keel_host_array Flat(T* start, long count) => Layout.Dense(start, Elements.CodeOf<T>(), count, Lengths);

    private keel_host_array Rows(IntPtr firstRow, long stride)
    {
        fixed (long* shape = Lengths) return Layout.Rows((void*)firstRow, Elements.CodeOf<T>(), Rank, shape, stride);
    }

    private void Download(keel_host_array host)
    {
        var call = new Call(Gpu);
        while (call.Again(keel_download(call.Client, call.Use(this), &host))) { }
        Gpu.RaiseWarnings();
    }

    private void Upload(keel_host_array host)
    {
        var call = new Call(Gpu);
        while (call.Again(keel_upload_into(call.Client, &host, call.Use(this)))) { }
    }
}
