"""The ways that only large arrays take, against NumPy and scikit-image."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from skimage.filters import threshold_otsu
from support.client import random_values
from support.images import noise
from support.ops import evaluate, image, operate, reduce


@pytest.mark.parametrize(
    ("dtype", "shape", "axes"),
    [
        ("f4", (300, 517), (1, 0)),
        ("u1", (517, 300), (1, 0)),
        ("u1", (512, 640), (1, 0)),
        ("u1", (3, 132, 268), (0, 2, 1)),
        ("u2", (256, 320), (1, 0)),
        ("i2", (70, 5, 198), (2, 1, 0)),
        ("c16", (260, 259), (1, 0)),
        ("u1", (200, 301, 3), (1, 0, 2)),
        ("u2", (200, 301, 3), (2, 0, 1)),
        ("f4", (4, 130, 131), (1, 2, 0)),
        ("f8", (9, 70, 11, 13), (3, 0, 2, 1)),
        ("f4", (7, 10_001), (1, 0)),
        ("f4", (5000, 4, 4), (0, 2, 1)),
        ("f4", (300, 13, 21), (0, 2, 1)),
    ],
)
def test_a_copy_into_another_order(gpu, dtype, shape, axes):
    values = random_values(dtype, shape)
    source, expected = gpu.permute(gpu.upload(values), axes), values.transpose(axes)
    assert_array_equal(gpu.download(gpu.copy(source, gpu.empty(dtype, expected.shape))), expected)
    frame = gpu.zeros(dtype, [length + 2 for length in expected.shape])
    gpu.copy(gpu.view(source, np.s_[::-1]), gpu.view(frame, *[np.s_[1:-1]] * len(shape)))
    assert_array_equal(gpu.download(frame), np.pad(expected[::-1], 1))


@pytest.mark.parametrize(("dtype", "overlapping_tile"), [("u1", 124), ("u2", 126)])
def test_narrow_transposes_of_any_alignment(gpu, dtype, overlapping_tile):
    values = random_values(dtype, (265, 391))
    source = gpu.upload(values)
    for extra in range(-3, 7):
        width, height, start = 2 * overlapping_tile + extra, 381 + extra, extra % 4
        frame, expected = gpu.zeros(dtype, (391, 267)), np.zeros((391, 267), dtype)
        taken, placed = np.s_[1 : 1 + width, start : start + height], np.s_[2 : 2 + height, start : start + width]
        gpu.copy(gpu.permute(gpu.view(source, *taken), (1, 0)), gpu.view(frame, *placed))
        expected[placed] = values[taken].T
        assert_array_equal(gpu.download(frame), expected)


def test_an_expression_over_arrays_of_both_orders(gpu):
    a, b, row = noise("f4", (333, 333)), noise("u1", (333, 333)), noise("u2", (333,))
    here = gpu.upload(a)
    operands = {"a": here, "t": gpu.permute(here, [1, 0]), "b": gpu.upload(b.T), "row": gpu.upload(row), "k": 2}
    assert_allclose(gpu.download(evaluate(gpu, "a + t * k - b + row", "f4", **operands)), a + a.T * 2 - b.T + row, 1e-4)
    evaluate(gpu, "a + b", 0, here, a=here, b=operands["b"])
    assert_array_equal(gpu.download(here), a + b.T)


@pytest.mark.parametrize(("dtype", "length"), [("f4", 4), ("f4", 7), ("u1", 3), ("u1", 16), ("i2", 9), ("f8", 2)])
@pytest.mark.parametrize("axis", [0, 1])
def test_reductions_along_a_short_axis(gpu, dtype, length, axis):
    values = random_values(dtype, (length, 20_011) if axis == 0 else (20_011, length))
    source, few = gpu.upload(values), np.s_[:, :100] if axis == 0 else np.s_[:100, :]
    sums = gpu.download(reduce(gpu, source, "sum", (axis,)))
    assert_allclose(sums, values.sum(axis, "f8"), 1e-6)
    assert_array_equal(gpu.download(reduce(gpu, gpu.view(source, *few), "sum", (axis,))), sums[:100])
    deviations = [gpu.download(reduce(gpu, part, "deviation", (axis,))) for part in (source, gpu.view(source, *few))]
    assert_array_equal(deviations[0][:100], deviations[1])
    assert_array_equal(gpu.download(reduce(gpu, source, "max_position", (axis,))), values.argmax(axis))


@pytest.mark.large
@pytest.mark.parametrize(("name", "oracle"), [("sum", np.sum), ("deviation", np.std)])
def test_very_many_results_along_a_longer_axis_have_the_bits_that_few_have(gpu, name, oracle):
    values = np.random.default_rng(1).random((43, (1 << 19) + 5))
    source = gpu.upload(values)
    found = gpu.download(reduce(gpu, source, name, (0,)))
    assert_allclose(found, oracle(values, 0), 1e-12)
    assert_array_equal(gpu.download(reduce(gpu, gpu.view(source, *np.s_[:, :40_000]), name, (0,))), found[:40_000])


@pytest.mark.parametrize(("dtype", "share"), [("?", 0.5), ("f4", 0.001), ("i2", 1), ("c16", 0.3), ("u1", 0)])
def test_find(gpu, dtype, share):
    values = (noise("f4", (200_003,)) < share).astype(dtype)
    for part in np.s_[:], np.s_[3:], np.s_[::-2]:
        source, expected = gpu.view(gpu.upload(values), part), np.flatnonzero(values[part])
        for limit in len(expected) // 2, len(expected) + 1000:
            found = gpu.download(operate(gpu, "find", source, limit))
            assert_array_equal(found, np.concatenate([expected, np.full(1000, -1)])[:limit])


@pytest.mark.parametrize(("channels", "bits"), [(1, 16), (1, 12), (1, 0), (3, 16)])
def test_the_histogram_and_otsus_level_of_deep_pixels(gpu, channels, bits):
    values = noise("u2", (515, 521), channels) >> (16 - bits) if bits else np.full((515, 521), 40_000, "u2")
    source, planes = gpu.upload(values), values.reshape(-1, channels).T
    counts = np.array([np.bincount(plane, minlength=65536) for plane in planes])
    assert_array_equal(gpu.download(image(gpu, "histogram", source)), counts.squeeze())
    if bits:
        levels = [threshold_otsu(hist=each.astype("f8")) for each in counts]
        assert_allclose(gpu.download(image(gpu, "otsu_level", source)), np.squeeze(levels), atol=2**bits / 2000)


@pytest.mark.parametrize(
    ("dtype", "bins", "low", "high"), [("f4", 50_000, 0.25, 0.75), ("i2", 30_000, -20_000, 25_000)]
)
def test_a_histogram_with_many_bins(gpu, dtype, bins, low, high):
    values = noise(dtype, (515, 521))
    places = (values.astype("f8") - low) * bins // (high - low)
    expected = np.bincount(places[(places >= 0) & (places < bins)].astype(int), minlength=bins)
    assert_array_equal(
        gpu.download(image(gpu, "histogram", gpu.upload(values), bins=bins, low=low, high=high)), expected
    )
