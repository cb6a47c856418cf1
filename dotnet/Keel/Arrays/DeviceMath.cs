namespace Keel;

/// <summary>An array or an expression, which <see cref="DeviceMath"/> works on element by element.</summary>
public interface IElementwise
{
    /// <summary>Gives it as an operand of an expression.</summary>
    DeviceExpression AsExpression();
}

/// <summary>Functions of each element. Like the operators, they only add a step to a <see cref="DeviceExpression"/>.</summary>
public static class DeviceMath
{
    /// <summary>The magnitude.</summary>
    public static DeviceExpression Abs(this IElementwise x) => new("abs", Of(x));
    /// <summary>The sign, as -1, 0 or 1.</summary>
    public static DeviceExpression Sign(this IElementwise x) => new("sign", Of(x));
    /// <summary>Rounds down.</summary>
    public static DeviceExpression Floor(this IElementwise x) => new("floor", Of(x));
    /// <summary>Rounds up.</summary>
    public static DeviceExpression Ceiling(this IElementwise x) => new("ceiling", Of(x));
    /// <summary>Rounds to the nearest whole number, and a half to the even one.</summary>
    public static DeviceExpression Round(this IElementwise x) => new("round", Of(x));
    /// <summary>Rounds towards zero.</summary>
    public static DeviceExpression Truncate(this IElementwise x) => new("truncate", Of(x));
    /// <summary>The square root.</summary>
    public static DeviceExpression Sqrt(this IElementwise x) => new("sqrt", Of(x));
    /// <summary>e to this power.</summary>
    public static DeviceExpression Exp(this IElementwise x) => new("exp", Of(x));
    /// <summary>The natural logarithm.</summary>
    public static DeviceExpression Log(this IElementwise x) => new("log", Of(x));
    /// <summary>The logarithm to base 2.</summary>
    public static DeviceExpression Log2(this IElementwise x) => new("log2", Of(x));
    /// <summary>The logarithm to base 10.</summary>
    public static DeviceExpression Log10(this IElementwise x) => new("log10", Of(x));
    /// <summary>The sine of radians.</summary>
    public static DeviceExpression Sin(this IElementwise x) => new("sin", Of(x));
    /// <summary>The cosine of radians.</summary>
    public static DeviceExpression Cos(this IElementwise x) => new("cos", Of(x));
    /// <summary>The tangent of radians.</summary>
    public static DeviceExpression Tan(this IElementwise x) => new("tan", Of(x));
    /// <summary>The inverse sine.</summary>
    public static DeviceExpression Asin(this IElementwise x) => new("asin", Of(x));
    /// <summary>The inverse cosine.</summary>
    public static DeviceExpression Acos(this IElementwise x) => new("acos", Of(x));
    /// <summary>The inverse tangent.</summary>
    public static DeviceExpression Atan(this IElementwise x) => new("atan", Of(x));
    /// <summary>The hyperbolic sine.</summary>
    public static DeviceExpression Sinh(this IElementwise x) => new("sinh", Of(x));
    /// <summary>The hyperbolic cosine.</summary>
    public static DeviceExpression Cosh(this IElementwise x) => new("cosh", Of(x));
    /// <summary>The hyperbolic tangent.</summary>
    public static DeviceExpression Tanh(this IElementwise x) => new("tanh", Of(x));
    /// <summary>The real part.</summary>
    public static DeviceExpression Real(this IElementwise x) => new("real", Of(x));
    /// <summary>The imaginary part.</summary>
    public static DeviceExpression Imaginary(this IElementwise x) => new("imag", Of(x));
    /// <summary>The complex conjugate.</summary>
    public static DeviceExpression Conjugate(this IElementwise x) => new("conj", Of(x));
    /// <summary>Whether it is NaN.</summary>
    public static DeviceExpression IsNaN(this IElementwise x) => new("is_nan", Of(x));
    /// <summary>Whether it is neither NaN nor infinite.</summary>
    public static DeviceExpression IsFinite(this IElementwise x) => new("is_finite", Of(x));
    /// <summary>x to a power.</summary>
    public static DeviceExpression Pow(this IElementwise x, DeviceExpression exponent) => new("pow", Of(x), exponent);
    /// <summary>The angle of the point whose y is this, and whose x is the other.</summary>
    public static DeviceExpression Atan2(this IElementwise x, DeviceExpression other) => new("atan2", Of(x), other);
    /// <summary>The length of the hypotenuse.</summary>
    public static DeviceExpression Hypot(this IElementwise x, DeviceExpression other) => new("hypot", Of(x), other);
    /// <summary>The lesser of the two. NaN spreads.</summary>
    public static DeviceExpression Minimum(this IElementwise x, DeviceExpression other) => new("min", Of(x), other);
    /// <summary>The greater of the two. NaN spreads.</summary>
    public static DeviceExpression Maximum(this IElementwise x, DeviceExpression other) => new("max", Of(x), other);
    /// <summary>Whether the elements are equal. The == operator compares references.</summary>
    public static DeviceExpression Equal(this IElementwise x, DeviceExpression other) => new("equal", Of(x), other);
    /// <summary>Whether the elements differ.</summary>
    public static DeviceExpression NotEqual(this IElementwise x, DeviceExpression other) => new("not_equal", Of(x), other);
    /// <summary>The nearest value between two bounds.</summary>
    public static DeviceExpression Clamp(this IElementwise x, DeviceExpression low, DeviceExpression high) => x.Maximum(low).Minimum(high);
    /// <summary>One value where this is true or not zero, and another elsewhere.</summary>
    public static DeviceExpression Choose(this IElementwise x, DeviceExpression ifTrue, DeviceExpression ifFalse) => new("where", Of(x), ifTrue, ifFalse);

    private static DeviceExpression Of(IElementwise x) => Require.NotNull(x, nameof(x)).AsExpression();
}
