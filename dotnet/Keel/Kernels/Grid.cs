namespace Keel;

/// <summary>The shape of a launch, x first.</summary>
public readonly unsafe struct Grid
{
    internal readonly keel_grid Value;

    private Grid(keel_grid value) => Value = value;

    /// <summary>A grid of at least this many threads, in blocks that Keel chooses. The kernel must check its bounds.</summary>
    public static Grid Cover(long x, long y = 1, long z = 1)
    {
        var grid = new keel_grid { unit = KEEL_GRID_THREADS };
        (grid.size[0], grid.size[1], grid.size[2]) = (x, y, z);
        return new(grid);
    }

    /// <summary>A grid of exactly these blocks, each of these threads.</summary>
    public static Grid Exact(long blocks, long threads) => Exact((blocks, 1, 1), (threads, 1, 1));

    /// <inheritdoc cref="Exact(long, long)"/>
    public static Grid Exact((long X, long Y, long Z) blocks, (long X, long Y, long Z) threads) =>
        new(Cover(blocks.X, blocks.Y, blocks.Z).WithBlock(threads.X, threads.Y, threads.Z).Value with { unit = KEEL_GRID_BLOCKS });

    /// <summary>The same grid, in blocks of this many threads.</summary>
    public Grid WithBlock(long x, long y = 1, long z = 1)
    {
        keel_grid grid = Value;
        (grid.block[0], grid.block[1], grid.block[2]) = (x, y, z);
        return new(grid);
    }

    /// <summary>The same grid, with this many bytes for each block's <c>extern __shared__</c> array.</summary>
    public Grid WithSharedMemory(long bytes) => new(Value with { shared_bytes = bytes });
}
