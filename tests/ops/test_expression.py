"""Expressions: keel_expression_apply, and their evaluation and reduction in one kernel."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import also_isolated, on, thoroughly
from support.abi import counter, keel
from support.client import refused
from support.ops import apply, code, reduce, reduced

SAME_NAMES = "add subtract multiply floor sign sqrt exp log log2 log10 sin cos tan sinh cosh tanh hypot abs real imag"
SAME_NAMES += " conj divide equal not_equal less less_equal greater greater_equal"
FUNCTIONS = {name: getattr(np, name) for name in SAME_NAMES.split()} | {
    "negate": np.negative,
    "remainder": np.fmod,
    "min": np.minimum,
    "max": np.maximum,
    "ceiling": np.ceil,
    "round": np.rint,
    "truncate": np.trunc,
    "pow": np.power,
    "atan2": np.arctan2,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "is_nan": np.isnan,
    "is_finite": np.isfinite,
}
VALUES = np.array([-np.inf, -2.5, -1, -0.25, 0, 0.5, 1, 1.5, 7, np.inf, np.nan])


def value_of(gpu, expression, dtype=0, into=0):
    return gpu.download(gpu.make(keel.expression_evaluate, expression, code(dtype), into))


def arity(function):
    return getattr(function, "nin", 1)


def test_each_function_is_numpys(gpu):
    column, row = VALUES[:, None], VALUES[None, :]
    operands = gpu.upload(column), gpu.upload(row)
    for name, function in FUNCTIONS.items():
        with np.errstate(all="ignore"):
            expected = function(*(column, row)[: arity(function)])
        found = value_of(gpu, apply(gpu, name, *operands[: arity(function)]))
        assert found.dtype == expected.dtype, name
        assert_allclose(found, expected, rtol=1e-14, err_msg=name)


@on("standin")
@pytest.mark.parametrize("dtype", ["f2", *thoroughly("u1", "i8", "f8")])
def test_nvrtc_compiles_each_function(gpu, dtype):
    array = gpu.empty(dtype, (300_000,))
    for first in 0, 1:
        total = apply(gpu, "not", apply(gpu, "xor", apply(gpu, "is_nan", array), 1))
        for name, function in list(FUNCTIONS.items())[first::2]:
            total = apply(gpu, "add", total, apply(gpu, name, *[array] * arity(function)))
        assert value_of(gpu, total).shape == (300_000,)
        assert gpu.download(reduced(gpu, total, "sum")).shape == ()


@pytest.mark.parametrize(
    ("name", "left", "right", "expected"),
    [
        ("subtract", np.uint8([3]), np.uint8([250]), np.int32([-247])),
        ("add", np.int32([2**31 - 1]), 1, np.int32([-(2**31)])),
        ("add", np.int32([1]), 2**40, np.int64([2**40 + 1])),
        ("less", np.int32([-1]), np.uint32([1]), np.array([True])),
        ("equal", np.uint8([44]), 300, np.array([False])),
        ("divide", np.uint8([1]), 4, np.float32([0.25])),
        ("multiply", np.int32([2**24 + 1]), 1.0, np.float64([2**24 + 1])),
        ("multiply", np.float32([3]), 0.1, np.float32([3]) * np.float32(0.1)),
        ("multiply", np.float32([3]), 1j, np.complex64([3j])),
        ("remainder", np.int32([-7, 5, -(2**31)]), np.int32([2, 0, -1]), np.int32([-1, 0, 0])),
        ("and", np.array([True, False]), np.array([True, True]), np.array([True, False])),
        ("or", np.uint64([2**63]), 1, np.uint64([2**63 + 1])),
    ],
)
def test_types_are_widened_as_the_manual_says(gpu, name, left, right, expected):
    right = gpu.upload(right) if isinstance(right, np.ndarray) else right
    assert_array_equal(value_of(gpu, apply(gpu, name, gpu.upload(left), right)), expected, strict=True)


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_reduction_has_the_bits_of_the_two_steps(gpu, order):
    a, b = (gpu.upload(np.asarray(half, order=order)) for half in np.random.default_rng(1).random((2, 301, 517), "f4"))
    difference = apply(gpu, "subtract", a, b)
    square = apply(gpu, "multiply", difference, difference)
    stored = gpu.make(keel.expression_evaluate, square, 0, 0)
    for name, axes in ("sum", ()), ("sum", (0,)), ("mean", (1,)), ("max_position", ()):
        expected = gpu.download(reduce(gpu, stored, name, axes))
        found = gpu.download(reduced(gpu, square, name, sum(1 << axis for axis in axes)))
        assert_array_equal(found, expected, strict=True)


@also_isolated
def test_it_reads_its_arrays_when_it_runs_and_may_overwrite_them(gpu):
    array = gpu.upload(values := np.arange(5000, dtype="i4"))
    backwards = gpu.make(keel.array_slice, array, 0, 4999, 5000, -1)
    expression = apply(gpu, "where", apply(gpu, "greater", array, 9), backwards, -1)
    keel.release(backwards)
    for _ in range(2):
        values = np.where(values > 9, values[::-1], -1)
        assert_array_equal(value_of(gpu, expression, into=array), values)
    assert_array_equal(value_of(gpu, apply(gpu, "multiply", array, 0.3), "u1"), np.rint(values * 0.3).clip(0, 255))


@on("standin")
def test_it_is_one_launch_and_a_new_number_compiles_nothing(gpu, driver):
    a, b, mask = gpu.empty("u1", (480, 640)), gpu.empty("u1", (480, 640)), gpu.empty("?", (480, 640))
    for threshold in 5, 6, 7:
        compilations = counter("compilations")
        driver.fail("cuLaunchKernel", 2)
        expression = apply(gpu, "greater", apply(gpu, "abs", apply(gpu, "subtract", a, b)), threshold)
        gpu.make(keel.expression_evaluate, expression, 0, mask)
    assert (driver.fail("", 0), counter("compilations")) == (1, compilations)


def test_mistakes_are_named(gpu):
    real, waves = gpu.zeros("f4", (3,)), gpu.zeros("c8", (3,))
    for status, message, name, *operands in [
        ("invalid_argument", "no function 'plus'.*add", "plus", real, 1),
        ("invalid_argument", "takes 2 operands, not 1", "add", real),
        ("invalid_argument", "broadcast", "add", real, gpu.zeros("f4", (4,))),
        ("invalid_argument", "condition", "where", 1, real, real),
        ("unsupported", "less does not take", "less", waves, 1),
        ("invalid_handle", "", "negate", gpu.make(keel.event_record)),
    ]:
        with refused(status, message):
            apply(gpu, name, *operands)
    chain = real
    with refused("invalid_argument", "256 steps"):
        for _ in range(257):
            chain = apply(gpu, "negate", chain)
    assert_array_equal(value_of(gpu, chain), [0, 0, 0])
