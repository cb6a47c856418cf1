using System;
using System.Runtime.InteropServices;

namespace Keel;

/// <summary>A compiled CUDA kernel. Any thread may launch it.</summary>
public sealed unsafe class Kernel : IDisposable
{
    /// <summary>A launch's descriptions are on the stack, and no kernel has more.</summary>
    private const int MaxArguments = 1024;

    private readonly Gpu owner;
    private readonly KeelHandle handle;

    internal Kernel(Gpu owner, KeelHandle handle) => (this.owner, this.handle) = (owner, handle);

    /// <summary>
    /// Checks the arguments against the kernel's signature, and queues it. With a host array among them it also waits.
    /// </summary>
    public void Launch(Grid grid, params KernelArgument[] arguments)
    {
        ArgumentNullException.ThrowIfNull(arguments);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(arguments.Length, MaxArguments);
        Native.Arg* args = stackalloc Native.Arg[arguments.Length];
        Native.HostArray* hosts = stackalloc Native.HostArray[arguments.Length];
        Span<GCHandle> pins = stackalloc GCHandle[arguments.Length];
        try
        {
            for (int i = 0; i < arguments.Length; i++) args[i] = Lower(arguments[i], ref pins[i], &hosts[i]);
            Native.Grid shape = grid.Value;
            Native.Check(Native.keel_launch(owner.Handle, handle, &shape, args, (nuint)arguments.Length));
        }
        finally
        {
            foreach (GCHandle pin in pins)
                if (pin.IsAllocated) pin.Free();
            GC.KeepAlive(arguments);
        }
    }

    /// <summary>Frees the kernel once its queued launches have finished.</summary>
    public void Dispose() => handle.Dispose();

    private static Native.Arg Lower(KernelArgument argument, ref GCHandle pin, Native.HostArray* host)
    {
        Native.Arg arg = argument.Value;
        if (argument.Source is DeviceArray array)
        {
            // A Dispose that races past this check leaves a stale handle, which the library refuses.
            ObjectDisposedException.ThrowIf(array.Handle.IsClosed, array);
            return arg with { First = array.Handle.DangerousGetHandle() };
        }
        if (argument.Source is not Array data) return arg;

        int dtype = Elements.CodeOf(data.GetType().GetElementType()!);
        pin = GCHandle.Alloc(data, GCHandleType.Pinned);
        if (arg.Kind == Native.ArgKind.Struct) return arg with { First = pin.AddrOfPinnedObject(), Second = data.Length };
        *host = Native.keel_host((void*)pin.AddrOfPinnedObject(), dtype, 1, [data.LongLength]);
        return arg with { First = (long)host };
    }
}
