using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Keel.Interop;

/// <summary>The arguments of a launch or a submit, in the caller's stack, with all that they point to held still.</summary>
internal unsafe ref struct ArgumentList(keel_arg* lowered, ArgumentList.Hold* holds)
{
    /// <summary>The stack must have room for the list, and no kernel has more.</summary>
    public const int MaxCount = 1024;

    /// <summary>The usual frame is a pinned buffer, and a field holds that for less than a GCHandle costs.</summary>
    private KeelHandle? frameOwner;

    public struct Hold
    {
        public GCHandle Source;
        public keel_host_array Host;
    }

    public readonly keel_arg* Items => lowered;

    public int Count { get; private set; }

    public static int CheckedCount(int count) =>
        count <= MaxCount ? count : throw new ArgumentException($"There are {count} arguments; the limit is {MaxCount}.");

    /// <summary>Passes over an argument that was not given. A flat buffer takes the shape of the next of the <paramref name="inputs"/>.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Add(in Argument argument, RecordedInput[]? inputs = null)
    {
        if (argument.IsGiven) AddGiven(argument, inputs);
    }

    private void AddGiven(in Argument argument, RecordedInput[]? inputs)
    {
        RecordedInput? input = Count < inputs?.Length ? inputs[Count] : null;
        holds[Count].Source = default;
        int index = Count++;
        if (index == 0 && input is not null && argument.Source is KeelHandle owner)
        {
            frameOwner = owner.Hold();
            lowered[0] = argument.LowerInPlace(&holds[0].Host, input);
        }
        else lowered[index] = argument.Lower(&holds[index], input);
    }

    /// <summary>Null unless the argument is a pinned buffer.</summary>
    public readonly KeelHandle? OwnerOf(int index) =>
        holds[index].Source.IsAllocated ? holds[index].Source.Target as KeelHandle : index == 0 ? frameOwner : null;

    public readonly void Dispose()
    {
        frameOwner?.DangerousRelease();
        for (int index = 0; index < Count; index++)
        {
            if (!holds[index].Source.IsAllocated) continue;
            object? source = holds[index].Source.Target;
            (source as KeelHandle)?.DangerousRelease();
#if NET
            if (source is System.Buffers.MemoryHandle pinned) pinned.Dispose();
#endif
            holds[index].Source.Free();
        }
    }
}
