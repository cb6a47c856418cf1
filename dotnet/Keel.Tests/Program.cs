using System.Reflection;

namespace Keel.Tests;

/// <summary>Runs the one test that the argument names. pytest starts a process for each.</summary>
internal static class Program
{
    private static void Main(string[] args) =>
        typeof(Tests).GetMethod(args[0])!.Invoke(null, BindingFlags.DoNotWrapExceptions, null, null, null);
}

internal static class Assert
{
    public static void True(bool holds, string what)
    {
        if (!holds) throw new InvalidOperationException(what);
    }

    public static void Equal<T>(IEnumerable<T> actual, params T[] expected) =>
        True(actual.SequenceEqual(expected), $"[{string.Join(", ", actual)}] is not [{string.Join(", ", expected)}]");

    public static T Throws<T>(Action action, string text = "") where T : Exception
    {
        try
        {
            action();
        }
        catch (T exception)
        {
            True(exception.Message.Contains(text, StringComparison.Ordinal), exception.Message);
            return exception;
        }
        throw new InvalidOperationException($"there was no {typeof(T).Name}");
    }
}
