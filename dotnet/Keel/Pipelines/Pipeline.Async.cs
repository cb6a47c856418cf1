#if NET
using System.Runtime.CompilerServices;
using System.Threading.Channels;
#endif

namespace Keel;

public sealed partial class Pipeline
{
    /// <summary>
    /// Submits a frame, and completes when it is done. No thread waits, for a slot or for the device. Leave the frame's
    /// memory alone until the task has ended, however it ends, and dispose the ticket that it gives.
    /// </summary>
    public Task<Ticket> SubmitAsync(Argument frame, CancellationToken cancellation = default) => SubmitAsync([frame], 0, cancellation);

    /// <summary>Submits a frame with any number of inputs, and completes when it is done.</summary>
    public async Task<Ticket> SubmitAsync(Argument[] inputs, ulong stamp = 0, CancellationToken cancellation = default)
    {
        Ticket ticket = await StartAsync(inputs, stamp, cancellation).ConfigureAwait(false);
        if (ticket.IsDropped) return ticket;
        try
        {
            await ticket.WaitAsync(Stage.Done, cancellation).ConfigureAwait(false);
            return ticket;
        }
        catch
        {
            await AbandonAsync(ticket).ConfigureAwait(false);
            throw;
        }
    }

#if NET
    /// <inheritdoc cref="SubmitAsync(Argument, CancellationToken)"/>
    public Task<Ticket> SubmitAsync<T>(ReadOnlyMemory<T> frame, CancellationToken cancellation = default) where T : unmanaged =>
        SubmitAsync(Argument.From(frame), cancellation);

    /// <inheritdoc cref="SubmitAsync(Argument, CancellationToken)"/>
    public Task<Ticket> SubmitAsync<T>(Memory<T> frame, CancellationToken cancellation = default) where T : unmanaged =>
        SubmitAsync(Argument.From(frame), cancellation);

    /// <summary>
    /// Runs a stream of frames with their copies overlapped, and gives each ticket in order, once it is done. A frame's memory is
    /// free again when the next is asked for. A ticket is disposed when the loop moves on. Its stamp is its frame's place in the
    /// stream, so a frame that is dropped shows as a gap.
    /// </summary>
    public IAsyncEnumerable<Ticket> ProcessAsync<T>(IAsyncEnumerable<T[]> frames, CancellationToken cancellation = default) where T : unmanaged =>
        ProcessAsync(frames, frame => [frame], cancellation);

    /// <summary>Runs a stream of frames of any type, with a function that gives each one's inputs.</summary>
    public async IAsyncEnumerable<Ticket> ProcessAsync<TFrame>(
        IAsyncEnumerable<TFrame> frames, Func<TFrame, Argument[]> inputsOf, [EnumeratorCancellation] CancellationToken cancellation = default)
    {
        ArgumentNullException.ThrowIfNull(frames);
        ArgumentNullException.ThrowIfNull(inputsOf);
        // The slots bound it.
        var tickets = Channel.CreateUnbounded<Ticket>();
        using var stop = CancellationTokenSource.CreateLinkedTokenSource(cancellation);
        Task feeding = Task.Run(() => FeedAsync(frames, inputsOf, tickets.Writer, stop.Token), CancellationToken.None);
        try
        {
            await foreach (Ticket ticket in tickets.Reader.ReadAllAsync(cancellation).ConfigureAwait(false))
                using (ticket)
                {
                    await ticket.WaitAsync(Stage.Done, cancellation).ConfigureAwait(false);
                    yield return ticket;
                }
            await feeding.ConfigureAwait(false);
        }
        finally
        {
            await stop.CancelAsync().ConfigureAwait(false);
            await feeding.ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
            while (tickets.Reader.TryRead(out Ticket left)) await AbandonAsync(left).ConfigureAwait(false);
        }
    }

    private async Task FeedAsync<TFrame>(IAsyncEnumerable<TFrame> frames, Func<TFrame, Argument[]> inputsOf, ChannelWriter<Ticket> tickets, CancellationToken stop)
    {
        try
        {
            ulong place = 0;
            await foreach (TFrame frame in frames.WithCancellation(stop).ConfigureAwait(false))
            {
                Ticket ticket = await StartAsync(inputsOf(frame), place++, stop).ConfigureAwait(false);
                if (ticket.IsDropped) continue;
                await SettleAsync(ticket, Stage.Consumed).ConfigureAwait(false);
                tickets.TryWrite(ticket);
            }
        }
        finally
        {
            tickets.Complete();
        }
    }
#endif

    /// <summary>A frame that has failed has finished with its inputs too, and says why at the next wait.</summary>
    private static async Task SettleAsync(Ticket ticket, Stage stage)
    {
        try
        {
            await ticket.WaitAsync(stage).ConfigureAwait(false);
        }
        catch (KeelException) { }
    }

    /// <summary>The caller may have its buffer back once the device has read it. The slot stays taken until the frame is done.</summary>
    private static async Task AbandonAsync(Ticket ticket)
    {
        await SettleAsync(ticket, Stage.Consumed).ConfigureAwait(false);
        _ = SettleAsync(ticket, Stage.Done).ContinueWith(_ => ticket.Dispose(), CancellationToken.None, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default);
    }

    private Task<Ticket> StartAsync(Argument[] inputs, ulong stamp, CancellationToken cancellation)
    {
        Require.NotNull(inputs, nameof(inputs));
        return Slots.TakeAsync(owner => Send(owner, inputs, stamp, waitsForInputs: false), cancellation);
    }
}
