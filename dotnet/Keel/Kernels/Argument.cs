using System.Numerics;
using System.Runtime.InteropServices;

namespace Keel;

/// <summary>An argument of a kernel, an operand, or a pipeline's input. Numbers and arrays convert to it by themselves.</summary>
public readonly unsafe struct Argument
{
    private enum Kind : byte { None, Int, UInt, Float, Complex, Index, DevicePointer, SmallStruct, LargeStruct, Texture, Device, Array, Segment, Memory, InPlace, Image }

    private readonly Kind kind;
    private readonly byte type, hint, small;
    private readonly int width, height;
    private readonly long first, second;

    private Argument(Kind kind, long first = 0, long second = 0, object? source = null, int type = 0, int small = 0, int width = 0, int height = 0, int hint = 0) =>
        (this.kind, this.first, this.second, Source, this.type, this.small, this.width, this.height, this.hint) =
        (kind, first, second, source, (byte)type, (byte)small, width, height, (byte)hint);

    /// <summary>What must stay alive, or still, during the call.</summary>
    internal object? Source { get; }

    internal bool IsGiven => kind != Kind.None;

    internal int StatedType => kind is Kind.Int or Kind.UInt or Kind.Float or Kind.Complex ? type : 0;

    /// <summary>An array on the device.</summary>
    public static implicit operator Argument(DeviceArray array) => new(Kind.Device, source: Require.NotNull(array, nameof(array)));

    /// <summary>A texture, for a cudaTextureObject_t.</summary>
    public static implicit operator Argument(Texture texture) => new(Kind.Texture, source: Require.NotNull(texture, nameof(texture)));

    /// <summary>A host array. For a kernel it is copied to the device and, unless the parameter is const, back.</summary>
    public static implicit operator Argument(Array array) =>
        new(Kind.Array, source: array, type: Elements.CodeOf(Require.NotNull(array, nameof(array)).GetType().GetElementType()!));

    /// <summary>An integer, for any number type that holds it exactly.</summary>
    public static implicit operator Argument(long value) => new(Kind.Int, value);

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator Argument(int value) => (long)value;

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator Argument(uint value) => (long)value;

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator Argument(ushort value) => (long)value;

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator Argument(ulong value) => new(Kind.UInt, unchecked((long)value));

    /// <summary>A bool, which is passed as 1 or 0.</summary>
    public static implicit operator Argument(bool value) => value ? 1L : 0L;

    /// <summary>A float, rounded to a narrower one if need be.</summary>
    public static implicit operator Argument(double value) => new(Kind.Float, BitConverter.DoubleToInt64Bits(value));

    /// <summary>A complex number, for float2 and double2.</summary>
    public static implicit operator Argument(Complex value) =>
        new(Kind.Complex, BitConverter.DoubleToInt64Bits(value.Real), BitConverter.DoubleToInt64Bits(value.Imaginary));

    /// <inheritdoc cref="op_Implicit(Complex)"/>
    public static implicit operator Argument(Complex32 value) => new Complex(value.Real, value.Imaginary);

    /// <summary>A struct by value. Its size must be the parameter's. One of more than 16 bytes allocates.</summary>
    public static Argument Struct<T>(T value) where T : unmanaged
    {
        if (sizeof(T) > 2 * sizeof(long)) return new(Kind.LargeStruct, second: sizeof(T), source: BytesOf(&value, sizeof(T)));
        long* words = stackalloc long[] { 0, 0 };
        *(T*)words = value;
        return new(Kind.SmallStruct, words[0], words[1], small: sizeof(T));
    }

    /// <summary>For an operand of Map: each pixel's x, as a long.</summary>
    public static Argument PixelX => IndexAlong(1);

    /// <summary>For an operand of Map: each pixel's y, as a long.</summary>
    public static Argument PixelY => IndexAlong(0);

    /// <summary>For an operand of Map: each element's index along an axis of the result, as a long.</summary>
    public static Argument IndexAlong(int axis) => new(Kind.Index, axis);

    /// <summary>A device address from elsewhere, or zero. Keel neither keeps its memory alive nor orders work on it.</summary>
    public static Argument DevicePointer(IntPtr address) => new(Kind.DevicePointer, (long)address);

    /// <summary>An image in native memory, such as a camera's buffer.</summary>
    /// <inheritdoc cref="Gpu.Upload{T}(IntPtr, int, int, long, int)" path="/param"/>
    public static Argument Image<T>(IntPtr firstRow, int width, int height, long stride, int channels = 1) where T : unmanaged =>
        channels is >= 1 and <= byte.MaxValue
            ? new(Kind.Image, (long)firstRow, stride, type: Elements.CodeOf<T>(), small: channels, width: width, height: height)
            : throw new ArgumentOutOfRangeException(nameof(channels), channels, "A pixel has from 1 to 255 channels.");

    /// <summary>Part of a host array.</summary>
    public static Argument From<T>(ArraySegment<T> elements) where T : unmanaged =>
        new(Kind.Segment, (long)elements.Offset * sizeof(T), elements.Count, elements.Array ?? [], Elements.CodeOf<T>());

#if NET
    /// <summary>Host memory. A kernel writes to it unless its parameter is const.</summary>
    public static Argument From<T>(Memory<T> elements) where T : unmanaged => From((ReadOnlyMemory<T>)elements).With(0);

    /// <summary>Host memory that is only read.</summary>
    public static Argument From<T>(ReadOnlyMemory<T> elements) where T : unmanaged =>
        (MemoryMarshal.TryGetArray(elements, out ArraySegment<T> segment)
            ? From(segment)
            : new(Kind.Memory, second: elements.Length, source: new Func<System.Buffers.MemoryHandle>(elements.Pin), type: Elements.CodeOf<T>())).InOnly();
#endif

    /// <summary>A number that has this type in an expression, where Keel would otherwise choose one.</summary>
    public Argument As<T>() where T : unmanaged =>
        kind is Kind.Int or Kind.UInt or Kind.Float or Kind.Complex
            ? new(kind, first, second, type: Elements.CodeOf<T>())
            : throw new InvalidOperationException("Only a number can be given a type.");

    /// <summary>A host array that is copied to the device only; what the kernel writes is dropped.</summary>
    public Argument InOnly() => With(KEEL_IN);

    /// <summary>A host array that is copied back only; the kernel starts from zeros.</summary>
    public Argument OutOnly() => With(KEEL_OUT);

    /// <summary>Memory that stays where it is until <paramref name="owner"/> is released.</summary>
    internal static Argument InPlace(KeelHandle? owner, IntPtr address, int type, long count) => new(Kind.InPlace, (long)address, count, owner, type);

    internal static keel_arg OfHandle(ulong handle) => new Argument(Kind.Device).AsOperand(handle);

    internal keel_arg AsOperand(ulong array) => kind switch
    {
        Kind.Device => Plain(KEEL_ARG_ARRAY, unchecked((long)array)),
        Kind.Int => Plain(KEEL_ARG_INT, first),
        Kind.UInt => Plain(KEEL_ARG_UINT, first),
        Kind.Float => Plain(KEEL_ARG_FLOAT, first),
        Kind.Complex => Plain(KEEL_ARG_COMPLEX, first, second),
        Kind.Index => Plain(KEEL_ARG_INDEX, first),
        _ => throw new ArgumentException("This takes a number or an array on the device; upload host data first."),
    };

    internal keel_arg Lower(ArgumentList.Hold* hold, RecordedInput? input)
    {
        if (kind <= Kind.Complex) return AsOperand(0);
        bool isPinned = kind is Kind.Array or Kind.Segment or Kind.LargeStruct;
        object? held = (Source as KeelHandle)?.Hold() ?? Source;
#if NET
        if (kind == Kind.Memory) held = ((Func<System.Buffers.MemoryHandle>)Source!)();
#endif
        if (held is not null) hold->Source = GCHandle.Alloc(held, isPinned ? GCHandleType.Pinned : GCHandleType.Normal);
        byte* start = isPinned ? (byte*)hold->Source.AddrOfPinnedObject() : null;
#if NET
        if (held is System.Buffers.MemoryHandle memory) start = (byte*)memory.Pointer;
#endif
        switch (kind)
        {
            case Kind.DevicePointer: return Plain(KEEL_ARG_POINTER, first);
            case Kind.Texture: return Plain(KEEL_ARG_TEXTURE, unchecked((long)((Texture)Source!).NativeHandle));
            case Kind.LargeStruct: return Plain(KEEL_ARG_STRUCT, (long)start, second);
            case Kind.SmallStruct:
                (hold->Host.shape[0], hold->Host.shape[1]) = (first, second);
                return Plain(KEEL_ARG_STRUCT, (long)hold->Host.shape, small);
            case Kind.Array when Source is Array { Rank: > 1 } array: hold->Host = Layout.Of(start, type, array); break;
            case Kind.Array: hold->Host = Flat(start, ((Array)Source!).LongLength, input); break;
            case Kind.Segment or Kind.Memory or Kind.InPlace: hold->Host = Flat(start + first, second, input); break;
            case Kind.Image: hold->Host = Layout.Image((void*)first, type, width, height, second, small); break;
            default: return AsOperand((Source as DeviceArray)?.NativeHandle ?? 0);
        }
        // Hints are for kernels; a pipeline only ever reads its inputs.
        return Plain(KEEL_ARG_HOST, (long)&hold->Host) with { hint = input is null ? hint : 0 };
    }

    /// <summary>For a pipeline's input from <see cref="InPlace"/>, whose owner the caller holds.</summary>
    internal keel_arg LowerInPlace(keel_host_array* host, RecordedInput input)
    {
        *host = input.Describe((void*)first, type, second);
        return Plain(KEEL_ARG_HOST, (long)host);
    }

    private static keel_arg Plain(int kind, long first, long second = 0)
    {
        var plain = new keel_arg { kind = kind };
        (((long*)&plain.value)[0], ((long*)&plain.value)[1]) = (first, second);
        return plain;
    }

    private static byte[] BytesOf(void* value, int size)
    {
        var bytes = new byte[size];
        Marshal.Copy((IntPtr)value, bytes, 0, size);
        return bytes;
    }

    private keel_host_array Flat(void* start, long count, RecordedInput? input) =>
        input is null ? keel_host(start, type, 1, &count) : input.Describe(start, type, count);

    private Argument With(int newHint) =>
        kind >= Kind.Array ? new(kind, first, second, Source, type, small, width, height, newHint) : throw new InvalidOperationException("Only a host array is copied.");
}
