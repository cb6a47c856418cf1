namespace Keel;

/// <summary>How <see cref="Arithmetic"/> makes a kernel of an expression.</summary>
public readonly record struct MapOptions
{
    /// <summary>Whether an integer result wraps as in a C cast. Otherwise it is rounded and saturated.</summary>
    public bool Wraps { get; init; }

    /// <summary>CUDA C that comes before the expression, such as __device__ functions for it to call.</summary>
    public string? Preamble { get; init; }
}

/// <summary>Which elements a reduction takes together.</summary>
public readonly record struct ReduceOptions
{
    /// <summary>The axes that are reduced. With none, all of them are.</summary>
    public IReadOnlyList<int>? Axes { get; init; }

    /// <summary>Whether the reduced axes stay in the result, with length 1.</summary>
    public bool KeepAxes { get; init; }

    /// <summary>Whether NaN is left out. Otherwise it spreads.</summary>
    public bool SkipNaN { get; init; }

    /// <summary>Whether a deviation divides by n - 1, and not by n.</summary>
    public bool IsSample { get; init; }

    internal keel_reduce_options ToNative<TResult>(DeviceArray source) where TResult : unmanaged => ToNative<TResult>(source.Rank, source);

    internal unsafe keel_reduce_options ToNative<TResult>(int rank, object source) where TResult : unmanaged
    {
        var native = new keel_reduce_options
        {
            size = (uint)sizeof(keel_reduce_options),
            dtype = Elements.CodeOf<TResult>(),
            flags = (KeepAxes ? KEEL_KEEP_AXES : 0) | (SkipNaN ? KEEL_SKIP_NAN : 0) | (IsSample ? KEEL_SAMPLE_DEVIATION : 0),
        };
        return native with { axes = AxisBits(Axes, rank, source) };
    }

    internal static uint AxisBits(IReadOnlyList<int>? axes, int rank, object source, string parameter = "options")
    {
        uint bits = 0;
        foreach (int axis in axes ?? [])
            bits |= axis >= 0 && axis < rank ? 1u << axis : throw new ArgumentOutOfRangeException(parameter, axis, $"{source} has no such axis.");
        return bits;
    }
}

/// <summary>How a running reduction treats its elements.</summary>
public readonly record struct AccumulateOptions
{
    /// <summary>Whether NaN is left out. Otherwise it spreads.</summary>
    public bool SkipNaN { get; init; }

    internal unsafe keel_accumulate_options ToNative<TResult>(DeviceArray _) where TResult : unmanaged =>
        new() { size = (uint)sizeof(keel_accumulate_options), dtype = Elements.CodeOf<TResult>(), flags = SkipNaN ? KEEL_SKIP_NAN : 0 };
}

/// <summary>Fused arithmetic, reductions and indexing. No result leaves the device until it is asked for.</summary>
public static unsafe partial class Arithmetic
{
    /// <summary>
    /// Evaluates a CUDA C expression for every element, in one kernel: <c>gpu.Map&lt;float&gt;("a * b + t", ("a", a), ("b", b), ("t", 2))</c>.
    /// Arrays broadcast as NumPy's do. A new value of a number compiles nothing.
    /// </summary>
    public static DeviceArray<TResult> Map<TResult>(this Gpu gpu, string expression, params (string Name, Argument Value)[] operands)
        where TResult : unmanaged => gpu.Map<TResult>(expression, operands, default(MapOptions));

    /// <summary>Evaluates a CUDA C expression for every element, with this array as <c>x</c>.</summary>
    public static DeviceArray<TResult> Map<TResult>(this DeviceArray x, string expression, params (string Name, Argument Value)[] operands)
        where TResult : unmanaged => Require.NotNull(x, nameof(x)).Gpu.Map<TResult>(expression, [("x", x), .. Require.NotNull(operands, nameof(operands))]);

    /// <summary>Evaluates a CUDA C expression, with options. It may write <paramref name="into"/> one of its operands.</summary>
    public static DeviceArray<TResult> Map<TResult>(
        this Gpu gpu, string expression, (string Name, Argument Value)[] operands, MapOptions options, DeviceArray<TResult>? into = null)
        where TResult : unmanaged
    {
        var call = new Call(Require.NotNull(gpu, nameof(gpu)));
        using var texts = new TextList();
        var lowered = new keel_operand[Require.NotNull(operands, nameof(operands)).Length];
        for (int index = 0; index < lowered.Length; index++)
        {
            (string name, Argument value) = operands[index];
            ulong array = (value.Source as DeviceArray)?.NativeHandle ?? 0;
            lowered[index] = new keel_operand { name = texts.Add(name, nameof(operands)), value = value.AsOperand(array), dtype = value.StatedType };
        }
        var native = new keel_map_options
        {
            size = (uint)sizeof(keel_map_options),
            conversion = options.Wraps ? KEEL_CONVERT_PLAIN : KEEL_CONVERT_SATURATE,
            preamble = texts.Add(options.Preamble ?? "", nameof(options)),
        };
        byte* code = texts.Add(expression, nameof(expression));
        ulong result;
        fixed (keel_operand* list = lowered)
            while (call.Again(keel_map(call.Client, code, list, (nuint)lowered.Length, Elements.CodeOf<TResult>(), &native, call.Use(into), &result))) { }
        GC.KeepAlive(operands);
        return call.Result(result, into);
    }

    /// <summary>Converts each element, rounding and saturating.</summary>
    public static DeviceArray<TResult> Convert<TResult>(this DeviceArray source, DeviceArray<TResult>? into = null) where TResult : unmanaged =>
        Require.NotNull(source, nameof(source)).Gpu.Map("x", [("x", source)], default, into);

    /// <summary>Waits for the device, and gives the sum of all the elements.</summary>
    public static double Sum(this DeviceArray source) => Now<double>(source, Reduction.Sum);

    /// <summary>Waits for the device, and gives the mean of all the elements.</summary>
    public static double Mean(this DeviceArray source) => Now<double>(source, Reduction.Mean);

    /// <summary>Waits for the device, and gives the least element.</summary>
    public static T Min<T>(this DeviceArray<T> source) where T : unmanaged => Now<T>(source, Reduction.Min);

    /// <summary>Waits for the device, and gives the greatest element.</summary>
    public static T Max<T>(this DeviceArray<T> source) where T : unmanaged => Now<T>(source, Reduction.Max);

    /// <summary>Waits for the device, and counts the elements that are not zero.</summary>
    public static long CountNonZero(this DeviceArray source) => Now<long>(source, Reduction.Count);

    /// <summary>target[indices[i]] = values[i], or one value for all. Of equal indices the last wins, and one that is outside is skipped.</summary>
    public static void Put<T>(this DeviceArray<T> target, DeviceArray indices, DeviceArray<T> values) where T : unmanaged => RunPut(values, indices, target);

    /// <summary>Scatters along one axis: for axis 1, values[i, j] goes to target[i, indices[i, j]]. An index that is outside is skipped.</summary>
    public static void PutAlong<T>(this DeviceArray<T> target, DeviceArray indices, DeviceArray<T> values, int axis = 0, PutMode mode = PutMode.Replace)
        where T : unmanaged => RunPutAlong(values, indices, target, axis, mode);

    private static T Now<T>(DeviceArray source, Reduction reduction) where T : unmanaged
    {
        using DeviceArray<T> result = source.Reduce<T>(reduction);
        return result.ToScalar();
    }
}
