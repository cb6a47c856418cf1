namespace Keel;

/// <summary>One of a kernel's parameters. For a pointer, it describes what that points to.</summary>
/// <param name="Name">Empty when it is not known.</param>
/// <param name="ElementType">float for float and for float4; null for a struct or void.</param>
/// <param name="Lanes">4 for float4; 1 for anything but a vector.</param>
/// <param name="Bytes">Its sizeof.</param>
/// <param name="IsPointer">Whether it takes an array.</param>
/// <param name="IsConst">Whether it points to const.</param>
public sealed record KernelParameter(string Name, Type? ElementType, int Lanes, int Bytes, bool IsPointer, bool IsConst);

/// <summary>A compiled CUDA kernel. Any thread may launch it; <see cref="Gpu.Retain(Kernel)"/> puts it on another queue.</summary>
public sealed unsafe class Kernel : KeelObject
{
    private const int MaxListed = 12;

    internal Kernel(Gpu gpu, ulong handle) : base(gpu, handle)
    {
        var info = new keel_kernel_info { size = (uint)sizeof(keel_kernel_info) };
        Call.Check(keel_kernel_describe(handle, &info));
        (Name, MaxThreadsPerBlock, StaticSharedBytes) = (Text.From(info.name), (int)info.max_threads_per_block, (int)info.static_shared_bytes);
        Parameters = Enumerable.Range(0, info.parameter_count).Select(Describe).ToArray();
    }

    /// <summary>Its name, as it is written in C++.</summary>
    public string Name { get; }

    /// <summary>The most threads in a block that this kernel allows.</summary>
    public int MaxThreadsPerBlock { get; }

    /// <summary>The shared memory that it declares.</summary>
    public int StaticSharedBytes { get; }

    /// <summary>Its signature.</summary>
    public IReadOnlyList<KernelParameter> Parameters { get; }

    /// <summary>
    /// Checks the arguments against the kernel's signature, and queues it. With a host array among them it also waits.
    /// This form, for up to twelve, allocates nothing.
    /// </summary>
    [System.Runtime.CompilerServices.SkipLocalsInit]
    public void Launch(
        Grid grid,
        Argument a1 = default, Argument a2 = default, Argument a3 = default, Argument a4 = default,
        Argument a5 = default, Argument a6 = default, Argument a7 = default, Argument a8 = default,
        Argument a9 = default, Argument a10 = default, Argument a11 = default, Argument a12 = default)
    {
        keel_arg* lowered = stackalloc keel_arg[MaxListed];
        ArgumentList.Hold* holds = stackalloc ArgumentList.Hold[MaxListed];
        var list = new ArgumentList(lowered, holds);
        try
        {
            list.Add(a1);
            list.Add(a2);
            list.Add(a3);
            list.Add(a4);
            list.Add(a5);
            list.Add(a6);
            list.Add(a7);
            list.Add(a8);
            list.Add(a9);
            list.Add(a10);
            list.Add(a11);
            list.Add(a12);
            Launch(grid.Value, list);
        }
        finally
        {
            list.Dispose();
        }
    }

    /// <summary>Launches the kernel with any number of arguments. Keep the array and refill it, and this allocates nothing either.</summary>
    public void Launch(Grid grid, params Argument[] arguments)
    {
        int count = ArgumentList.CheckedCount(Require.NotNull(arguments, nameof(arguments)).Length);
        keel_arg* lowered = stackalloc keel_arg[count];
        ArgumentList.Hold* holds = stackalloc ArgumentList.Hold[count];
        var list = new ArgumentList(lowered, holds);
        try
        {
            foreach (Argument argument in arguments) list.Add(argument);
            Launch(grid.Value, list);
        }
        finally
        {
            list.Dispose();
        }
    }

    /// <summary>Writes to a __constant__ or __device__ variable, from element <paramref name="offset"/> on, for later launches.</summary>
    public void SetConstant<T>(string name, T[] values, long offset = 0) where T : unmanaged
    {
        var call = new Call(Gpu);
        nuint skipped = checked((nuint)(Require.NotNegative(offset, nameof(offset)) * sizeof(T)));
        fixed (T* start = Require.NotNull(values, nameof(values)))
        fixed (byte* key = Text.ToNative(name, nameof(name)))
            call.Once(keel_kernel_set_constant(call.Client, call.Use(this), key, skipped, start, (nuint)(values.LongLength * sizeof(T))));
    }

    /// <summary>Writes one value to a __constant__ or __device__ variable, for later launches.</summary>
    public void SetConstant<T>(string name, T value) where T : unmanaged => SetConstant(name, new[] { value });

    private void Launch(keel_grid grid, in ArgumentList list)
    {
        var call = new Call(Gpu);
        while (call.Again(keel_launch(call.Client, call.Use(this), &grid, list.Items, (nuint)list.Count))) { }
        Gpu.RaiseWarnings();
    }

    private KernelParameter Describe(int index)
    {
        var info = new keel_parameter_info { size = (uint)sizeof(keel_parameter_info) };
        Call.Check(keel_kernel_parameter(NativeHandle, index, &info));
        bool isPointer = (info.flags & KEEL_PARAMETER_POINTER) != 0, isConst = (info.flags & KEEL_PARAMETER_CONST) != 0;
        return new KernelParameter(Text.From(info.name), Elements.TypeOf(info.dtype), (int)info.lanes, (int)info.bytes, isPointer, isConst);
    }
}
