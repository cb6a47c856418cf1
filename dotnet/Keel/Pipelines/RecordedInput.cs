namespace Keel;

/// <summary>The layout that a flat buffer has when it is submitted for this input.</summary>
internal sealed unsafe class RecordedInput
{
    private readonly long[] shape;
    private readonly Order order;
    private readonly long count;
    private readonly keel_host_array usual;

    public RecordedInput(int type, long[] shape, Order order)
    {
        (this.shape, this.order, count) = (shape, order, (long)Layout.CountOf(shape));
        usual = Layout.Dense(null, type, count, shape, order);
    }

    public keel_host_array Describe(void* start, int type, long givenCount) =>
        type == usual.dtype && givenCount == count ? usual with { data = start } : Layout.Dense(start, type, givenCount, shape, order);
}
