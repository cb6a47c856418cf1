using System.Numerics;

namespace Keel.Tests;

internal static class Numerics
{
    public static void ArraysAreOrderedAndRearranged()
    {
        using var gpu = new Gpu();
        DeviceArray<int> table = gpu.Upload(new[,] { { 3, 1, 2 }, { 5, 5, 4 } }), flat = table.Reshape(6);
        Assert.Holds(table.Accumulate<long>(Reduction.Sum, axis: 1), 3, 4, 6, 5, 10, 14);
        Assert.Holds(gpu.Upload(new[] { 2, double.NaN, 3 }).Accumulate<double>(Reduction.Product, options: new() { SkipNaN = true }), 2, 2, 6);
        Assert.Holds(table.Difference(), 2, 4, 2);
        Assert.Holds(table.Sort(1, SortOrder.Descending), 3, 2, 1, 5, 5, 4);
        Assert.Holds(table.TakeAlong(table.SortPositions(1), 1), 1, 2, 3, 4, 5, 5);
        Assert.Holds(table.Quantiles<double>([0, 0.5]), 1, 3.5);
        Assert.Holds(flat.IsMember(gpu.Upload(new[] { 5, 1 })), false, true, false, true, true, false);
        Assert.Holds(flat.IndexIn(gpu.Upload(new[] { 5, 1 })), -1, 1, -1, 0, 0, -1);

        using UniqueValues<int> unique = flat.Unique(new() { WithPositions = true, WithInverse = true });
        Assert.Equal(unique.ToArray(), 1, 2, 3, 4, 5);
        Assert.Holds(unique.Positions!, 1, 2, 0, 5, 3, -1);
        Assert.Holds(flat.Roll([1]).Unique(new() { WithPositions = true, WithInverse = true }, unique).Inverse!, 3, 2, 0, 1, 4, 4);

        Assert.Holds(table.Pad([0, 0, 1, 0], PadMode.Constant, 9), 9, 3, 1, 2, 9, 5, 5, 4);
        Assert.Holds(table.Triangle(TriangleSide.Lower), 3, 0, 0, 5, 5, 0);
        Assert.Holds(table.Diagonal(1).DiagonalMatrix(), 1, 0, 0, 4);
        table.PutAlong(gpu.Upload(new[] { 2, 2 }), gpu.Upload(new[] { 10, 20 }), 1, PutMode.Add);
        Assert.Holds(table, 3, 1, 32, 5, 5, 34);
    }

    public static void SignalsAreFiltered()
    {
        using var gpu = new Gpu();
        DeviceArray<float> signal = gpu.Upload(new[] { 4f, 0, 8 });
        Assert.Holds(signal.Dot<float>(signal), 80);
        Assert.Holds(signal.ConvolveWith(gpu.Upload(new[] { 1f, 2 })), 4, 8, 8, 16);
        Assert.Holds(signal.CorrelateAxis<float>([1, 0, 2], mode: PadMode.Wrap), 8, 20, 8);
        Assert.Holds(signal.GaussianFilter<int>([1]), 3, 4, 5);
        Assert.Holds(signal.Interpolate<float>(gpu.Upload(new[,] { { 1.25f, 3 } }), outside: -1), 2, -1);
        DeviceArray<double> state = gpu.Zeros<double>(1);
        Assert.Holds(signal.LinearFilter<float>([1], [1, -0.5], 0, state), 4, 2, 9);
        Assert.Holds(state, 4.5);
    }

    public static void SignalsAreTransformed()
    {
        using var gpu = new Gpu();
        DeviceArray<float> signal = gpu.Upload(new[,] { { 1f, 2, 3 } });
        var padded = new FftOptions { Axes = [1], Lengths = [4] };
        Assert.Holds(signal.RealFft(padded), new(6, 0), new(-2, -2), new(2, 0));
        Assert.Holds(signal.RealFft(padded).InverseRealFft(new() { Axes = [1] }), 1, 2, 3, 0);
        Assert.Holds(gpu.Upload(new byte[] { 3, 1 }).Fft<Complex>().InverseFft(new() { Scaling = FftScaling.Forward }), 6, 2);
        Assert.Throws<ArgumentException>(() => signal.Fft(new() { Lengths = [4] }), "1 lengths for 2 axes");
    }

    public static void MatricesAreSolvedAndFactored()
    {
        using var gpu = new Gpu();
        DeviceArray<float> a = gpu.Upload(new[,] { { 4f, 2 }, { 2, 5 } }), singular = gpu.Zeros<float>(2, 2);
        float[] Rounded(DeviceArray<float> array) => [.. array.ToArray().Select(value => (float)Math.Round(value, 4))];
        Assert.Holds(a.Matmul(a.Cholesky(TriangleSide.Lower), otherForm: MatrixForm.Transposed), 8, 8, 4, 12);
        Assert.Equal(Rounded(a.Solve(gpu.Upload(new[] { 8f, 12 }))), 1, 2);
        Assert.Holds(a.Determinant(), 16);
        Assert.Holds(a.Lu().Rows, 0, 1);
        var factors = a.Qr();
        Assert.Equal(Rounded(a.Qr(into: factors).Q.Matmul(factors.R)), 4, 2, 2, 5);
        Assert.Equal(Rounded(a.Svd().Values), 6.5616f, 2.4384f);
        Assert.Equal(Rounded(a.HermitianEigen().Values), 2.4384f, 6.5616f);
        Assert.Equal([.. Rounded(a.SingularValues()), .. Rounded(a.HermitianEigenvalues())], 6.5616f, 2.4384f, 2.4384f, 6.5616f);
        Assert.Holds(singular.Eigen().Values, default, default);
        Assert.Holds(singular.Eigenvalues(), default, default);
        Assert.Equal(Rounded(a.Inverse()), 0.3125f, -0.125f, -0.125f, 0.25f);

        Assert.Throws<KeelSingularException>(() => singular.Inverse(), "the matrix is singular");
        DeviceArray<int> status = gpu.Zeros<int>();
        singular.Inverse(status);
        Assert.Holds(status, (int)SolveStatus.Singular);
    }

    public static void ASeedGivesTheSameNumbers()
    {
        using var gpu = new Gpu();
        DeviceArray<float> first = gpu.Empty<float>(4000), second = gpu.Empty<float>(4000);
        first.FillIntegers(gpu.CreateGenerator(1), 1, 6);
        second.FillIntegers(gpu.CreateGenerator(1), 1, 6);
        Assert.Holds(first, second.ToArray());
        Assert.Equal([first.Min(), first.Max()], 1, 6);
        first.FillUniform(gpu.CreateGenerator(2), 10, 12);
        second.FillNormal(gpu.CreateGenerator(3), mean: -5);
        Assert.Equal([Math.Round(first.Mean(), 1), Math.Round(second.Mean())], 11, -5);
    }
}
