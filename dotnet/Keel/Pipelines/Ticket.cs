namespace Keel;

/// <summary>
/// One frame in a pipeline, and its outputs. Dispose it to free the frame's slot; after that, every copy of it is refused.
/// What reads an output waits for the frame first.
/// </summary>
public readonly unsafe struct Ticket : IDisposable
{
    private readonly TicketOwner? owner;
    private readonly ulong handle;

    internal Ticket(TicketOwner owner, ulong handle, ulong stamp) => (this.owner, this.handle, Stamp) = (owner, handle, stamp);

    /// <summary>Whether the frame found every slot busy, under <see cref="WhenBusy.Drop"/>. It then has no outputs.</summary>
    public bool IsDropped => owner is null;

    /// <summary>The stamp that was passed to the submit.</summary>
    public ulong Stamp { get; }

    /// <summary>The frame's sequence number in its pipeline, from 0.</summary>
    public long Number
    {
        get
        {
            var info = new keel_ticket_info { size = (uint)sizeof(keel_ticket_info) };
            Check(keel_ticket_describe(NativeHandle, &info));
            return (long)info.number;
        }
    }

    /// <summary>Its keel_ticket, for native code.</summary>
    public ulong NativeHandle => Owner.Owns(handle) ? handle : throw new ObjectDisposedException(nameof(Ticket));

    private TicketOwner Owner => owner ?? throw new InvalidOperationException("The frame was dropped, so it has no outputs; look at IsDropped first.");

    /// <summary>Says whether the frame has come this far, without waiting.</summary>
    public bool HasReached(Stage stage = Stage.Done)
    {
        int hasReached;
        Check(keel_ticket_poll(NativeHandle, (int)stage, &hasReached));
        return hasReached != 0;
    }

    /// <summary>Waits until the frame has come this far.</summary>
    public void Wait(Stage stage = Stage.Done) => Wait(Timeout.InfiniteTimeSpan, stage);

    /// <summary>Waits until the frame has come this far, and gives false if the time runs out.</summary>
    public bool Wait(TimeSpan timeout, Stage stage = Stage.Done)
    {
        int status = keel_ticket_wait(NativeHandle, (int)stage, Require.Milliseconds(timeout, nameof(timeout)));
        if (status != KEEL_ERROR_TIMEOUT) Check(status);
        return status == KEEL_OK;
    }

    /// <summary>Completes when the frame has come this far. No thread waits for it. Cancelling ends the wait, and not the frame.</summary>
    public Task WaitAsync(Stage stage = Stage.Done, CancellationToken cancellation = default) => Waiter.WhenReached(this, stage, cancellation);

    /// <summary>Gives an output in the host memory that it was downloaded to, with no copy. It is valid until the ticket is disposed.</summary>
    public HostView<T> View<T>(string name) where T : unmanaged
    {
        keel_host_array output = Landed(name);
        return new HostView<T>(&output, Owner);
    }

    /// <summary>Copies an output to a new array, in row-major order.</summary>
    public T[] ToArray<T>(string name) where T : unmanaged
    {
        keel_host_array output = Landed(name);
        var data = new T[CountOf(&output)];
        Read(name, data);
        return data;
    }

    /// <summary>Copies an output into a buffer of the same length, in row-major order.</summary>
    public void Read<T>(string name, T[] destination) where T : unmanaged
    {
        fixed (T* start = Require.NotNull(destination, nameof(destination))) ReadFlat(name, start, destination.LongLength);
    }

    /// <summary>Copies an output into an array of its shape.</summary>
    public void Read<T>(string name, T[,] destination) where T : unmanaged
    {
        fixed (T* start = Require.NotNull(destination, nameof(destination))) Read(name, Layout.Of(start, Elements.CodeOf<T>(), destination));
    }

    /// <summary>Copies an image into rows that are <paramref name="stride"/> bytes apart, of either sign.</summary>
    public void Read(string name, IntPtr firstRow, long stride)
    {
        keel_host_array output = Landed(name);
        Read(name, Layout.Rows((void*)firstRow, output.dtype, output.rank, output.shape, stride));
    }

#if NET
    /// <inheritdoc cref="Read{T}(string, T[])"/>
    public void Read<T>(string name, Span<T> destination) where T : unmanaged
    {
        fixed (T* start = destination) ReadFlat(name, start, destination.Length);
    }

    /// <inheritdoc cref="Read{T}(string, T[])"/>
    public void Read<T>(string name, Memory<T> destination) where T : unmanaged => Read(name, destination.Span);
#endif

    /// <summary>An output that is one element, such as a reduction's result.</summary>
    public T ReadScalar<T>(string name) where T : unmanaged
    {
        T value;
        ReadFlat(name, &value, 1);
        return value;
    }

    /// <summary>How many blobs or regions the frame had, which may be more than their table has rows.</summary>
    /// <param name="name">An output that is a table of blobs, or that the pipeline computes from one.</param>
    public int BlobCount(string name)
    {
        long count;
        fixed (byte* key = Owner.Pipeline.OutputName(name)) Check(keel_ticket_blob_count(NativeHandle, key, &count));
        Owner.Pipeline.Gpu.RaiseWarnings();
        return (int)count;
    }

    /// <summary>The blobs in a table of them. If it is full, <see cref="BlobCount"/> says how many the frame had.</summary>
    public Blob[] ReadBlobs(string name)
    {
        Blob[] blobs = Blob.From(BlobRows(name, out int count), count);
        GC.KeepAlive(owner);
        return blobs;
    }

    /// <summary>Reads a table's blobs with no allocation. It writes as many as fit, and gives how many the table has, which may be more.</summary>
    public int ReadBlobs(string name, Blob[] destination)
    {
        keel_blob* rows = BlobRows(name, out int count);
        for (int row = 0; row < Math.Min(count, Require.NotNull(destination, nameof(destination)).Length); row++) destination[row] = Blob.From(rows[row]);
        GC.KeepAlive(owner);
        return count;
    }

    /// <summary>The first row of a table, such as a <see cref="Pose"/> or a <see cref="FittedCircle"/>, whether or not it was found.</summary>
    public T ReadRow<T>(string name) where T : unmanaged, ITableRow
    {
        T row = *TableRows<T>(name, out _);
        GC.KeepAlive(owner);
        return row;
    }

    /// <summary>Those rows of a table that were found.</summary>
    public T[] ReadRows<T>(string name) where T : unmanaged, ITableRow
    {
        var rows = new T[ReadRows<T>(name, [])];
        ReadRows(name, rows);
        return rows;
    }

    /// <summary>Reads the rows that were found, with no allocation. It writes as many as fit, and gives how many were found, which may be more.</summary>
    public int ReadRows<T>(string name, T[] destination) where T : unmanaged, ITableRow
    {
        Require.NotNull(destination, nameof(destination));
        T* rows = TableRows<T>(name, out long count);
        int found = 0;
        for (long row = 0; row < count; row++)
            if (rows[row].IsFound && found++ < destination.Length) destination[found - 1] = rows[row];
        GC.KeepAlive(owner);
        return found;
    }

    /// <summary>An output on the device, with no copy. It is freed with the ticket, but a view of it keeps the slot busy until that is disposed too.</summary>
    public DeviceArray<T> GetArray<T>(string name) where T : unmanaged
    {
        Gpu gpu = Owner.Pipeline.Gpu;
        ulong array;
        fixed (byte* key = Owner.Pipeline.OutputName(name)) Check(keel_ticket_array(gpu.NativeHandle, NativeHandle, key, &array));
        DeviceArray<T> output = Elements.Expect<T>(Elements.Adopt(gpu, array, hasOwnMemory: false));
        output.Lender = Owner.Link;
        return output;
    }

    /// <summary>Frees the frame's slot, once it is done.</summary>
    public void Dispose() => owner?.Release(handle);

    internal long OsHandle(Stage stage)
    {
        long osHandle;
        Check(keel_ticket_os_handle(NativeHandle, (int)stage, &osHandle));
        return osHandle;
    }

    private static long CountOf(keel_host_array* host)
    {
        long count = 1;
        for (int axis = 0; axis < host->rank; axis++) count *= host->shape[axis];
        return count;
    }

    private void Check(int status)
    {
        GC.KeepAlive(owner);
        Call.Check(status);
    }

    private keel_host_array Landed(string name)
    {
        keel_host_array output;
        fixed (byte* key = Owner.Pipeline.OutputName(name)) Check(keel_ticket_output(NativeHandle, key, &output));
        Owner.Pipeline.RaiseWarnings();
        return output;
    }

    private void ReadFlat<T>(string name, T* start, long count) where T : unmanaged
    {
        keel_host_array output = Landed(name);
        if (CountOf(&output) != count) throw new ArgumentException($"The output \"{name}\" has {CountOf(&output)} elements, not {count}.");
        Read(name, keel_host(start, Elements.CodeOf<T>(), output.rank, output.shape));
    }

    private void Read(string name, keel_host_array host)
    {
        fixed (byte* key = Owner.Pipeline.OutputName(name)) Check(keel_ticket_read(NativeHandle, key, &host));
    }

    private T* TableRows<T>(string name, out long count) where T : unmanaged
    {
        keel_host_array table = Landed(name);
        bool isInRows = table.dtype == KEEL_F64 && (table.rank is 1 or 2) && table.strides[table.rank - 1] == sizeof(double);
        count = isInRows ? Tables.CountRows<T>(CountOf(&table), table.shape[table.rank - 1]) : throw Tables.Mismatch<T>();
        // A table of regions may have been too small.
        if (typeof(T) == typeof(MeasuredRegion)) Owner.Pipeline.Gpu.RaiseWarnings();
        return count > 0 ? (T*)table.data : throw Tables.Mismatch<T>();
    }

    private keel_blob* BlobRows(string name, out int count)
    {
        keel_host_array table = Landed(name);
        if (table.dtype != KEEL_F64 || table.rank != 2 || table.shape[1] != Blob.Columns || table.strides[1] != sizeof(double))
            throw new InvalidCastException($"The output \"{name}\" is not a table of blobs.");
        var rows = (keel_blob*)table.data;
        for (count = 0; count < table.shape[0] && rows[count].area > 0;) count++;
        return rows;
    }
}
