namespace Keel;

/// <summary>
/// A frame's work, ready to be run on frame after frame with its copies overlapped. Any thread may submit, and frames finish
/// in order. Each takes a slot until it is done and its ticket is disposed.
/// </summary>
public sealed partial class Pipeline : KeelObject
{
    private readonly RecordedInput[] inputs;
    private readonly Dictionary<string, byte[]> outputs;
    private readonly bool findsBlobs;

    internal Pipeline(Gpu gpu, ulong handle, RecordedInput[] inputs, Dictionary<string, byte[]> outputs, bool findsBlobs, WhenBusy whenBusy, int timeoutMilliseconds)
        : base(gpu, handle)
    {
        (this.inputs, this.outputs, this.findsBlobs) = (inputs, outputs, findsBlobs);
        keel_pipeline_info info = Describe();
        (SlotCount, Slots) = (info.slots, new Slots(this, info.slots, whenBusy, timeoutMilliseconds));
        Handle.AddPressure((long)info.device_bytes);
    }

    /// <summary>How many frames may be in flight or have a ticket.</summary>
    public int SlotCount { get; }

    /// <summary>How many inputs each submit gives.</summary>
    public int InputCount => inputs.Length;

    /// <summary>Its memory, counts, rate and latencies.</summary>
    public PipelineStatistics Statistics => new(Describe(), Slots);

    internal Slots Slots { get; }

    /// <summary>
    /// Submits a frame, and allocates nothing. The inputs follow the order in which they were recorded; a flat buffer takes
    /// its input's shape. It has finished with their memory when it returns. The stamp comes back in <see cref="Ticket.Stamp"/>.
    /// </summary>
    public Ticket Submit(Argument first, Argument second = default, Argument third = default, Argument fourth = default, ulong stamp = 0) =>
        Slots.Take() is { } owner ? Send(owner, [], first, second, third, fourth, stamp, waitsForInputs: true) : default;

    /// <summary>Submits a frame with any number of inputs.</summary>
    public Ticket Submit(Argument[] inputs, ulong stamp = 0)
    {
        Require.NotNull(inputs, nameof(inputs));
        return Slots.Take() is { } owner ? Send(owner, inputs, stamp, waitsForInputs: true) : default;
    }

#if NET
    /// <summary>Submits a frame, with a span for the first input.</summary>
    public unsafe Ticket Submit<T>(ReadOnlySpan<T> first, Argument second = default, Argument third = default, Argument fourth = default, ulong stamp = 0)
        where T : unmanaged
    {
        fixed (T* start = first) return Submit(Argument.InPlace(null, (IntPtr)start, Elements.CodeOf<T>(), first.Length), second, third, fourth, stamp);
    }

    /// <summary>Submits a frame, with a span for the first input.</summary>
    public Ticket Submit<T>(Span<T> first, Argument second = default, Argument third = default, Argument fourth = default, ulong stamp = 0)
        where T : unmanaged => Submit((ReadOnlySpan<T>)first, second, third, fourth, stamp);
#endif

    /// <summary>Submits a frame, and does not wait for the device to read pinned memory. Leave that alone until <see cref="Stage.Consumed"/>.</summary>
    public Ticket BeginSubmit(Argument first, Argument second = default, Argument third = default, Argument fourth = default, ulong stamp = 0) =>
        Slots.Take() is { } owner ? Send(owner, [], first, second, third, fourth, stamp, waitsForInputs: false) : default;

    internal byte[] OutputName(string name) =>
        outputs.TryGetValue(Require.NotNull(name, nameof(name)), out byte[]? native) ? native : Text.ToNative(name, nameof(name));

    /// <summary>A finished frame can warn only of a table of blobs, so other pipelines' tickets need not ask.</summary>
    internal void RaiseWarnings()
    {
        if (findsBlobs) Gpu.RaiseWarnings();
    }

    private Ticket Send(TicketOwner owner, Argument[] all, ulong stamp, bool waitsForInputs) => Send(owner, all, default, default, default, default, stamp, waitsForInputs);

    /// <summary>The owner's slot becomes the ticket's, or is given back.</summary>
    [System.Runtime.CompilerServices.SkipLocalsInit]
    private unsafe Ticket Send(TicketOwner owner, Argument[] all, in Argument first, in Argument second, in Argument third, in Argument fourth, ulong stamp, bool waitsForInputs)
    {
        int room = Math.Min(all.Length, ArgumentList.MaxCount) + 4;
        keel_arg* lowered = stackalloc keel_arg[room];
        ArgumentList.Hold* holds = stackalloc ArgumentList.Hold[room];
        var list = new ArgumentList(lowered, holds);
        ulong ticket = 0;
        try
        {
            for (int index = 0; index < ArgumentList.CheckedCount(all.Length); index++) list.Add(all[index], inputs);
            list.Add(first, inputs);
            list.Add(second, inputs);
            list.Add(third, inputs);
            list.Add(fourth, inputs);
            var call = new Call(Gpu);
            while (call.Again(waitsForInputs
                ? keel_pipeline_submit(call.Client, call.Use(this), lowered, (nuint)list.Count, stamp, &ticket)
                : keel_pipeline_submit_async(call.Client, call.Use(this), lowered, (nuint)list.Count, stamp, &ticket))) { }
            if (ticket == 0) return default;
            for (int index = 0; index < list.Count && !waitsForInputs; index++) owner.Inputs[index] = list.OwnerOf(index)?.Hold();
            owner.Own(ticket);
            return new Ticket(owner, ticket, stamp);
        }
        finally
        {
            list.Dispose();
            if (ticket == 0) Slots.Give(owner);
        }
    }

    private unsafe keel_pipeline_info Describe()
    {
        var info = new keel_pipeline_info { size = (uint)sizeof(keel_pipeline_info) };
        var call = new Call(Gpu);
        call.Once(keel_pipeline_describe(call.Use(this), &info));
        return info;
    }
}
