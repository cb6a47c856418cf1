namespace Keel.Tests;

internal static class Images
{
    /// <summary>Saves each operation's result, which pytest compares with the same call through C.</summary>
    public static void SaveEveryOperation()
    {
        using var gpu = new Gpu();
        using Scope scope = gpu.GetWorkspace().Open();
        DeviceArray<byte> rgb = gpu.Load<byte>(Path.Combine(Program.Arguments[0], "in.png"));
        DeviceArray<byte> gray = rgb.ConvertColor(ColorFormat.Bgr, ColorFormat.Gray), mask = gray.ThresholdOtsu();
        var options = new FilterOptions { Border = Border.Constant(9), Scale = 0.5, Offset = 3, Correlate = true };
        var warping = new WarpOptions { Interpolation = Interpolation.Nearest, Border = BorderMode.Reflect, IsInverse = true };
        bool[,] corner = { { true, true, true }, { true, false, false } };
        DeviceArray<float> x = gray.Map<float>("x / 8.f"), y = gray.Map<float>("x / 16.f");
        using Components found = mask.FindComponents(new() { Connectivity = 4, Order = Order.ColumnMajor, MaxBlobs = 50 });
        var results = new Dictionary<string, DeviceArray>
        {
            ["gray"] = gray,
            ["mask"] = mask,
            ["gaussian"] = gray.Gaussian(3, 5, 1, 2),
            ["box"] = gray.Box<float>(2, 3, options),
            ["sobel"] = gray.Sobel<short>(0, 1, 5),
            ["convolve"] = gray.Convolve(new double[,] { { 1, 0, -1 }, { 2, 0, 0 } }, options),
            ["separable"] = gray.Convolve<float>([1, 2, 3], [1, -1]),
            ["median"] = gray.Median(3, BorderMode.Reflect101),
            ["morphology"] = gray.Erode(3, 1).Dilate(corner).Open(corner).Close(1, 3, Border.Constant(200)),
            ["unpack"] = gray.Unpack(Packing.Mono12Packed, 20, gray.Height),
            ["demosaic"] = gray.Demosaic(BayerPattern.Grbg, DemosaicMethod.Malvar, ColorFormat.Bgra),
            ["flat_field"] = gray.FlatField<float>(y, x, gain: 3),
            ["color_matrix"] = rgb.ColorMatrix(new double[,] { { 0.5, 0.25, 0, 7 } }),
            ["lookup"] = gray.Lookup(gpu.Upload(Samples.Range(256).Select(level => level / 2f).ToArray())),
            ["geometry"] = gray.Resize(20, 30, Interpolation.Area).Flip(horizontally: true, vertically: false).Rotate90(-1),
            ["affine"] = gray.WarpAffine(new double[,] { { 1, 0.2, 3 }, { 0, 1, -2 } }, 25, 15, warping),
            ["perspective"] = gray.WarpPerspective(new double[,] { { 1, 0.2, 3 }, { 0, 1, -2 }, { 0.01, 0, 1 } }),
            ["remap"] = gray.Remap(x, y),
            ["letterbox"] = rgb.Letterbox<float>(32, 48, new() { Fit = Fit.TopLeft, SwapRedAndBlue = true, Mean = [0.1, 0.2, 0.3], Deviation = [2], Padding = [114] }),
            ["threshold"] = gray.Threshold<ushort>(gray.OtsuLevel(), new() { Mode = ThresholdMode.BinaryInverse, Maximum = 500 }),
            ["adaptive"] = gray.ThresholdAdaptive(5, 2, AdaptiveMethod.Gaussian),
            ["histogram"] = gray.Histogram(8, 16, 144),
            ["labels"] = found.Labels!,
            ["table"] = found.Table!,
        };
        foreach (KeyValuePair<string, DeviceArray> result in results) result.Value.Save(Path.Combine(Program.Arguments[0], result.Key + ".npy"));
    }

    public static void BlobsAreRecords()
    {
        using var gpu = new Gpu();
        DeviceArray<byte> mask = gpu.Zeros<byte>(200, 200);
        mask.Region(10, 20, 4, 2).Fill(1);
        mask.Region(14, 22, 1, 1).Fill(1);
        Assert.Equal(mask.FindBlobs(connectivity: 4), new Blob(8, 10, 20, 4, 2, 11.5, 20.5), new Blob(1, 14, 22, 1, 1, 14, 22));
        Assert.Is(mask.FindBlobs().Single().Area, 9);

        // More than the table has rows by default.
        mask.Fill(0);
        Assert.Equal(mask.FindBlobs());
        mask.Slice(0, 0, 100, 2).Slice(1, 0, 100, 2).Fill(1);
        Assert.Is(mask.FindBlobs().Length, 10_000);
        using Components reused = mask.FindComponents(new() { MaxBlobs = 3 });
        Assert.True(mask.FindComponents(into: reused) == reused && reused.ToBlobs().Length == 3, "it wrote into the same arrays");

        Assert.True(mask.Threshold(0, into: mask) == mask && mask.Max() == 255, "it works in place");
        Assert.Is(Geometry.LetterboxPlacement(200, 100, 50, 50), (0, 12, 50, 25));
        Assert.Throws<ArgumentException>(() => mask.WarpAffine(new double[3, 3]), "must be 2 x 3");
        Assert.Throws<ArgumentException>(() => mask.Letterbox<float>(8, 8, new() { Mean = [1, 2] }), "Mean has 2");
        Assert.Throws<KeelInvalidArgumentException>(() => mask.Median(3, into: mask), "overlaps");
        Assert.Throws<KeelInvalidArgumentException>(() => mask.Median(3, into: mask), "Median: into");
        Assert.Throws<KeelInvalidArgumentException>(() => mask.Gaussian(3, 3, -1), "Gaussian: sigmaX is -1");
    }
}
