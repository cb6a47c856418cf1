"""Sorts, quantiles and sets, against NumPy."""

import warnings

import numpy as np
import pytest
from support.abi import K, counter
from support.client import random_values, refused
from support.layouts import assert_same_bits, in_layouts, with_special_values
from support.ops import counted, operate, reduce

assert_equal, assert_allclose = np.testing.assert_array_equal, np.testing.assert_allclose


def check_sort(gpu, source, values, axis):
    rising = np.argsort(values, axis, "stable")
    falling = values.shape[axis] - 1 - np.flip(np.argsort(np.flip(values, axis), axis, "stable"), axis)
    for order, positions in (K.SORT_ASCENDING, rising), (K.SORT_DESCENDING, falling):
        assert_equal(gpu.download(operate(gpu, "sort_positions", source, axis, order=order)), positions)
        found = gpu.download(operate(gpu, "sort", source, axis, order=order))
        assert_same_bits(found, np.take_along_axis(values, positions, axis))


@pytest.mark.parametrize("dtype", ["?", "i1", "f2", "u4", "f4", "i8", "f8"])
def test_a_sort_is_stable_for_each_type(gpu, dtype):
    for shape in (37, 61), (2, 4999):
        values = with_special_values(random_values(dtype, shape))
        values[:, ::3] = values[:, :1]
        check_sort(gpu, gpu.upload(values), values, 1)


@pytest.mark.parametrize("length", [0, 1, 2, 8, 9, 256, 257, 1021, 2048, 2049, 4096, 12_289])
def test_sorts_of_each_length(gpu, length):
    values = random_values("u2", (3, length)) | 0xFF0F
    check_sort(gpu, gpu.upload(values), values, 1)


def test_sorts_along_each_axis_in_each_layout(gpu):
    values = random_values("f4", (5, 7, 11))
    for source in in_layouts(gpu, values):
        for axis in range(3):
            check_sort(gpu, source, values, axis)


@pytest.mark.large
def test_parts_of_several_tiles(gpu):
    values = random_values("u1", (2048, 4100))
    assert_equal(gpu.download(operate(gpu, "sort", gpu.upload(values), 1)), np.sort(values, 1, "stable"))


@pytest.mark.parametrize("dtype", ["u1", "i2", "f2", "f4", "i8", "f8"])
def test_medians(gpu, dtype):
    for shape in (3, 1), (3, 100), (2, 2049), (2, 20_000):
        values = random_values(dtype, shape)
        found = gpu.download(reduce(gpu, gpu.upload(values), "median", (1,)))
        assert found.dtype == ("f4" if dtype in ("f2", "f4") else "f8")
        assert_allclose(found, np.median(values.astype("f8"), 1).astype(found.dtype), 1e-12)


@pytest.mark.parametrize("method", ["linear", "hazen", "lower", "higher"])
@pytest.mark.parametrize("probabilities", [[0, 0.3, 0.999, 1], np.linspace(0, 1, 131)], ids=["selected", "sorted"])
def test_quantiles(gpu, method, probabilities):
    values = random_values("f4", (3, 9001))
    values[1, ::7], values[2] = np.nan, np.nan
    arguments = gpu.upload(values), *counted(probabilities), getattr(K, f"QUANTILE_{method.upper()}")
    for flags, oracle in (0, np.quantile), (K.SKIP_NAN, np.nanquantile):
        with warnings.catch_warnings(action="ignore"):
            expected = oracle(values.astype("f8"), probabilities, 1, method=method)
        assert_allclose(gpu.download(operate(gpu, "quantiles", *arguments, axes=2, flags=flags)), expected, 1e-7)


def test_quantiles_over_any_axes_in_each_layout(gpu):
    values = random_values("f4", (4, 5, 6))
    for source in in_layouts(gpu, values):
        for axes in (0,), (1,), (0, 2), (0, 1, 2):
            assert_allclose(gpu.download(reduce(gpu, source, "median", axes)), np.median(values, axes), 1e-6)
            options = {"axes": sum(1 << axis for axis in axes), "flags": K.KEEP_AXES}
            found = gpu.download(operate(gpu, "quantiles", source, *counted([0.1, 0.8]), 0, **options))
            assert_allclose(found, np.quantile(values.astype("f8"), [0.1, 0.8], axes, keepdims=True), 1e-6)


@pytest.mark.parametrize("repeats", [1, 3000])
def test_medians_of_extreme_values(gpu, repeats):
    pairs = np.array([[1, np.inf], [np.inf, np.inf], [-np.inf, np.inf], [-1.7e308, 1.7e308], [1.6e308, 1.6e308]])
    found = reduce(gpu, gpu.upload(np.tile(pairs, repeats)), "median", (1,))
    assert_equal(gpu.download(found), [np.inf, np.inf, np.nan, 0, 1.6e308])
    assert np.isnan(gpu.download(reduce(gpu, gpu.zeros("f8", (0,)), "median")))


@pytest.mark.parametrize("dtype", ["i1", "f4"])
@pytest.mark.parametrize("length", [0, 1, 5003])
def test_unique(gpu, dtype, length):
    values = with_special_values(random_values(dtype, (length,)).round(1))
    for flags in 0, K.UNIQUE_DISTINCT_NAN:
        found = operate(gpu, "unique", gpu.upload(values), flags=flags | K.UNIQUE_POSITIONS | K.UNIQUE_INVERSE)
        distinct, positions, inverse = np.unique(values, True, True, equal_nan=not flags)
        rest = (0, length - distinct.size)
        assert gpu.download(found["count"]) == distinct.size
        assert_equal(gpu.download(found["values"]), np.pad(distinct, rest), strict=True)
        assert_equal(gpu.download(found["positions"]), np.pad(positions, rest, constant_values=-1))
        assert_equal(gpu.download(found["inverse"]), inverse)


def test_unique_writes_destinations_and_gives_only_what_is_asked_for(gpu):
    source, spread = gpu.upload(np.array([3, 1, 3], "i1")), gpu.zeros("i1", (6,))
    found = operate(gpu, "unique", source, into={"values": gpu.view(spread, np.s_[::2])})
    assert (gpu.download(spread).tolist(), found["positions"], found["inverse"]) == ([1, 0, 3, 0, 0, 0], 0, 0)
    places, handles = gpu.zeros("i8", (3,)), counter("handles")
    for pattern, into in ("flags does not ask", {"inverse": places}), ("values overlaps source", {"values": source}):
        with refused("invalid_argument", pattern):
            operate(gpu, "unique", source, into=into)
    assert counter("handles") == handles


@pytest.mark.parametrize("dtype", ["i1", "f4"])
def test_membership(gpu, dtype):
    values = with_special_values(random_values(dtype, (30, 41)).round(1))
    for members in values[0, :0], values[0, :1], values[:3].ravel():
        arguments = gpu.upload(values.T), gpu.upload(members)
        assert_equal(gpu.download(operate(gpu, "is_member", *arguments)), np.isin(values.T, members), strict=True)
        firsts = [[next(iter(np.flatnonzero(members == value)), -1) for value in row] for row in values.T]
        assert_equal(gpu.download(operate(gpu, "index_in", *arguments)), firsts)


def test_bad_arguments_are_named(gpu):
    floats, pairs = gpu.zeros("f4", (2, 3)), gpu.zeros("c8", (3,))
    for status, pattern, name, arguments in [
        ("unsupported", "complex values have no order", "sort", [pairs, 0]),
        ("invalid_argument", "axis is 2", "sort_positions", [floats, 2]),
        ("invalid_argument", r"probabilities\[1\] is 50", "quantiles", [floats, *counted([1, 50]), 0]),
        ("invalid_argument", r"probabilities\[0\] is NaN", "quantiles", [floats, *counted([np.nan]), 0]),
        ("unsupported", "real types only", "quantiles", [pairs, *counted([1]), 0]),
        ("invalid_argument", "members is .* must have one axis", "is_member", [floats, floats]),
    ]:
        with refused(status, pattern):
            operate(gpu, name, *arguments)
    with refused("invalid_argument", "must have one axis"):
        operate(gpu, "unique", floats)
