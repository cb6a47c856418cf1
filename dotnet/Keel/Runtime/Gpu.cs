namespace Keel;

/// <summary>One of Keel's warnings.</summary>
public sealed class WarningEventArgs(string id, string message) : EventArgs
{
    /// <summary>Its identifier, such as "small_grid" or "host_copy".</summary>
    public string Id { get; } = id;

    /// <summary>What happened, and what to do.</summary>
    public string Message { get; } = message;
}

/// <summary>
/// A client of a device. Any thread may use it, and its calls run in order. All of a process's clients share one
/// context, so making another is cheap. Disposing it frees everything that was made through it.
/// </summary>
public sealed unsafe partial class Gpu : IDisposable
{
    [ThreadStatic]
    private static Gpu? ofThisThread;

    internal readonly KeelHandle Handle;

    /// <summary>Opens a client.</summary>
    /// <param name="device">"auto", "cpu", "cuda" or "cuda:N"; with "isolated:" before it, a fault ends only a worker. Null is KEEL_DEVICE, else the first GPU, else cpu.</param>
    /// <param name="label">Its name in memory reports.</param>
    public Gpu(string? device, string? label = null)
    {
        Library.Load();
        ulong client;
        fixed (byte* name = Text.OrNull(device, nameof(device)), title = Text.OrNull(label, nameof(label)))
        {
            var options = new keel_open_options { size = (uint)sizeof(keel_open_options), flags = KEEL_QUEUE_WARNINGS, device = name, label = title };
            Call.Check(keel_open(&options, &client));
        }
        (Handle, Workspaces) = (new KeelHandle(client), new WorkspaceTable(client));
    }

    /// <summary>Opens the default device.</summary>
    public Gpu() : this(null) { }

    /// <summary>Raised on the thread whose call notices the warning. With no handler, warnings go to standard error.</summary>
    public event EventHandler<WarningEventArgs>? Warning;

    /// <summary>
    /// This thread's own client of the default device, with its own queue and workspaces. It opens at its first use, and
    /// is collected after the thread has ended. Do not keep a scope of it open across an await.
    /// </summary>
    public static Gpu ForCurrentThread =>
        ofThisThread is { Handle.IsClosed: false } open ? open : ofThisThread = new Gpu(null, $"thread {Thread.CurrentThread.Name ?? $"{Environment.CurrentManagedThreadId}"}");

    /// <summary>Its keel_client, for native code. Keep this object alive while that is in use.</summary>
    public ulong NativeHandle => Handle.ValueFor(this);

    /// <summary>The device that it is on.</summary>
    public DeviceInfo Device
    {
        get
        {
            var info = new keel_device_info { size = (uint)sizeof(keel_device_info) };
            new Call(this).Once(keel_client_device(NativeHandle, &info));
            return new DeviceInfo(&info);
        }
    }

    /// <summary>The device's free memory in bytes, as its driver sees it.</summary>
    public long FreeMemory
    {
        get
        {
            ulong free;
            new Call(this).Once(keel_memory_info(NativeHandle, &free, null));
            return (long)free;
        }
    }

    /// <summary>Reads a process-wide counter, such as "handles" or "device_bytes".</summary>
    public static long Counter(string name)
    {
        Library.Load();
        ulong value;
        fixed (byte* key = Text.ToNative(name, nameof(name))) Call.Check(keel_counter(key, &value));
        return (long)value;
    }

    /// <summary>Waits until all of this client's work has finished.</summary>
    public void Synchronize()
    {
        new Call(this).Once(keel_synchronize(NativeHandle));
        RaiseWarnings();
    }

    /// <summary>Waits for the client's work, then gives the driver back the memory that Keel keeps for reuse.</summary>
    public void Trim() => new Call(this).Once(keel_trim(NativeHandle));

    /// <summary>Marks the moment at which the work so far will have finished.</summary>
    public Timestamp RecordTimestamp()
    {
        ulong moment;
        new Call(this).Once(keel_event_record(NativeHandle, &moment));
        return new Timestamp(this, moment);
    }

    /// <summary>Switches one warning on or off, or "all".</summary>
    public void EnableWarning(string id, bool isOn)
    {
        fixed (byte* key = Text.ToNative(id, nameof(id))) new Call(this).Once(keel_warning_enable(NativeHandle, key, isOn ? 1 : 0));
    }

    /// <summary>Waits for the client's work, and frees all that was made through it.</summary>
    public void Dispose() => Handle.Dispose();

    /// <summary>Call this only once what a call has made has an owner, because a handler may throw.</summary>
    internal void RaiseWarnings()
    {
        byte* id, message;
        while (keel_warning_next(unchecked((ulong)(long)Handle.DangerousGetHandle()), &id, &message) == KEEL_OK && id != null)
        {
            var warning = new WarningEventArgs(Text.From(id), Text.From(message));
            if (Warning is { } handlers) handlers(this, warning);
            else Console.Error.WriteLine($"keel: warning: {warning.Message}");
        }
        GC.KeepAlive(this);
    }

    private ulong Retained(KeelObject other, string name)
    {
        var call = new Call(this);
        ulong retained;
        call.Once(keel_retain(call.Client, call.Use(Require.NotNull(other, name)), &retained));
        return retained;
    }
}
