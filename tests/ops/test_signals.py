"""Convolution, filters and interpolation for arrays of any shape, against SciPy."""

import numpy as np
import pytest
from scipy import ndimage, signal
from support.abi import K
from support.client import random_values, refused, shape_of
from support.layouts import assert_same_bits, in_layouts
from support.ops import code, counted, operate

assert_allclose = np.testing.assert_allclose
PAD_MODES = {"constant": "CONSTANT", "nearest": "REPLICATE", "reflect": "DEFAULT", "mirror": "REFLECT_101"}
PAD_MODES |= {"wrap": "WRAP"}


@pytest.mark.parametrize("dtype", ["f4", "c16"])
@pytest.mark.parametrize("extent", ["full", "same", "valid"])
def test_convolution(gpu, dtype, extent):
    for shape, taps in ((1,), (1,)), ((307,), (131,)), ((13, 17), (4, 1)), ((2, 5, 7, 11), (1, 3, 2, 5)):
        values, weights = random_values(dtype, shape), random_values(dtype, taps, 1)
        expected = signal.convolve(values.astype("c16"), weights, extent, "direct")
        for source, theirs in zip(in_layouts(gpu, values), in_layouts(gpu, weights), strict=True):
            for method in K.CONVOLVE_DIRECT, K.CONVOLVE_FFT:
                found = operate(gpu, "convolve", source, theirs, getattr(K, f"CONVOLVE_{extent.upper()}"), method)
                assert (gpu.download(found).dtype, shape_of(found)) == (dtype, expected.shape)
                assert_allclose(gpu.download(found), expected, 0, 2e-5 if dtype == "f4" else 1e-12)


def test_many_weights_go_by_fft_and_a_nan_spoils_only_what_it_meets(gpu):
    values, weights = random_values("f4", (400, 300)), random_values("f4", (61, 70), 1)
    expected, values[100, 100] = signal.fftconvolve(values.astype("f8"), weights), np.nan
    expected[100:161, 100:170] = np.nan
    assert_allclose(
        gpu.download(operate(gpu, "convolve", gpu.upload(values), gpu.upload(weights), 0, 0)), expected, 0, 4e-4
    )
    arrays = gpu.upload(np.nan_to_num(values)), gpu.upload(weights)
    assert_same_bits(*(gpu.download(operate(gpu, "convolve", *arrays, 0, method)) for method in (0, K.CONVOLVE_FFT)))


@pytest.mark.parametrize("shape", [(3, 3), (6, 1), (21, 40)])
def test_an_infinity_in_a_direct_sum_reaches_only_what_it_meets(gpu, shape):
    values, weights = random_values("f8", (19, 33)), 1 + np.abs(random_values("f8", shape, 1))
    values[9, 5] = np.inf
    found = operate(gpu, "convolve", gpu.upload(np.abs(values)), gpu.upload(weights), 0, K.CONVOLVE_DIRECT)
    assert_allclose(gpu.download(found), signal.convolve2d(np.abs(values), weights), 1e-12)


def test_weights_that_are_longer_than_the_source(gpu):
    arrays = gpu.upload(np.array([1, np.inf], "f4")), gpu.upload(np.array([1, 2, 3, 4], "f4"))
    found = [gpu.download(operate(gpu, "convolve", *arrays, extent, K.CONVOLVE_FFT)).tolist() for extent in range(3)]
    assert found == [[1, *[np.inf] * 4], [np.inf] * 2, []]


def correlate(gpu, source, weights, axis, **options):
    return gpu.download(operate(gpu, "correlate_axis", source, *counted(weights), axis, **options))


@pytest.mark.parametrize("mode", list(PAD_MODES))
def test_correlation_along_each_axis(gpu, mode):
    values, options = random_values("f8", (1, 7, 31)), {"mode": getattr(K, f"PAD_{PAD_MODES[mode]}"), "value": 2.5}
    for weights in random_values("f8", (4,)), random_values("f8", (301,)):
        for axis in range(3):
            # Padded first, since SciPy's own reflection goes wrong past several lengths of the axis.
            widths = [(weights.size,) * 2 if other == axis else (0, 0) for other in range(3)]
            name = {"nearest": "edge", "reflect": "symmetric", "mirror": "reflect"}.get(mode, mode)
            padded = np.pad(values, widths, name, **({"constant_values": 2.5} if mode == "constant" else {}))
            expected = ndimage.correlate1d(padded, weights, axis).take(
                weights.size + np.arange(values.shape[axis]), axis
            )
            for source in in_layouts(gpu, values):
                assert_allclose(correlate(gpu, source, weights, axis, **options), expected, 0, 1e-12)


@pytest.mark.parametrize("dtype", ["u1", "f4", "c8"])
@pytest.mark.parametrize("taps", [10, 77])
def test_a_large_array_gets_the_bits_that_its_parts_do(gpu, dtype, taps):
    weights = np.hanning(taps + 2)[1:-1] / (taps / 2 + 1)
    for shape in (263, 257), (2400, 28), (28, 2400), (3600, 19):
        source = gpu.upload(random_values(dtype, shape))
        for axis, part in (1, np.s_[:9, :]), (0, np.s_[:, -9:]):
            for name in PAD_MODES.values():
                options = {"mode": getattr(K, f"PAD_{name}"), "value": 3}
                expected = correlate(gpu, gpu.view(source, *part), weights, axis, **options)
                assert_same_bits(correlate(gpu, source, weights, axis, **options)[part], expected)


def test_an_infinity_reaches_only_as_far_as_many_weights_do(gpu):
    values = np.zeros((300, 300), "f4")
    values[150, 150] = np.inf
    for axis in 0, 1:
        found = correlate(gpu, gpu.upload(values), np.ones(67), axis)
        np.testing.assert_array_equal(found, ndimage.maximum_filter1d(values, 67, axis))


@pytest.mark.parametrize(("sigmas", "truncate"), [((2, 2, 2), 0), ((0, 0.7, 9), 2), ((0, 0, 0), 0)])
def test_a_gaussian_of_a_volume_is_rounded_once(gpu, sigmas, truncate):
    values = random_values("u1", (37, 41, 43))
    expected = ndimage.gaussian_filter(values.astype("f8"), sigmas, truncate=truncate or 4)
    for source in in_layouts(gpu, values):
        for dtype, tolerance in (0, 0.5001), ("f8", 1e-11):
            found = gpu.download(operate(gpu, "gaussian_filter", source, *counted(sigmas), truncate, dtype=dtype))
            assert found.dtype == (dtype or "u1")
            assert_allclose(found, expected, 0, tolerance)


def linear_filter(gpu, source, numerator, denominator, axis, state=0, dtype=0):
    lists = *counted(numerator), *counted(denominator)
    return gpu.download(operate(gpu, "linear_filter", source, *lists, axis, state, code(dtype)))


@pytest.mark.parametrize(("dtype", "result"), [("i2", "f4"), ("c16", "c16")])
@pytest.mark.parametrize(
    "lists",
    [signal.butter(3, [0.02, 0.4], "band"), (signal.firwin(101, 0.2), [2]), ([1.0], [4.0, -1])],
    ids=["band", "FIR", "pole"],
)
def test_filters_along_each_axis(gpu, dtype, result, lists):
    values = random_values(dtype, (37, 211))
    for source in in_layouts(gpu, values):
        for axis in 0, 1:
            found, expected = linear_filter(gpu, source, *lists, axis), signal.lfilter(*lists, values, axis)
            assert found.dtype == result
            assert_allclose(found, expected, 0, np.abs(expected).max() * (1e-6 if result == "f4" else 1e-10))


@pytest.mark.parametrize("lists", [signal.butter(4, 0.2), ([1, 2, 3, 4, 5], [1])], ids=["IIR", "FIR"])
def test_a_state_carries_a_filter_from_one_block_to_the_next(gpu, lists):
    values, start = random_values("f8", (101, 3)), random_values("f8", (4, 3), 1)
    expected, end = signal.lfilter(*lists, values, 0, start)
    state = gpu.upload(start)
    blocks = [linear_filter(gpu, gpu.upload(block), *lists, 0, state) for block in np.split(values, [2, 2, 51])]
    assert_allclose(np.vstack(blocks), expected, 0, 1e-12)
    assert_allclose(gpu.download(state), end, 0, 1e-12)


def test_a_filter_with_no_feedback_recovers_from_nan(gpu):
    source = gpu.upload(np.array([1, np.nan, 1, 1, 1], "f8"))
    for state in 0, gpu.zeros("f8", (1,)):
        assert_allclose(linear_filter(gpu, source, [1, 1], [1], 0, state), [1, np.nan, np.nan, 2, 2])


def interpolate(gpu, source, points, method, **options):
    interpolation = getattr(K, f"INTERPOLATE_{method}")
    return gpu.download(operate(gpu, "interpolate", source, gpu.upload(points), interpolation=interpolation, **options))


def points_within(shape):
    """With both corners among them."""
    shares = np.random.default_rng(0).random((len(shape), 9, 23))
    shares[:, 0, :2] = 0, 1
    return shares * (np.array(shape) - 1)[:, None, None]


@pytest.mark.parametrize("shape", [(1,), (11,), (2, 7), (5, 3, 7)])
@pytest.mark.parametrize(("method", "order"), [("NEAREST", 0), ("LINEAR", 1)])
def test_interpolation_of_each_channel(gpu, shape, method, order):
    values, points = random_values("f4", (*shape, 2)), points_within(shape)
    channels = [ndimage.map_coordinates(values[..., at], points, order=order, mode="nearest") for at in range(2)]
    for source in in_layouts(gpu, values):
        assert_allclose(interpolate(gpu, source, points, method), np.stack(channels, -1), 0, 1e-6)


@pytest.mark.parametrize("shape", [(3,), (4, 7), (5, 3, 7)])
def test_cubic_interpolation_is_exact_for_parabolas_up_to_the_ends(gpu, shape):
    def parabolas(coordinates):
        return np.prod([(at - axis) ** 2 + 1j for axis, at in enumerate(coordinates)], 0)

    points = points_within(shape)
    assert_allclose(
        interpolate(gpu, gpu.upload(parabolas(np.indices(shape))), points, "CUBIC"), parabolas(points), 1e-11
    )


def test_points_outside_and_neighbours_with_no_weight(gpu):
    source = gpu.upload(np.array([0, 0, 16, 0, 0, np.nan], "f4"))
    points = np.array([[1.5, 2.5, 4, -1e-9, 5.001, np.nan, np.inf, 1e30]], "f4")
    assert interpolate(gpu, source, points, "CUBIC", outside=-1).tolist() == [9, 9, 0, *[-1] * 5]
    assert interpolate(gpu, gpu.zeros("f4", (0,)), points[:, 2:3] * 0, "CUBIC", outside=-1).tolist() == [-1]


def test_bad_arguments_are_named(gpu):
    table, line, one = gpu.zeros("f4", (2, 3)), gpu.zeros("f4", (4,)), counted([1])
    for status, pattern, name, arguments in [
        ("unsupported", "convert it to f32", "convolve", [*[gpu.zeros("u1", (3,))] * 2, 0, 0]),
        ("invalid_argument", "one type and as many axes", "convolve", [table, line, 0, 0]),
        ("unsupported", "at most 3 of its axes", "convolve", [*[gpu.zeros("f4", (2,) * 4)] * 2, 0, 0]),
        ("invalid_argument", r"weights\[0\] is inf", "correlate_axis", [line, *counted([np.inf]), 0]),
        ("invalid_argument", "a number for each axis", "gaussian_filter", [table, *one, 0]),
        ("invalid_argument", r"sigmas\[0\] is NaN", "gaussian_filter", [line, *counted([np.nan]), 0]),
        ("invalid_argument", "at most 16383 weights", "gaussian_filter", [line, *counted([1e9]), 0]),
        ("invalid_argument", "truncate is -1", "gaussian_filter", [line, *one, -1]),
        ("invalid_argument", r"denominator\[0\] is 0", "linear_filter", [line, *one, *counted([0, 1]), 0, 0, 0]),
        ("unsupported", "the limit is 64", "linear_filter", [line, *counted([1] * 66), *counted([1, 1]), 0, 0, 0]),
        (
            "invalid_argument",
            r"state is f32\[4\].*f64\[1\]",
            "linear_filter",
            [line, *one, *counted([1, 1]), 0, line, 0],
        ),
        ("invalid_argument", "a length of 1 to 2", "interpolate", [table, line]),
    ]:
        with refused(status, pattern):
            operate(gpu, name, *arguments)
