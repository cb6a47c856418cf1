namespace Keel;

/// <summary>What is wanted beside a vector's distinct values.</summary>
public readonly record struct UniqueOptions
{
    /// <summary>Whether each value's first position is given.</summary>
    public bool WithPositions { get; init; }
    /// <summary>Whether each element's place among the values is given.</summary>
    public bool WithInverse { get; init; }
    /// <summary>Whether each NaN is a value of its own. Otherwise they are all one.</summary>
    public bool DistinctNaN { get; init; }
}

/// <summary>A vector's distinct values, on the device. All but the count are as long as the vector.</summary>
/// <param name="Count">How many there are. It has no axes.</param>
/// <param name="Values">The values in ascending order, followed by zeros.</param>
/// <param name="Positions">Each value's first position in the vector, and then -1.</param>
/// <param name="Inverse">Each element's place among the values.</param>
public sealed record UniqueValues<T>(DeviceArray<long> Count, DeviceArray<T> Values, DeviceArray<long>? Positions, DeviceArray<long>? Inverse) : IDisposable
    where T : unmanaged
{
    /// <summary>Waits for the device, and gives the distinct values alone.</summary>
    public T[] ToArray()
    {
        using DeviceArray<T> used = Values.Slice(0, 0, Count.ToScalar());
        return used.ToArray();
    }

    /// <summary>Disposes the arrays.</summary>
    public void Dispose()
    {
        Count.Dispose();
        Values.Dispose();
        Positions?.Dispose();
        Inverse?.Dispose();
    }
}

/// <summary>Distinct values.</summary>
public static unsafe class Sets
{
    /// <summary>Finds the distinct values of an array with one axis. It does not wait, so a pipeline can do it.</summary>
    public static UniqueValues<T> Unique<T>(this DeviceArray<T> source, UniqueOptions options = default, UniqueValues<T>? into = null) where T : unmanaged
    {
        var call = Call.On(source);
        var native = new keel_unique_options
        {
            size = (uint)sizeof(keel_unique_options),
            flags = (options.WithPositions ? KEEL_UNIQUE_POSITIONS : 0) | (options.WithInverse ? KEEL_UNIQUE_INVERSE : 0) | (options.DistinctNaN ? KEEL_UNIQUE_DISTINCT_NAN : 0),
        };
        keel_unique_arrays given, found;
        do given = new keel_unique_arrays { count = call.Use(into?.Count), values = call.Use(into?.Values), positions = call.Use(into?.Positions), inverse = call.Use(into?.Inverse) };
        while (call.Again(keel_unique(call.Client, call.Use(source), &native, &given, &found)));

        DeviceArray<TElement>? Result<TElement>(ulong array, DeviceArray<TElement>? destination) where TElement : unmanaged =>
            destination ?? (array == 0 ? null : new DeviceArray<TElement>(source.Gpu, array, hasOwnMemory: true));
        return new(Result(found.count, into?.Count)!, Result(found.values, into?.Values)!, Result(found.positions, into?.Positions), Result(found.inverse, into?.Inverse));
    }
}
