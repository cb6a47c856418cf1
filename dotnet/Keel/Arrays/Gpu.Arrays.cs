namespace Keel;

public sealed unsafe partial class Gpu
{
    /// <summary>Makes a row-major array whose contents are not set.</summary>
    public DeviceArray<T> Empty<T>(params long[] shape) where T : unmanaged => Empty<T>(Order.RowMajor, shape);

    /// <summary>Makes a dense array whose contents are not set.</summary>
    public DeviceArray<T> Empty<T>(Order order, long[] shape) where T : unmanaged
    {
        var call = new Call(this);
        ulong array;
        fixed (long* lengths = Require.NotNull(shape, nameof(shape)))
            while (call.Again(keel_array_empty(call.Client, Elements.CodeOf<T>(), shape.Length, lengths, (int)order, &array))) { }
        return call.Result<T>(array);
    }

    /// <summary>Makes a row-major array of zeros.</summary>
    public DeviceArray<T> Zeros<T>(params long[] shape) where T : unmanaged => Zeros<T>(Order.RowMajor, shape);

    /// <summary>Makes a dense array of zeros.</summary>
    public DeviceArray<T> Zeros<T>(Order order, long[] shape) where T : unmanaged
    {
        var call = new Call(this);
        ulong array;
        fixed (long* lengths = Require.NotNull(shape, nameof(shape)))
            while (call.Again(keel_array_zeros(call.Client, Elements.CodeOf<T>(), shape.Length, lengths, (int)order, &array))) { }
        return call.Result<T>(array);
    }

    /// <summary>Copies row-major data to a new array. With no shape, it is a vector. The data is free again on return.</summary>
    public DeviceArray<T> Upload<T>(T[] data, params long[] shape) where T : unmanaged
    {
        fixed (T* start = Require.NotNull(data, nameof(data))) return UploadFlat(start, data.LongLength, shape);
    }

    /// <summary>Copies data to a new array of the same shape.</summary>
    public DeviceArray<T> Upload<T>(T[,] data) where T : unmanaged
    {
        fixed (T* start = Require.NotNull(data, nameof(data))) return UploadHost<T>(Layout.Of(start, Elements.CodeOf<T>(), data));
    }

    /// <inheritdoc cref="Upload{T}(T[,])"/>
    public DeviceArray<T> Upload<T>(T[,,] data) where T : unmanaged
    {
        fixed (T* start = Require.NotNull(data, nameof(data))) return UploadHost<T>(Layout.Of(start, Elements.CodeOf<T>(), data));
    }

    /// <summary>Copies an image from a camera's buffer or a bitmap to a new array.</summary>
    /// <param name="firstRow">The top row, such as BitmapData.Scan0. With a negative stride it is not the lowest address.</param>
    /// <param name="width">The image's width in pixels.</param>
    /// <param name="height">The image's height in pixels.</param>
    /// <param name="stride">The bytes from one row to the next, of either sign.</param>
    /// <param name="channels">The elements in a pixel.</param>
    public DeviceArray<T> Upload<T>(IntPtr firstRow, int width, int height, long stride, int channels = 1) where T : unmanaged =>
        UploadHost<T>(Layout.Image((void*)firstRow, Elements.CodeOf<T>(), width, height, stride, channels));

#if NET
    /// <inheritdoc cref="Upload{T}(T[], long[])"/>
    public DeviceArray<T> Upload<T>(ReadOnlySpan<T> data, params long[] shape) where T : unmanaged
    {
        fixed (T* start = data) return UploadFlat(start, data.Length, shape);
    }

    /// <inheritdoc cref="Upload{T}(T[], long[])"/>
    public DeviceArray<T> Upload<T>(Span<T> data, params long[] shape) where T : unmanaged => Upload((ReadOnlySpan<T>)data, shape);

    /// <inheritdoc cref="Upload{T}(T[], long[])"/>
    public DeviceArray<T> Upload<T>(ReadOnlyMemory<T> data, params long[] shape) where T : unmanaged => Upload(data.Span, shape);

    /// <inheritdoc cref="Upload{T}(T[], long[])"/>
    public DeviceArray<T> Upload<T>(Memory<T> data, params long[] shape) where T : unmanaged => Upload(data.Span, shape);
#endif

    /// <summary>Gives this client an array of its own over another client's memory. Its operations run here, and it outlives that client.</summary>
    public DeviceArray<T> Retain<T>(DeviceArray<T> array) where T : unmanaged => new(this, Retained(array, nameof(array)), hasOwnMemory: false);

    /// <summary>Allocates zeroed host memory that transfers need not stage. That is slow, so reuse it.</summary>
    public PinnedBuffer<T> AllocatePinned<T>(int length) where T : unmanaged => PinnedBuffer<T>.Allocate(this, length);

    /// <summary>Pins native memory, such as a camera's ring. Dispose the result before that memory is freed.</summary>
    public PinnedBuffer Pin(IntPtr address, long bytes) => new(this, PinnedBuffer.Register(this, address, bytes), address, bytes);

    private DeviceArray<T> UploadFlat<T>(T* start, long count, long[] shape) where T : unmanaged =>
        UploadHost<T>(Layout.Dense(start, Elements.CodeOf<T>(), count, Require.NotNull(shape, nameof(shape)).Length == 0 ? [count] : shape));

    private DeviceArray<T> UploadHost<T>(keel_host_array host) where T : unmanaged
    {
        var call = new Call(this);
        ulong array;
        while (call.Again(keel_upload(call.Client, &host, &array))) { }
        return call.Result<T>(array);
    }
}
