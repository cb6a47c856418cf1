namespace Keel.Interop;

/// <summary>Checks of arguments that both targets have.</summary>
internal static class Require
{
    public static T NotNull<T>(T? value, string name) where T : class => value ?? throw new ArgumentNullException(name);

    public static double[,] Matrix(double[,] matrix, int rows, int columns, string name) =>
        NotNull(matrix, name).GetLength(0) == rows && matrix.GetLength(1) == columns
            ? matrix
            : throw new ArgumentException($"The matrix is {matrix.GetLength(0)} x {matrix.GetLength(1)}, but must be {rows} x {columns}.", name);

    public static long NotNegative(long value, string name) =>
        value >= 0 ? value : throw new ArgumentOutOfRangeException(name, value, "It cannot be negative.");

    /// <summary>Whole milliseconds, rounded up; -1 for <see cref="Timeout.InfiniteTimeSpan"/>.</summary>
    public static int Milliseconds(TimeSpan time, string name) =>
        time == Timeout.InfiniteTimeSpan ? -1 : (int)Math.Min(Math.Ceiling(NotNegative(time.Ticks, name) / (double)TimeSpan.TicksPerMillisecond), int.MaxValue);
}
