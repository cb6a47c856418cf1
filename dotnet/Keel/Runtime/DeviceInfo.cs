namespace Keel;

/// <summary>A device, and its limits.</summary>
public sealed record DeviceInfo
{
    internal unsafe DeviceInfo(keel_device_info* info)
    {
        (Id, Name, MemoryBytes) = (Text.From(info->id), Text.From(info->name), (long)info->memory_bytes);
        ComputeCapability = new Version((int)info->compute_capability / 10, (int)info->compute_capability % 10);
        DriverVersion = new Version((int)info->driver_version / 1000, (int)info->driver_version % 1000 / 10);
        (Multiprocessors, WarpSize) = ((int)info->multiprocessors, (int)info->warp_size);
        (MaxThreadsPerBlock, MaxSharedBytes) = ((int)info->max_threads_per_block, (int)info->max_shared_bytes);
        MaxBlock = (info->max_block[0], info->max_block[1], info->max_block[2]);
        MaxGrid = (info->max_grid[0], info->max_grid[1], info->max_grid[2]);
        TakesRawPointers = (info->capabilities & KEEL_CAN_TAKE_RAW_POINTERS) != 0;
        LoadsBinaries = (info->capabilities & KEEL_CAN_LOAD_BINARIES) != 0;
        SurvivesFaults = (info->capabilities & KEEL_CAN_SURVIVE_FAULTS) != 0;
    }

    /// <summary>The name that opens it, such as "cuda:0" or "cpu".</summary>
    public string Id { get; }
    /// <summary>The product's name.</summary>
    public string Name { get; }
    /// <summary>Its total memory in bytes.</summary>
    public long MemoryBytes { get; }
    /// <summary>Its compute capability, such as 9.0 for an H100. It is 0.0 on the cpu device.</summary>
    public Version ComputeCapability { get; }
    /// <summary>The newest CUDA that the driver runs; 0.0 on cpu.</summary>
    public Version DriverVersion { get; }
    /// <summary>Its multiprocessors, or on the cpu device its cores.</summary>
    public int Multiprocessors { get; }
    /// <summary>The threads in a warp.</summary>
    public int WarpSize { get; }
    /// <summary>The most threads in a block, in all three dimensions together.</summary>
    public int MaxThreadsPerBlock { get; }
    /// <summary>The limit on one block's shared memory, static and dynamic together.</summary>
    public int MaxSharedBytes { get; }
    /// <summary>The most threads in each dimension of a block.</summary>
    public (long X, long Y, long Z) MaxBlock { get; }
    /// <summary>The most blocks in each dimension of a grid.</summary>
    public (long X, long Y, long Z) MaxGrid { get; }
    /// <summary>Whether it shares pointers, streams and its context with other code.</summary>
    public bool TakesRawPointers { get; }
    /// <summary>Whether it runs PTX, cubin and fatbin.</summary>
    public bool LoadsBinaries { get; }
    /// <summary>Whether it is isolated, so that a kernel's fault loses its arrays but leaves the process working.</summary>
    public bool SurvivesFaults { get; }
}
