using System.Numerics;

namespace Keel;

/// <summary>
/// Arithmetic on arrays that has not run yet, such as <c>(a - b).Abs() &gt; t</c>. It runs as one kernel when it is
/// assigned to a <see cref="DeviceArray{T}"/>, evaluated or reduced, and reads its arrays as they are then. It holds no
/// device memory, needs no disposing, and may be kept and evaluated for every frame.
/// </summary>
public sealed unsafe partial class DeviceExpression : IElementwise
{
    /// <summary>The library's limit on steps. Holding the depth to it here keeps <see cref="Steps.Add"/> off the end of the stack.</summary>
    private const int MaxDepth = 256;

    private readonly string? function;
    private readonly DeviceExpression[] operands = [];
    private readonly Argument value;
    private readonly Gpu? gpu;
    private readonly int depth, rank;

    private DeviceExpression(Argument value) => (this.value, gpu, rank) = (value, (value.Source as DeviceArray)?.Gpu, (value.Source as DeviceArray)?.Rank ?? 0);

    internal DeviceExpression(string function, params DeviceExpression[] operands)
    {
        (this.function, this.operands) = (function, operands);
        foreach (DeviceExpression operand in operands)
            (depth, gpu, rank) = (Math.Max(depth, Require.NotNull(operand, nameof(operand)).depth + 1), gpu ?? operand.gpu, Math.Max(rank, operand.rank));
        if (depth > MaxDepth) throw new InvalidOperationException($"An expression may have {MaxDepth} steps. Evaluate a part of it first.");
    }

    /// <summary>An array, as an operand.</summary>
    public static implicit operator DeviceExpression(DeviceArray array) => new(array);

    /// <summary>A number takes the type of the arrays beside it, where that can hold it. A new value compiles nothing.</summary>
    public static implicit operator DeviceExpression(long number) => new(number);
    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator DeviceExpression(int number) => new(number);
    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator DeviceExpression(uint number) => new(number);
    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator DeviceExpression(ushort number) => new(number);
    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator DeviceExpression(ulong number) => new(number);
    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator DeviceExpression(double number) => new(number);
    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator DeviceExpression(Complex number) => new(number);

    private Gpu Gpu => gpu ?? throw new InvalidOperationException("An expression needs an array among its operands.");

    /// <summary>Evaluates it, with rounding and saturation, in a new array or <paramref name="into"/> one that may be among its operands.</summary>
    public DeviceArray<T> Evaluate<T>(DeviceArray<T>? into = null) where T : unmanaged
    {
        if (value.Source is DeviceArray array) return array.Convert(into);
        using var steps = new Steps(Gpu);
        var call = new Call(Gpu);
        ulong expression = steps.Add(this), result;
        while (call.Again(keel_expression_evaluate(call.Client, expression, Elements.CodeOf<T>(), call.Use(into), &result))) { }
        return call.Result(result, into);
    }

    /// <summary>Reduces it, whole or along some axes. If its arrays are dense and have one layout, its elements are never stored.</summary>
    public DeviceArray<T> Reduce<T>(Reduction reduction, ReduceOptions options = default, DeviceArray<T>? into = null) where T : unmanaged
    {
        if (value.Source is DeviceArray array) return array.Reduce(reduction, options, into);
        using var steps = new Steps(Gpu);
        var call = new Call(Gpu);
        keel_reduce_options native = options.ToNative<T>(rank, "The expression");
        ulong expression = steps.Add(this), result;
        while (call.Again(keel_expression_reduce(call.Client, expression, (int)reduction, &native, call.Use(into), &result))) { }
        return call.Result(result, into);
    }

    /// <summary>Waits for the device, and gives the sum of all its elements.</summary>
    public double Sum() => Now<double>(Reduction.Sum);

    /// <summary>Waits for the device, and gives the mean of all its elements.</summary>
    public double Mean() => Now<double>(Reduction.Mean);

    /// <summary>Waits for the device, and counts the elements that are true or not zero.</summary>
    public long CountNonZero() => Now<long>(Reduction.Count);

    DeviceExpression IElementwise.AsExpression() => this;

    private T Now<T>(Reduction reduction) where T : unmanaged
    {
        using DeviceArray<T> result = Reduce<T>(reduction);
        return result.ToScalar();
    }

    /// <summary>The library's handles for one evaluation. A part that is used twice has one.</summary>
    private sealed class Steps(Gpu gpu) : IDisposable
    {
        private readonly Dictionary<DeviceExpression, ulong> handles = [];

        public ulong Add(DeviceExpression step)
        {
            if (handles.TryGetValue(step, out ulong handle)) return handle;
            var call = new Call(gpu);
            keel_arg* given = stackalloc keel_arg[step.operands.Length];
            for (int index = 0; index < step.operands.Length; index++)
            {
                DeviceExpression operand = step.operands[index];
                given[index] = operand.function is null ? call.Use(operand.value) : Argument.OfHandle(Add(operand));
            }
            fixed (byte* name = Text.ToNative(step.function!, nameof(function)))
                call.Once(keel_expression_apply(call.Client, name, given, (nuint)step.operands.Length, &handle));
            return handles[step] = handle;
        }

        public void Dispose()
        {
            foreach (ulong handle in handles.Values) _ = keel_release(handle);
        }
    }
}
