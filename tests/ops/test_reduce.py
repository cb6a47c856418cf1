"""keel_reduce against NumPy, and against Python's exact integers."""

import numpy as np
import pytest
from support.abi import K, keel
from support.client import CODES, random_values, refused
from support.images import LAYOUTS, Placed
from support.ops import reduce


def position(function):
    """Counts through the reduced axes in row-major order."""

    def find(values, axis):
        axes = list(range(values.ndim) if axis is None else axis)
        moved = np.moveaxis(values, axes, range(-len(axes), 0))
        return function(moved.reshape(*moved.shape[: values.ndim - len(axes)], -1), axis=-1)

    return find


def fractional(values):
    return values if values.dtype.kind in "fc" else values.astype("f8")


# On Windows, NumPy 1 sums and counts in 32 bits unless it is told otherwise.
SUM_TYPES = {"b": "i8", "i": "i8", "u": "u8"}
ORACLES = {
    "sum": lambda values, axis: values.sum(axis, SUM_TYPES.get(values.dtype.kind)),
    "mean": np.mean,
    "deviation": np.std,
    "mean_and_deviation": lambda values, axis: np.stack([values.mean(axis), values.std(axis)]),
    "min": np.min,
    "max": np.max,
    "min_position": position(np.argmin),
    "max_position": position(np.argmax),
    "count": lambda values, axis: (values != 0).sum(axis, "i8"),
    "any": np.any,
    "all": np.all,
    "norm_1": lambda values, axis: np.abs(fractional(values)).sum(axis),
    "norm_2": lambda values, axis: np.sqrt((np.abs(fractional(values)) ** 2).sum(axis)),
    "norm_max": lambda values, axis: np.abs(fractional(values)).max(axis),
}


def check(gpu, array, values, name, axes=()):
    found = gpu.download(reduce(gpu, array, name, axes))
    expected = np.asarray(ORACLES[name](values, axis=axes or None))
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind in "fc":
        precise = ORACLES[name](values.astype(np.result_type(values, "f8")), axis=axes or None)
        np.testing.assert_allclose(found, precise, rtol=1e-7 if found.real.itemsize == 4 else 1e-11)
    else:
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
@pytest.mark.parametrize("name", list(ORACLES))
def test_whole_and_along_each_axis(gpu, name, dtype):
    for shape in (1, 1), (1, 37), (300, 41), (3, 9001), (9001, 3):
        values = random_values(dtype, shape)
        values[:, : shape[1] // 2] *= values[:, : shape[1] // 2] > 1
        array = gpu.upload(values)
        for axes in (), (0,), (1,):
            check(gpu, array, values, name, axes)


@pytest.mark.parametrize("name", ["sum", "max_position", "mean_and_deviation"])
def test_every_layout_and_any_set_of_axes(gpu, name):
    values = random_values("i2", (61, 83, 3)) // 4096
    for layout in LAYOUTS:
        array = Placed(gpu, values, layout).view
        for axes in (), (0, 1), (0, 2), (2,):
            check(gpu, array, values, name, axes)


@pytest.mark.parametrize(
    "dtype", [dtype for dtype in CODES if dtype.name not in ("int64", "uint64", "float16")], ids=str
)
def test_every_type(gpu, dtype):
    values = random_values(dtype, (211,))
    for name in ["sum", "deviation", "count" if dtype.kind == "c" else "min"]:
        check(gpu, gpu.upload(values), values, name)


def test_half_precision_is_summed_wide(gpu):
    found = gpu.download(reduce(gpu, gpu.upload(np.full(5000, 100, "f2")), "sum"))
    assert (found.dtype, found) == (np.float32, 500000)


@pytest.mark.parametrize("dtype", [pytest.param("u1", marks=pytest.mark.large), "u2", "i4", "u4"])
def test_integers_do_not_overflow(gpu, dtype):
    count, limits = 17_000_000 if dtype == "u1" else 70_000, np.iinfo(dtype)
    extreme = limits.min or limits.max
    array = gpu.upload(np.full(count, extreme, dtype))
    assert gpu.download(reduce(gpu, array, "sum")).item() == count * extreme
    assert gpu.download(reduce(gpu, array, "mean_and_deviation")).tolist() == [extreme, 0]


def test_sums_of_64_bits_are_exact_and_saturate_only_at_the_end(gpu):
    big = 2**63 - 1
    assert gpu.download(reduce(gpu, gpu.upload(np.array([big] * 90 + [-big] * 90 + [-7])), "sum")) == -7
    for value, dtype, limit in [(big, "i8", big), (-big, "i8", -big - 1), (2**64 - 1, "u8", 2**64 - 1)]:
        array = gpu.upload(np.full(100, value, dtype))
        assert gpu.download(reduce(gpu, array, "sum")).item() == limit
        assert gpu.download(reduce(gpu, array, "sum", dtype="f8")) == float(100 * value)


def test_a_large_mean_does_not_swallow_the_deviation(gpu):
    values = 1e9 + random_values("f8", (50_000,))
    found = gpu.download(reduce(gpu, gpu.upload(values), "deviation", flags=K.SAMPLE_DEVIATION))
    np.testing.assert_allclose(found, (values - 1e9).std(ddof=1), rtol=1e-12)


def test_the_same_bits_every_time_and_at_any_address(gpu):
    values = random_values("f8", (300_001,)) * 10.0 ** (random_values("u1", (300_001,)) % 12)
    shifted = gpu.view(gpu.upload(np.append(0, values)), np.s_[1:])
    for name in "sum", "deviation":
        runs = {gpu.download(reduce(gpu, array, name)).tobytes() for array in [gpu.upload(values), shifted] * 3}
        assert len(runs) == 1


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "skipping"),
    [
        ("sum", np.nansum),
        ("mean", np.nanmean),
        ("deviation", np.nanstd),
        ("min", np.nanmin),
        ("max_position", lambda values, axis: np.argmax(np.nan_to_num(values, nan=-np.inf), axis)),
    ],
)
def test_nan_spreads_or_is_skipped(gpu, name, skipping):
    values = random_values("f8", (5, 70))
    values[0, 0] = values[1, [33, 60]] = values[2] = np.nan
    values[3, 5] = np.inf
    array = gpu.upload(values)
    check(gpu, array, values, name, (1,))
    np.testing.assert_allclose(gpu.download(reduce(gpu, array, name, (1,), flags=K.SKIP_NAN)), skipping(values, axis=1))


def test_kept_axes_a_destination_and_no_elements(gpu):
    values = random_values("u1", (4, 5, 6))
    array, frame = gpu.upload(values), gpu.zeros("u1", (4, 12))
    found = gpu.download(reduce(gpu, array, "max", (1,), flags=K.KEEP_AXES))
    np.testing.assert_array_equal(found, values.max(1, keepdims=True), strict=True)
    reduce(gpu, array, "sum", (1,), gpu.view(frame, np.s_[:], np.s_[::-2]))
    np.testing.assert_array_equal(gpu.download(frame)[:, ::-2], values.sum(1).clip(0, 255))

    empty = gpu.empty("f4", (0, 3))
    found = [gpu.download(reduce(gpu, empty, name)) for name in ["sum", "count", "any", "all", "mean"]]
    np.testing.assert_array_equal(found, [0, 0, False, True, np.nan])
    assert gpu.download(reduce(gpu, empty, "sum", (0,))).tolist() == [0, 0, 0]
    assert gpu.download(reduce(gpu, empty, "max", (1,))).shape == (0,)


def test_refusals(gpu):
    array = gpu.zeros("f4", (3, 3))
    for status, pattern, arguments, options in [
        ("invalid_argument", r"axes is 0b100, but source is f32\[3x3\]", [array, "sum", (2,)], {}),
        ("invalid_argument", "no element to take the min", [gpu.empty("f4", (0,)), "min"], {}),
        ("unsupported", "real types only", [gpu.zeros("c8", (2,)), "max"], {}),
        ("invalid_argument", "result is complex", [gpu.zeros("c8", (2,)), "sum"], {"dtype": "f4"}),
        ("invalid_argument", "flags is 0x8", [array, "sum"], {"flags": 8}),
        (
            "invalid_argument",
            r"destination is f32\[2\], but the result is f32\[3\]",
            [array, "sum", (0,), gpu.zeros("f4", (2,))],
            {},
        ),
        (
            "invalid_argument",
            "destination overlaps source",
            [array, "sum", (0,), gpu.view(array, np.s_[:1])],
            {"flags": K.KEEP_AXES},
        ),
        (
            "invalid_argument",
            "the result: the rank is 9",
            [gpu.zeros("f4", (1,) * 8), "mean_and_deviation"],
            {"flags": K.KEEP_AXES},
        ),
    ]:
        with refused(status, pattern):
            reduce(gpu, *arguments, **options)
    with refused("invalid_argument", "reduction is 0; use one of KEEL_REDUCE_SUM"):
        gpu.make(keel.reduce, array, 0, None, 0)
