using System.Runtime.InteropServices;

namespace Keel;

/// <summary>An awaited ticket. Each system has a watcher that asks it again when its OS handle is raised.</summary>
internal sealed class Waiter(Ticket ticket, Stage stage)
{
    /// <summary>A handle whose ticket is disposed may never be raised, so each waiter is also asked this often.</summary>
    public const int GlanceMilliseconds = 100;

    // Continuations must not run on the watcher's thread.
    private readonly TaskCompletionSource<bool> outcome = new(TaskCreationOptions.RunContinuationsAsynchronously);
    private CancellationTokenRegistration registration;

    public long OsHandle { get; } = ticket.OsHandle(stage);

    public static Task WhenReached(Ticket ticket, Stage stage, CancellationToken cancellation)
    {
        if (ticket.HasReached(stage)) return Task.CompletedTask;
        var waiter = new Waiter(ticket, stage);
        waiter.registration = cancellation.Register(() => waiter.outcome.TrySetCanceled(cancellation));
        if (RuntimeInformation.IsOSPlatform(OSPlatform.Windows)) WindowsWatcher.Add(waiter);
        else LinuxWatcher.Add(waiter);
        return waiter.outcome.Task;
    }

    /// <summary>Completes the task if the wait is over, and says whether it is.</summary>
    public bool Settle()
    {
        try
        {
            if (ticket.HasReached(stage)) outcome.TrySetResult(true);
        }
        catch (Exception failure) when (failure is KeelException or ObjectDisposedException)
        {
            outcome.TrySetException(failure);
        }
        if (!outcome.Task.IsCompleted) return false;
        registration.Dispose();
        return true;
    }
}
