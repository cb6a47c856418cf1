namespace Keel;

/// <summary>A pipeline's counts so far, and the rate and latencies of its last 1024 frames.</summary>
public sealed record PipelineStatistics
{
    internal PipelineStatistics(keel_pipeline_info info, Slots slots)
    {
        (DeviceBytes, TemporaryBytes) = ((long)info.device_bytes, (long)info.temporary_bytes);
        (Submitted, Completed, Failed) = ((long)info.submitted, (long)info.completed, (long)info.failed);
        (Dropped, TimedOut, FramesPerSecond) = ((long)info.dropped + slots.Dropped, (long)info.timed_out + slots.TimedOut, info.frames_per_second);
        (Latency50, Latency90, Latency99, LatencyMax) = (Time(info.latency_p50_ms), Time(info.latency_p90_ms), Time(info.latency_p99_ms), Time(info.latency_max_ms));
        (Upload, Compute, Download) = (Time(info.upload_ms), Time(info.compute_ms), Time(info.download_ms));
    }

    /// <summary>The bytes of device memory that the pipeline has.</summary>
    public long DeviceBytes { get; }
    /// <summary>The bytes of that memory which hold temporaries.</summary>
    public long TemporaryBytes { get; }
    /// <summary>The number of frames that got a ticket.</summary>
    public long Submitted { get; }
    /// <summary>The number of frames that are done.</summary>
    public long Completed { get; }
    /// <summary>The number of frames that have failed.</summary>
    public long Failed { get; }
    /// <summary>The number of frames that found every slot busy, under <see cref="WhenBusy.Drop"/>.</summary>
    public long Dropped { get; }
    /// <summary>The number of frames that found no slot in time, under <see cref="WhenBusy.TimeOut"/>.</summary>
    public long TimedOut { get; }
    /// <summary>The frame rate, which is 0 until a frame is done.</summary>
    public double FramesPerSecond { get; }
    /// <summary>The median time from getting a slot until the frame is seen to be done.</summary>
    public TimeSpan Latency50 { get; }
    /// <summary>The 90th percentile of the latency.</summary>
    public TimeSpan Latency90 { get; }
    /// <summary>The 99th percentile of the latency.</summary>
    public TimeSpan Latency99 { get; }
    /// <summary>The longest latency.</summary>
    public TimeSpan LatencyMax { get; }
    /// <summary>A frame's median time in upload. The three stages overlap, so the longest bounds the rate.</summary>
    public TimeSpan Upload { get; }
    /// <summary>A frame's median time in compute.</summary>
    public TimeSpan Compute { get; }
    /// <summary>A frame's median time in download.</summary>
    public TimeSpan Download { get; }

    // .NET Framework's FromMilliseconds rounds to whole ones.
    private static TimeSpan Time(double milliseconds) => TimeSpan.FromTicks((long)(milliseconds * TimeSpan.TicksPerMillisecond));
}
