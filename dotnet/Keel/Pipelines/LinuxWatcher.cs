using System.Runtime.InteropServices;

namespace Keel;

/// <summary>Settles all waiters, from one thread that polls their file descriptors.</summary>
internal static unsafe class LinuxWatcher
{
    private const short Readable = 1;
    private const int CloseOnExecAndDoNotBlock = 0x80800;

    private static readonly List<Waiter> Waiters = [];
    private static int wakeUp = -1;

    [StructLayout(LayoutKind.Sequential)]
    private struct PollEntry
    {
        public int Descriptor;
        public short Wanted, Happened;
    }

    public static void Add(Waiter waiter)
    {
        lock (Waiters)
        {
            if (wakeUp < 0) Start();
            Waiters.Add(waiter);
        }
        _ = eventfd_write(wakeUp, 1);
    }

    private static void Start()
    {
        wakeUp = eventfd(0, CloseOnExecAndDoNotBlock);
        if (wakeUp < 0) throw new IOException("The process has no file descriptor to spare for awaiting frames.");
        new Thread(Watch) { IsBackground = true, Name = "Keel tickets" }.Start();
    }

    private static void Watch()
    {
        while (true)
        {
            PollEntry[] entries = Settle();
            // A signal may end this early, which does no harm.
            fixed (PollEntry* first = entries) _ = poll(first, (nuint)entries.Length, entries.Length > 1 ? Waiter.GlanceMilliseconds : -1);
            ulong count;
            _ = eventfd_read(wakeUp, &count);
        }
    }

    /// <summary>Ends the waits that are over, and gives what to poll for the rest.</summary>
    private static PollEntry[] Settle()
    {
        lock (Waiters)
        {
            Waiters.RemoveAll(waiter => waiter.Settle());
            return Waiters.Select(waiter => (int)waiter.OsHandle).Append(wakeUp).Select(each => new PollEntry { Descriptor = each, Wanted = Readable }).ToArray();
        }
    }

    [DllImport("libc")]
    private static extern int eventfd(uint initial, int flags);

    [DllImport("libc")]
    private static extern int eventfd_read(int descriptor, ulong* count);

    [DllImport("libc")]
    private static extern int eventfd_write(int descriptor, ulong count);

    [DllImport("libc")]
    private static extern int poll(PollEntry* entries, nuint count, int timeoutMilliseconds);
}
