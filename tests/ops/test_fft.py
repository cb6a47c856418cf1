"""Fourier transforms, against NumPy's."""

import itertools

import numpy as np
import pytest
from support import also_isolated, on
from support.abi import K, counter, keel
from support.client import random_values, refused
from support.layouts import in_layouts
from support.ops import evaluate, operate, reduce
from support.pipelines import Recording

ORACLES = {"fft": np.fft.fftn, "inverse_fft": np.fft.ifftn, "real_fft": np.fft.rfftn, "inverse_real_fft": np.fft.irfftn}
SCALINGS = {"backward": K.FFT_BACKWARD, "ortho": K.FFT_ORTHONORMAL, "forward": K.FFT_FORWARD}


def transform(gpu, name, source, axes=(), lengths=(), **options):
    by_axis = dict(zip(axes, lengths, strict=False))
    options |= {"axes": sum(1 << axis for axis in axes), "lengths": tuple(by_axis.get(axis, 0) for axis in range(8))}
    return operate(gpu, name, source, **options)


def assert_near(found, expected):
    assert found.shape == expected.shape
    tolerance = 30 * np.finfo(found.dtype).eps * np.abs(expected).max(initial=0)
    np.testing.assert_allclose(found, expected, 0, tolerance)


def values_for(name, dtype, shape):
    return random_values(np.zeros(0, dtype).real.dtype if name == "real_fft" else dtype, shape)


def expected_of(name, values, axes, lengths=None, scaling="backward"):
    return ORACLES[name](values.astype(np.result_type(values, "f8")), lengths, axes, scaling)


@pytest.mark.parametrize("name", ORACLES)
@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_every_set_of_axes_in_every_layout(gpu, name, dtype):
    """The inverse of a real transform gets spectra that no real signal has."""
    values = values_for(name, dtype, (6, 5, 3, 4, 7))
    sources = list(in_layouts(gpu, values))
    for axes in itertools.chain(*(itertools.combinations(range(5), count) for count in range(1, 6))):
        for source in sources if dtype == "c8" else sources[:1]:
            found = gpu.download(transform(gpu, name, source, axes))
            assert found.dtype == (values.real.dtype if name == "inverse_real_fft" else dtype)
            assert_near(found, expected_of(name, values, axes))
    for source in sources:
        np.testing.assert_array_equal(gpu.download(source), values)


@pytest.mark.parametrize("name", ORACLES)
def test_lengths_and_scalings(gpu, name):
    values = values_for(name, "c8", (9, 3, 14))
    source = gpu.upload(values)
    for lengths in (16, 8), (5, 31), (1, 2), (4, 1), (1, 1):
        for scaling, constant in SCALINGS.items():
            found = gpu.download(transform(gpu, name, source, (0, 2), lengths, scaling=constant))
            assert_near(found, expected_of(name, values, (0, 2), lengths, scaling))


@pytest.mark.parametrize("length", [1, 2, 3, 127, 1009, 4096, 65537, 2 * 3 * 5 * 7 * 11 * 13])
def test_prime_and_other_lengths(gpu, length):
    for name in ORACLES:
        values = values_for(name, "c8", (3, length))
        found = gpu.download(transform(gpu, name, gpu.upload(values), (1,), (length,)))
        assert_near(found, expected_of(name, values, (1,), (length,)))


def test_column_major_users_can_halve_the_first_axis(gpu):
    values = np.asfortranarray(random_values("f4", (11, 6, 2)))
    spectrum = transform(gpu, "real_fft", gpu.upload(values), (0, 1), order=K.COLUMN_MAJOR)
    assert_near(gpu.download(spectrum), expected_of("real_fft", values, (1, 0)))
    back = transform(gpu, "inverse_real_fft", spectrum, (0, 1), (11, 6), order=K.COLUMN_MAJOR)
    assert_near(gpu.download(back), values)


def test_the_results_type_sets_the_precision(gpu):
    for dtype, asked, result in ("u1", 0, "c8"), ("i4", 0, "c16"), ("f4", "c16", "c16"), ("c16", "c8", "c8"):
        values = random_values(dtype, (12, 10))
        found = gpu.download(transform(gpu, "fft", gpu.upload(values), dtype=asked))
        assert found.dtype == result
        assert_near(found, expected_of("fft", values, (0, 1)))


def test_in_place_and_in_reals_that_are_not_aligned_as_pairs(gpu):
    values = random_values("c8", (8, 30))
    array = gpu.upload(values)
    for name, axes in ("fft", (0,)), ("inverse_fft", (0, 1)):
        assert transform(gpu, name, array, axes, into=array) == array
        assert_near(gpu.download(array), values := expected_of(name, values, axes))
    whole = gpu.upload(reals := random_values("f4", (65,)))
    spectrum = transform(gpu, "real_fft", odd := gpu.view(whole, np.s_[1:]))
    assert_near(gpu.download(spectrum), np.fft.rfft(reals[1:].astype("f8")))
    gpu.fill(odd, 0)
    transform(gpu, "inverse_real_fft", spectrum, into=odd)
    assert_near(gpu.download(whole), reals)


def test_empty_arrays_and_values_that_are_not_finite(gpu):
    empty = gpu.zeros("c8", (0, 3))
    assert gpu.download(transform(gpu, "fft", empty)).shape == (0, 3)
    assert gpu.download(transform(gpu, "fft", empty, (0,), (2,))).tolist() == [[0] * 3] * 2
    assert gpu.download(transform(gpu, "inverse_fft", gpu.upload(np.array(2 + 1j, "c8")))) == 2 + 1j
    values = np.ones((3, 8), "c8")
    values[0, 3], values[2, 5] = np.nan, np.inf
    found = gpu.download(transform(gpu, "fft", gpu.upload(values), (1,)))
    assert not np.isfinite(found[[0, 2]]).any()
    assert found[1].tolist() == [8] + [0] * 7


def test_bad_options_are_named(gpu):
    source, complex_source = gpu.zeros("f4", (4, 1)), gpu.zeros("c8", (4,))
    for pattern, name, array, options in [
        ("axes is 0b100", "fft", source, {"axes": (2,)}),
        (r"lengths\[0\] is -1", "fft", source, {"axes": (0,), "lengths": (-1,)}),
        ("the result: .* overflows", "fft", source, {"axes": (0, 1), "lengths": (1 << 40, 1 << 40)}),
        ("dtype is f32; use complex f32", "fft", source, {"dtype": "f4"}),
        ("dtype is i32; use f32", "inverse_real_fft", complex_source, {"dtype": "i4"}),
        ("must be real", "real_fft", complex_source, {}),
        ("gives no length for axis 1", "inverse_real_fft", source, {}),
        ("scaling is 7", "fft", source, {"scaling": 7}),
    ]:
        with refused("invalid_argument", pattern):
            transform(gpu, name, array, **options)
    with refused("invalid_argument", r"lengths\[1\] is 5, but that axis is not transformed"):
        operate(gpu, "fft", source, axes=1, lengths=(0, 5))
    with refused("out_of_memory" if gpu.is_cpu else "(out_of_memory|unsupported)"):
        transform(gpu, "fft", complex_source, (0,), (1 << 40,))


@also_isolated
def test_a_pipeline_filters_each_frame_and_allocates_nothing(gpu):
    response = random_values("c8", (24, 21))
    on_device, recording = gpu.upload(response), Recording(gpu)
    frame, gain = recording.input("u1", (24, 40)), recording.input("f4")
    spectrum = evaluate(gpu, "x * h * k", "c8", x=transform(gpu, "real_fft", frame), h=on_device, k=gain)
    pipeline = recording.end({"out": transform(gpu, "inverse_real_fft", spectrum)})
    for number in range(8):
        values, allocations = random_values("u1", (24, 40), number), counter("driver_allocations")
        assert_near(pipeline.run(values, number + 1), np.fft.irfft2(np.fft.rfft2(values) * response * (number + 1)))
        assert counter("driver_allocations") == allocations


@on("cuda")
@pytest.mark.large
def test_more_than_two_to_the_31_elements(gpu):
    rows, length = (1 << 19) + 3, 4096
    array = gpu.empty("c8", (rows, length))
    gpu.fill(array, 1)
    gpu.upload_into(last := random_values("c8", (1, length)), end := gpu.view(array, np.s_[-1:]))
    transform(gpu, "fft", array, (1,), into=array)
    assert_near(gpu.download(end), np.fft.fft(last.astype("c16")))
    assert gpu.download(reduce(gpu, gpu.view(array, np.s_[:-1]), "sum", dtype="c16")) == (rows - 1) * length
    keel.release(array)
