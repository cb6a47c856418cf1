namespace Keel;

/// <summary>The shape of a launch, x first.</summary>
public readonly struct Grid
{
    private const int CountsBlocks = 1;

    internal readonly Native.Grid Value;

    private Grid(Native.Grid value) => Value = value;

    /// <summary>At least this many threads, in blocks that Keel chooses. The kernel must check its bounds.</summary>
    public static Grid Cover(long x, long y = 1, long z = 1) => new(new Native.Grid { X = x, Y = y, Z = z });

    /// <summary>Exactly these blocks, each of these threads.</summary>
    public static Grid Exact(long blocks, long threads) => Exact((blocks, 1, 1), (threads, 1, 1));

    /// <inheritdoc cref="Exact(long, long)"/>
    public static Grid Exact((long X, long Y, long Z) blocks, (long X, long Y, long Z) threads) =>
        new(Cover(blocks.X, blocks.Y, blocks.Z).WithBlock(threads.X, threads.Y, threads.Z).Value with { Unit = CountsBlocks });

    /// <summary>The same grid, in blocks of this many threads.</summary>
    public Grid WithBlock(long x, long y = 1, long z = 1) => new(Value with { BlockX = x, BlockY = y, BlockZ = z });

    /// <summary>The same grid, with this many bytes for each block's <c>extern __shared__</c> array.</summary>
    public Grid WithSharedMemory(long bytes) => new(Value with { SharedBytes = bytes });
}
