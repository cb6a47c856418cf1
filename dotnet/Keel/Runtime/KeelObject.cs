namespace Keel;

/// <summary>
/// Something that the native library holds. Dispose never throws, may be repeated, and works in any order and from any
/// thread. What is not disposed is freed by the collector, or with its <see cref="Keel.Gpu"/>.
/// </summary>
public abstract class KeelObject : IDisposable
{
    internal readonly KeelHandle Handle;

    private protected KeelObject(Gpu gpu, ulong handle) => (Gpu, Handle) = (gpu, new KeelHandle(handle));

    /// <summary>The client that owns it, and that does its work.</summary>
    public Gpu Gpu { get; }

    /// <summary>Its handle in keel.h, for native code. Keep this object alive while that is in use.</summary>
    public ulong NativeHandle => Handle.ValueFor(this);

    /// <summary>Frees it, once the work that uses it has finished.</summary>
    public void Dispose()
    {
        Release();
        GC.SuppressFinalize(this);
    }

    private protected virtual void Release() => Handle.Dispose();

    /// <summary>For what must not end at a moment of the collector's choosing. It then lasts as long as its Gpu.</summary>
    [System.Diagnostics.CodeAnalysis.SuppressMessage("Usage", "CA1816", Justification = "It is the handle that must not be finalized.")]
    private protected void EndOnlyWhenDisposed() => GC.SuppressFinalize(Handle);
}
