namespace Keel;

/// <summary>A strided view of device memory, of any element type. Its operations run on its <see cref="KeelObject.Gpu"/>.</summary>
public abstract unsafe partial class DeviceArray : KeelObject
{
    internal long[] Lengths;

    private protected DeviceArray(Gpu gpu, ulong handle, bool hasOwnMemory) : base(gpu, handle)
    {
        keel_array_info info = Describe();
        Lengths = Layout.Copy(info.shape, info.rank);
        // A workspace frees its own arrays, and a recording's have no memory.
        if (hasOwnMemory && (info.flags & KEEL_ATTACHED) == 0 && !gpu.IsRecording) Handle.AddPressure(info.count * (long)keel_dtype_size(info.dtype));
    }

    /// <summary>What would release this array if it were collected, other than its client.</summary>
    internal object? Lender { get; set; }

    /// <summary>The type of its elements.</summary>
    public abstract Type ElementType { get; }

    /// <summary>The length of each axis. An image's is height, width, and then any channels.</summary>
    public IReadOnlyList<long> Shape => Array.AsReadOnly(Lengths);

    /// <summary>The number of axes, from 0 to 8.</summary>
    public int Rank => Lengths.Length;

    /// <summary>The number of elements.</summary>
    public long Length => (long)Layout.CountOf(Lengths);

    /// <summary>An image's number of rows.</summary>
    public int Height => checked((int)ImageLengths[0]);

    /// <summary>An image's number of columns.</summary>
    public int Width => checked((int)ImageLengths[1]);

    /// <summary>An image's number of channels.</summary>
    public int Channels => ImageLengths.Length == 2 ? 1 : checked((int)Lengths[2]);

    /// <summary>The bytes from one element to the next along each axis.</summary>
    public IReadOnlyList<long> Strides
    {
        get
        {
            keel_array_info info = Describe();
            return Layout.Copy(info.strides, info.rank);
        }
    }

    /// <summary>Whether it came from a workspace, and is freed when that workspace's cycle ends.</summary>
    public bool IsInWorkspace => (Describe().flags & KEEL_ATTACHED) != 0;

    /// <summary>Whether it is constant.</summary>
    public bool IsFrozen => (Describe().flags & KEEL_CONSTANT) != 0;

    private long[] ImageLengths => Rank is 2 or 3 ? Lengths : throw new InvalidOperationException($"This is {this}, but an image has two or three axes.");

    /// <summary>Whether it has no gaps, and is in this order.</summary>
    public bool IsDense(Order order = Order.RowMajor) =>
        (Describe().flags & (order == Order.RowMajor ? KEEL_DENSE_ROW_MAJOR : KEEL_DENSE_COLUMN_MAJOR)) != 0;

    /// <summary>Sets every element to a number.</summary>
    public void Fill(Argument value)
    {
        var call = new Call(Gpu);
        while (call.Again(keel_fill(call.Client, call.Use(this), call.Use(value)))) { }
    }

    /// <summary>Makes its memory constant for good, through all of its views.</summary>
    public void Freeze()
    {
        var call = new Call(Gpu);
        call.Once(keel_array_freeze(call.Use(this)));
    }

    /// <summary>Gives it new memory, of another shape with as many axes. Elements keep their indices, and new ones are zero.</summary>
    public void Reallocate(params long[] shape)
    {
        long[] copy = [.. Require.NotNull(shape, nameof(shape))];
        var call = new Call(Gpu);
        fixed (long* lengths = copy) while (call.Again(keel_array_resize(call.Client, call.Use(this), copy.Length, lengths))) { }
        Lengths = copy;
    }

    /// <summary>Gives its type and shape, such as "Byte[480x640]".</summary>
    public override string ToString() => $"{ElementType.Name}[{string.Join("x", Lengths)}]";

    private keel_array_info Describe()
    {
        var info = new keel_array_info { size = (uint)sizeof(keel_array_info) };
        var call = new Call(Gpu);
        call.Once(keel_array_describe(call.Use(this), &info));
        return info;
    }
}

/// <summary>An array of <typeparamref name="T"/> on the device.</summary>
public sealed unsafe partial class DeviceArray<T> : DeviceArray where T : unmanaged
{
    internal DeviceArray(Gpu gpu, ulong handle, bool hasOwnMemory) : base(gpu, handle, hasOwnMemory) { }

    /// <inheritdoc/>
    public override Type ElementType => typeof(T);

    /// <summary>Evaluates an expression in one kernel. The result is rounded and saturated.</summary>
    public static implicit operator DeviceArray<T>(DeviceExpression expression) => Require.NotNull(expression, nameof(expression)).Evaluate<T>();

    /// <summary>A view of part of one axis. A negative step runs backwards. A view shares the memory, and keeps it alive.</summary>
    public DeviceArray<T> Slice(int axis, long start, long count, long step = 1)
    {
        var call = new Call(Gpu);
        ulong view;
        call.Once(keel_array_slice(call.Client, call.Use(this), axis, start, count, step, &view));
        return new DeviceArray<T>(Gpu, view, hasOwnMemory: false);
    }

    /// <summary>A view of a rectangle of an image.</summary>
    public DeviceArray<T> Region(int left, int top, int width, int height)
    {
        using DeviceArray<T> rows = Slice(0, top, height);
        return rows.Slice(1, left, width);
    }

    /// <summary>A view of the same elements in another shape. One length may be -1, and then follows from the others. It never copies.</summary>
    public DeviceArray<T> Reshape(params long[] shape) => Reshape(Order.RowMajor, shape);

    /// <inheritdoc cref="Reshape(long[])"/>
    public DeviceArray<T> Reshape(Order order, long[] shape)
    {
        var call = new Call(Gpu);
        ulong view;
        fixed (long* lengths = Require.NotNull(shape, nameof(shape)))
            call.Once(keel_array_reshape(call.Client, call.Use(this), shape.Length, lengths, (int)order, &view));
        return new DeviceArray<T>(Gpu, view, hasOwnMemory: false);
    }

    /// <summary>A view whose axis i is this array's axis axes[i].</summary>
    public DeviceArray<T> Permute(params int[] axes)
    {
        var call = new Call(Gpu);
        ulong view;
        fixed (int* order = Require.NotNull(axes, nameof(axes))) call.Once(keel_array_permute(call.Client, call.Use(this), axes.Length, order, &view));
        return new DeviceArray<T>(Gpu, view, hasOwnMemory: false);
    }

    /// <summary>Copies it on the device, to a new dense array or <paramref name="into"/> one that may overlap it.</summary>
    public DeviceArray<T> Copy(DeviceArray<T>? into = null)
    {
        var call = new Call(Gpu);
        ulong result;
        while (call.Again(keel_copy(call.Client, call.Use(this), call.Use(into), &result))) { }
        return call.Result(result, into);
    }

    /// <summary>Makes a copy that outlives every scope.</summary>
    public DeviceArray<T> Detach()
    {
        var call = new Call(Gpu);
        ulong copy;
        while (call.Again(keel_array_detach(call.Client, call.Use(this), &copy))) { }
        return call.Result<T>(copy);
    }

    /// <summary>Makes a copy in a workspace that is open. By default that is the one which encloses the current workspace.</summary>
    public DeviceArray<T> Leverage(Workspace? workspace = null)
    {
        var call = new Call(Gpu);
        ulong copy;
        fixed (byte* name = workspace?.NativeName) while (call.Again(keel_array_leverage(call.Client, call.Use(this), name, &copy))) { }
        return call.Result<T>(copy);
    }

    /// <summary>Makes a copy in the current workspace, or an ordinary array if there is none.</summary>
    public DeviceArray<T> Migrate()
    {
        var call = new Call(Gpu);
        ulong copy;
        while (call.Again(keel_array_migrate(call.Client, call.Use(this), &copy))) { }
        return call.Result<T>(copy);
    }

    /// <summary>Moves its memory, with all of its views, to another client's device, and gives that client's array of it.</summary>
    public DeviceArray<T> Relocate(Gpu gpu)
    {
        var call = new Call(Require.NotNull(gpu, nameof(gpu)));
        while (call.Again(keel_array_relocate(call.Client, call.Use(this)))) { }
        return gpu.Retain(this);
    }
}
