using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Keel;

/// <summary>Settles waiters from the thread pool's own waits on their events.</summary>
internal sealed class WindowsWatcher : WaitHandle
{
    private const uint SameAccess = 2;
    private static readonly IntPtr ThisProcess = new(-1);

    private readonly Waiter waiter;

    private WindowsWatcher(Waiter waiter, SafeWaitHandle handle) => (this.waiter, SafeWaitHandle) = (waiter, handle);

    public static void Add(Waiter waiter)
    {
        // The ticket closes its own handle when it is disposed, which must not happen under a wait.
        if (DuplicateHandle(ThisProcess, new IntPtr(waiter.OsHandle), ThisProcess, out SafeWaitHandle copy, 0, false, SameAccess))
            new WindowsWatcher(waiter, copy).WaitOnce();
        else if (!waiter.Settle())
            throw new IOException("The process has no handle to spare for awaiting frames.");
    }

    private void WaitOnce() => ThreadPool.RegisterWaitForSingleObject(this, (_, _) =>
    {
        if (waiter.Settle()) Dispose();
        else WaitOnce();
    }, null, Waiter.GlanceMilliseconds, executeOnlyOnce: true);

    [DllImport("kernel32")]
    private static extern bool DuplicateHandle(IntPtr fromProcess, IntPtr handle, IntPtr toProcess, out SafeWaitHandle copy, uint access, bool inherit, uint options);
}
