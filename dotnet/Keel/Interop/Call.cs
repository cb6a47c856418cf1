namespace Keel.Interop;

/// <summary>
/// One native call, written <c>while (call.Again(keel_x(call.Client, call.Use(array)))) { }</c>. It keeps what the call
/// uses from the collector, throws for a failure, and on exhaustion frees what was forgotten and asks for another try.
/// </summary>
internal ref struct Call(Gpu gpu)
{
    private const int MaxCollections = 3;

    private KeelObject? first, second, third, fourth;
    /// <summary>Any beyond those four, which spare the usual call an allocation.</summary>
    private List<KeelObject>? others;
    private int collections;

    /// <summary>For an operation, which runs on the client of its source.</summary>
    public static Call On(DeviceArray source) => new(Require.NotNull(source, nameof(source)).Gpu);

    public readonly ulong Client => gpu.NativeHandle;

    /// <summary>Null is 0, which means none.</summary>
    public ulong Use(KeelObject? used)
    {
        if (used is null) return 0;
        if (fourth is not null) (others ??= []).Add(fourth);
        (first, second, third, fourth) = (used, first, second, third);
        return used.NativeHandle;
    }

    /// <summary>A level or an operand: an array on the device, or a number.</summary>
    public keel_arg Use(in Argument argument) => argument.AsOperand(Use(argument.Source as DeviceArray));

    public bool Again(int status)
    {
        GC.KeepAlive(first);
        GC.KeepAlive(second);
        GC.KeepAlive(third);
        GC.KeepAlive(fourth);
        GC.KeepAlive(others);
        GC.KeepAlive(gpu);
        first = second = third = fourth = null;
        others = null;
        if (status == KEEL_ERROR_OUT_OF_MEMORY && collections++ < MaxCollections)
        {
            Collect();
            return true;
        }
        Check(status);
        return false;
    }

    /// <summary>For a call that takes no memory, or that must not be repeated.</summary>
    public void Once(int status)
    {
        collections = MaxCollections;
        Again(status);
    }

    /// <summary>The destination if there was one, and otherwise the new array.</summary>
    public readonly DeviceArray<T> Result<T>(ulong array, DeviceArray<T>? destination = null) where T : unmanaged
    {
        DeviceArray<T> result = destination ?? new DeviceArray<T>(gpu, array, hasOwnMemory: true);
        gpu.RaiseWarnings();
        return result;
    }

    public static unsafe void Check(int status)
    {
        if (status != KEEL_OK) throw KeelException.For((KeelStatus)status, Text.From(keel_last_error_in(KEEL_LANGUAGE_CSHARP)));
    }

    public static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }
}
