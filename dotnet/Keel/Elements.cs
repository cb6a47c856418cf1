using System;
using System.Collections.Generic;
using System.Numerics;

namespace Keel;

/// <summary>The keel_dtype of each element type.</summary>
internal static class Elements
{
    private static readonly Dictionary<Type, int> Codes = new()
    {
        [typeof(bool)] = 1,
        [typeof(sbyte)] = 2,
        [typeof(short)] = 3,
        [typeof(int)] = 4,
        [typeof(long)] = 5,
        [typeof(byte)] = 6,
        [typeof(ushort)] = 7,
        [typeof(uint)] = 8,
        [typeof(ulong)] = 9,
        [typeof(Half)] = 10,
        [typeof(float)] = 11,
        [typeof(double)] = 12,
        [typeof(Complex)] = 14,
    };

    public static int CodeOf(Type type) =>
        Codes.TryGetValue(type, out int code)
            ? code
            : throw new NotSupportedException($"Keel arrays hold bool, integers, Half, float, double or Complex, not {type.Name}.");
}
