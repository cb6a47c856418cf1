namespace Keel;

/// <summary>How a workspace behaves. Sizes are the bytes for one cycle, and 0 leaves one unset.</summary>
public sealed record WorkspaceOptions
{
    /// <summary>Its size before it has learned one.</summary>
    public long InitialSize { get; init; }
    /// <summary>The smallest size that it may learn.</summary>
    public long MinimumSize { get; init; }
    /// <summary>The largest size that it may learn.</summary>
    public long MaximumSize { get; init; }
    /// <summary>The fraction that is added to the initial size and to every learned one.</summary>
    public double Overallocation { get; init; } = 0.3;
    /// <inheritdoc cref="Keel.Learning"/>
    public Learning Learning { get; init; }
    /// <summary>The number of cycles to learn from, for <see cref="Learning.OverCycles"/>.</summary>
    public int LearningCycles { get; init; }
    /// <inheritdoc cref="Keel.Spill"/>
    public Spill Spill { get; init; }
    /// <summary>With N, an array lasts until the Nth cycle after its own opens. With 0, until its own closes.</summary>
    public int RingSlots { get; init; }
    /// <inheritdoc cref="Keel.Placement"/>
    public Placement Placement { get; init; }
    /// <summary>The alignment of its arrays, which is a power of two from 8.</summary>
    public int Alignment { get; init; } = 256;
    /// <inheritdoc cref="WorkspaceDebugging"/>
    public WorkspaceDebugging Debugging { get; init; }

    internal unsafe keel_workspace_options ToNative() => new()
    {
        size = (uint)sizeof(keel_workspace_options),
        alignment = (uint)Require.NotNegative(Alignment, nameof(Alignment)),
        initial_size = (ulong)Require.NotNegative(InitialSize, nameof(InitialSize)),
        minimum_size = (ulong)Require.NotNegative(MinimumSize, nameof(MinimumSize)),
        maximum_size = (ulong)Require.NotNegative(MaximumSize, nameof(MaximumSize)),
        // The library's 0 is the default, and -1 is KEEL_STRICT.
        overallocation = Overallocation == 0 ? -1 : Overallocation,
        learning = (int)Learning,
        learning_cycles = (uint)Require.NotNegative(LearningCycles, nameof(LearningCycles)),
        spill = (int)Spill,
        ring_slots = (uint)Require.NotNegative(RingSlots, nameof(RingSlots)),
        placement = (int)Placement,
        debug = (int)Debugging,
    };
}

/// <summary>A workspace's use of memory, in bytes.</summary>
public readonly record struct WorkspaceStatistics
{
    private readonly keel_workspace_info info;

    internal WorkspaceStatistics(keel_workspace_info info) => this.info = info;

    /// <summary>The bytes that one cycle can take from the arena.</summary>
    public long Capacity => (long)info.capacity;
    /// <summary>The bytes that the open cycle has taken.</summary>
    public long Used => (long)info.offset;
    /// <summary>The most that one cycle has asked for.</summary>
    public long Peak => (long)info.peak;
    /// <summary>How many cycles have closed.</summary>
    public long Cycles => (long)info.cycles;
    /// <summary>All of the workspace's memory now.</summary>
    public long ReservedBytes => (long)info.reserved_bytes;
    /// <summary>How many arrays so far did not fit.</summary>
    public long SpilledCount => (long)info.spilled_count;
    /// <summary>The total size of the arrays that did not fit.</summary>
    public long SpilledBytes => (long)info.spilled_bytes;
    /// <summary>How many arrays so far did not fit a ring's slot.</summary>
    public long HeldCount => (long)info.held_count;
    /// <summary>The total size of the arrays that did not fit a ring's slot.</summary>
    public long HeldBytes => (long)info.held_bytes;
}
