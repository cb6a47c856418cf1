using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Keel;

/// <summary>One argument of a launch. Numbers and arrays convert to it by themselves.</summary>
public readonly struct KernelArgument
{
    internal readonly Native.Arg Value;

    /// <summary>The <see cref="DeviceArray"/>, the host array or the struct's bytes.</summary>
    internal readonly object? Source;

    private KernelArgument(Native.ArgKind kind, long first = 0, long second = 0, object? source = null) =>
        (Value, Source) = (new Native.Arg { Kind = kind, First = first, Second = second }, source);

    /// <summary>A struct by value. Its size must be the parameter's.</summary>
    public static KernelArgument Struct<T>(T value) where T : unmanaged =>
        new(Native.ArgKind.Struct, source: MemoryMarshal.AsBytes(new ReadOnlySpan<T>(in value)).ToArray());

    /// <summary>An array on the device.</summary>
    public static implicit operator KernelArgument(DeviceArray array) =>
        new(Native.ArgKind.Array, source: array ?? throw new ArgumentNullException(nameof(array)));

    /// <summary>A host array, copied to the device and, unless the parameter is const, back.</summary>
    public static implicit operator KernelArgument(Array array) =>
        new(Native.ArgKind.Host, source: array ?? throw new ArgumentNullException(nameof(array)));

    /// <summary>An integer, for any number type that holds it exactly.</summary>
    public static implicit operator KernelArgument(long value) => new(Native.ArgKind.Int, value);

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator KernelArgument(int value) => (long)value;

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator KernelArgument(uint value) => (long)value;

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator KernelArgument(ushort value) => (long)value;

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator KernelArgument(ulong value) => new(Native.ArgKind.UInt, unchecked((long)value));

    /// <summary>1 or 0.</summary>
    public static implicit operator KernelArgument(bool value) => value ? 1L : 0L;

    /// <summary>A float, rounded to a narrower one if need be.</summary>
    public static implicit operator KernelArgument(double value) => new(Native.ArgKind.Float, BitConverter.DoubleToInt64Bits(value));

    /// <summary>A complex number, for float2 and double2.</summary>
    public static implicit operator KernelArgument(Complex value) =>
        new(Native.ArgKind.Complex, BitConverter.DoubleToInt64Bits(value.Real), BitConverter.DoubleToInt64Bits(value.Imaginary));
}
