namespace Keel;

/// <summary>Where a workspace takes its size from.</summary>
public enum Learning
{
    /// <summary>The first cycle that allocates.</summary>
    FirstCycle = KEEL_LEARN_FIRST_CYCLE,
    /// <summary>The first <see cref="WorkspaceOptions.LearningCycles"/>; with 0, only <see cref="Workspace.Initialize"/>.</summary>
    OverCycles = KEEL_LEARN_OVER_CYCLES,
    /// <summary>Only its options.</summary>
    Nothing = KEEL_LEARN_NOTHING,
}

/// <summary>What becomes of an array that does not fit its workspace.</summary>
public enum Spill
{
    /// <summary>It is allocated separately, and freed at the end of its cycle.</summary>
    External = KEEL_SPILL_EXTERNAL,
    /// <summary>It is allocated separately, and the workspace grows when the cycle closes.</summary>
    Reallocate = KEEL_SPILL_REALLOCATE,
    /// <summary>It is an error.</summary>
    Fail = KEEL_SPILL_FAIL,
}

/// <summary>Where a workspace's memory is.</summary>
public enum Placement
{
    /// <summary>On the device.</summary>
    Device = KEEL_PLACE_DEVICE,
    /// <summary>On the device, with pinned memory for host mirrors.</summary>
    Mirrored = KEEL_PLACE_MIRRORED,
    /// <summary>In pinned host memory, which kernels reach over the bus.</summary>
    Host = KEEL_PLACE_HOST,
}

/// <summary>Help in finding a fault.</summary>
public enum WorkspaceDebugging
{
    /// <summary>None.</summary>
    Off = KEEL_DEBUG_OFF,
    /// <summary>Every allocation is logged.</summary>
    Log = KEEL_DEBUG_LOG,
    /// <summary>Every array is allocated separately, so that a memory checker sees each.</summary>
    SpillEverything = KEEL_DEBUG_SPILL_EVERYTHING,
}
