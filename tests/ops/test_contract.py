"""What holds for every operation, tried on the examples in its declaration."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest
from support import also_isolated, in_process, on, thorough
from support.abi import K, counter, keel, signatures
from support.client import Client, argument, info, refused
from support.declared import DECLARED
from support.images import Placed, assert_close, noise
from support.ops import evaluate, image, operate, reduce
from support.pipelines import Recording
from support.tour import LISTS, SIZE, examples, run_all

PLAIN_KINDS = {"View", "Option<View>", "Target", "Scalar", "Value", "length", "i32", "i64", "u32", "f64"}


def test_every_image_operation_is_declared_with_an_example():
    assert {name for name in signatures if name.startswith("keel_image_")} - set(DECLARED) == {"keel_image_components"}
    assert [name for name, row in DECLARED.items() if not row["examples"]] == []


@thorough
@on("standin")
@pytest.mark.parametrize("dtype", ["f4", "u2"])
@in_process("the worker compiles nothing")
def test_nvrtc_compiles_every_operation(gpu, dtype, tmp_path):
    """test_fault_sweep.py compiles them for u1."""
    keel.setting_set("kernel_list", listed := tmp_path / "used.list")
    run_all(gpu, examples(gpu, dtype))
    assert len(listed.read_text().splitlines()) > 100


@on("standin")
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@in_process("the worker compiles nothing")
def test_nvrtc_compiles_for_the_rarer_types(gpu, dtype, tmp_path):
    keel.setting_set("kernel_list", listed := tmp_path / "used.list")
    for name in "sum", "max_position", "all":
        reduce(gpu, gpu.empty(dtype, (100_000,)), name)
    evaluate(gpu, "sqrt(z) * x / 2", "c8", z=1j, x=gpu.empty(dtype, SIZE))
    reduce(gpu, gpu.empty({"u1": "c8", "u2": "i8", "f4": "f2"}[dtype], (3, 3)), "deviation", (0,))
    vector = gpu.empty({"u1": "c16", "u2": "?", "f4": "f2"}[dtype], (9,))
    positions = operate(gpu, "find", vector, 9)
    operate(gpu, "put", operate(gpu, "take", vector, positions), positions, vector)
    assert len(listed.read_text().splitlines()) > 7


@also_isolated
def test_a_destination_gets_the_same_result_and_a_wrong_one_is_refused(gpu):
    for example in (example for example in examples(gpu) if example.has_result):
        expected = gpu.download(example.run(gpu))
        destination = gpu.upload(np.full_like(expected, 77, order="F"))
        handles = counter("handles")
        assert example.run(gpu, destination) == destination
        assert counter("handles") == handles
        assert_close(gpu.download(destination), expected, 0, example.name)

        with refused("(invalid_argument|unsupported)", "destination|the result"):
            example.run(gpu, gpu.zeros(expected.dtype, (2, 2, 2, 2)))
        keel.array_freeze(destination)
        with refused("invalid_argument", f"{example.result or 'destination'}: the array is constant"):
            example.run(gpu, destination)


def test_an_overlapping_destination_is_refused_and_a_neighbouring_one_is_not(gpu):
    tried = 0
    for example in (example for example in examples(gpu) if example.name.startswith("image_")):
        values, expected = gpu.download(example.arguments["source"]), gpu.download(example.run(gpu))
        if (values.shape, values.dtype) != (expected.shape, expected.dtype):
            continue
        both = gpu.upload(np.hstack([values, values]))
        left, middle, right = (gpu.view(both, np.s_[:], np.s_[start : start + SIZE[1]]) for start in (0, 59, 60))
        with refused("invalid_argument", f"{example.result or 'destination'} overlaps source"):
            example.given(source=left).run(gpu, middle)
        example.given(source=left).run(gpu, right)
        assert_close(gpu.download(both), np.hstack([values, expected]), 0, example.name)
        tried += 1
    assert tried > 20


def test_arrays_with_gaps_give_the_same_result(gpu):
    def with_gaps(array):
        values = gpu.download(array)
        if values.ndim > 1:
            return Placed(gpu, values, "upside down with gaps").view
        return gpu.view(gpu.upload(values[::-1].repeat(2)), np.s_[::-2])

    for example in examples(gpu):
        names = [name for name in example.inputs + example.named("Target") if example.arguments[name]]
        spread = example.given(**{name: with_gaps(example.arguments[name]) for name in names})
        # NVIDIA's libraries may add in another order for another layout.
        levels = 0.1 if example.name == "matmul" else 1e-6
        assert_close(gpu.download(spread.run(gpu)), gpu.download(example.run(gpu)), levels, example.name)


def test_a_replay_gives_the_same_result(gpu):
    for example in (example for example in examples(gpu) if example.has_result):
        values, recording = gpu.download(example.arguments["source"]), Recording(gpu)
        result = example.given(source=recording.input(values.dtype, values.shape)).run(gpu)
        assert_close(recording.end({"out": result}).run(values), gpu.download(example.run(gpu)), 0, example.name)


def test_each_misused_parameter_is_named(gpu):
    listed, released, event = examples(gpu), gpu.zeros("u1", SIZE), gpu.make(keel.event_record)
    keel.release(released)
    handles = counter("handles")
    for example in listed:
        wrong = [(name, handle) for name in example.inputs + example.named("Target") for handle in (released, event)]
        wrong += [(name, 0) for name in example.named("View", "Target")]
        wrong += [(name, -1) for name in example.named("length")]
        wrong += [(name, None) for name in example.named("Vec<f64>", "Vec<i64>")]
        wrong += [(name, 999) for name, kind in example.kinds.items() if kind not in PLAIN_KINDS and "Vec" not in kind]
        for name, value in wrong:
            with refused("(invalid_argument|invalid_handle)", f"keel_{example.name}: .*{name}"):
                example.given(**{name: value}).run(gpu)
        if DECLARED[f"keel_{example.name}"]["options"]:
            with refused("invalid_argument", "size"):
                replace(example, options={"size": 1}).run(gpu)
    assert counter("handles") == handles


def test_in_a_workspace_nothing_comes_from_the_driver(gpu):
    listed = [example for example in examples(gpu) if example.has_result]
    expected = [gpu.download(result) for result in run_all(gpu, listed)]
    gpu.workspace("frame")
    for cycle in range(3):
        allocations = counter("driver_allocations")
        with gpu.scope("frame"):
            results = run_all(gpu, listed)
            assert all(info(result).flags & K.ATTACHED for result in results)
            for result, values in zip(results, expected, strict=True):
                assert_close(gpu.download(result), values, 0)
            assert cycle == 0 or counter("driver_allocations") == allocations


def test_eight_threads_running_different_filters_give_the_serial_results(gpu):
    source = gpu.upload(noise("u1", (300, 700)))
    jobs = [("gaussian", 5, 5, 0, 0), ("gaussian", 5, 5, 3, 0.5), ("box", 15, 15), ("sobel", 1, 0, 3), ("median", 5)]
    jobs += [("convolve", np.eye(3) / 3, 3, 3), ("convolve", np.ones((3, 3)) / 7, 3, 3), ("threshold_otsu",)]
    serial = [gpu.download(image(gpu, name, source, *arguments)) for name, *arguments in jobs]

    def repeat(job):
        with Client(gpu.id) as own:
            return [own.download(result) for result in [image(own, job[0], source, *job[1:]) for _ in range(10)]]

    with ThreadPoolExecutor(8) as pool:
        for results, expected in zip(pool.map(repeat, jobs), serial, strict=True):
            for result in results:
                assert_close(result, expected, 0)


def test_each_step_sees_the_one_before(gpu):
    """The GPU starts a kernel before the last has ended. Each reads what the last wrote, and writes what it read."""
    values = noise("u1", SIZE if gpu.is_cpu else (540, 960))
    here, there = gpu.upload(values), gpu.empty("u1", values.shape)
    for _ in range(50):
        image(gpu, "flip", here, K.FLIP_HORIZONTAL | K.FLIP_VERTICAL, into=there)
        evaluate(gpu, "x + 1", 0, here, K.CONVERT_PLAIN, x=there)
    assert_close(gpu.download(here), values + 50, 0)


def test_a_source_that_is_no_image_is_refused_by_every_operation(gpu):
    wrong = {
        r"source is complex f32\[40x60\].*abs\(\)": gpu.zeros("c8", SIZE),
        r"source is u8\[3x40x60\].*1 to 4 channels.*keel_array_permute": gpu.zeros("u1", (3, *SIZE)),
        "source is 60 wide and 0 high": gpu.zeros("u1", (0, 60)),
        "source is 250001 wide": gpu.zeros("u1", (1, 250001)),
    }
    for example in examples(gpu):
        takes_an_image = example.name.startswith("image_") and example.name != "image_unpack"
        for pattern, source in wrong.items() if takes_an_image else []:
            with refused("(invalid_argument|unsupported)", pattern):
                example.given(source=source).run(gpu)


def test_bad_arguments_are_named_and_nothing_is_made(gpu):
    gray, colour, floats = gpu.zeros("u1", SIZE), gpu.zeros("u1", (*SIZE, 3)), gpu.zeros("f4", SIZE)
    small, data = gpu.zeros("f4", (4, 5)), gpu.zeros("u1", (10,))
    flat = np.array([[0.1, 0.7, 5], [0.3, 2.1, 1], [0, 0, 1]])
    invalid = [
        ("size is 4; a median's must be odd", "median", [gray, 4], {}),
        ("size is 33; .* from 1 to 31", "median", [gray, 33], {}),
        ("width is 4; it must be odd", "gaussian", [gray, 4, 3, 0, 0], {}),
        ("width and sigma_x are both 0", "gaussian", [gray, 0, 3, 0, 0], {}),
        ("sigma_x is NaN", "gaussian", [gray, 3, 3, np.nan, 0], {}),
        ("the width for sigma_x 1000", "gaussian", [gray, 0, 0, 1000, 0], {}),
        ("height is -1; it must be 1 to 511", "box", [gray, 3, -1], {}),
        ("border is 9; use one of .*KEEL_BORDER_CONSTANT", "box", [gray, 3, 3], {"border": 9}),
        ("flags is 0x2", "box", [gray, 3, 3], {"flags": 2}),
        ("scale", "box", [gray, 3, 3], {"scale": np.inf}),
        ("dx is 0 and dy is 0", "sobel", [gray, 0, 0, 3], {}),
        ("size is 9; it must be 3, 5 or 7", "sobel", [gray, 1, 0, 9], {}),
        ("the limit is 961 weights", "convolve", [gray, np.ones((33, 33)), 33, 33], {}),
        (r"weights\[1\] is NaN", "convolve", [gray, np.array([1, np.nan]), 2, 1], {}),
        ("column_weights is NULL", "convolve_separable", [gray, LISTS["line"], 5, None, 5], {}),
        ("mask is all zeros", "erode", [gray, np.zeros(9, "u1"), 3, 3], {}),
        ("width is 129; it must be 1 to 127", "open", [gray, np.ones(129, "u1"), 129, 1], {}),
        (r"source is u8\[10\], but 4 x 2 pixels of 12 bits need 1 x 12", "unpack", [data, K.MONO12P, 4, 2], {}),
        ("the result is -4 wide", "unpack", [data, K.MONO12P, -4, 2], {}),
        ("packing is 0", "unpack", [data, 0, 1, 1], {}),
        ("pattern is 0; use one of KEEL_BAYER_RGGB", "demosaic", [gray, 0], {}),
        ("dark and flat are both 0", "flat_field", [gray, 0, 0], {}),
        (r"flat is f32\[4x5\], but source is u8\[40x60\]", "flat_field", [gray, 0, small], {}),
        ("`from` names has 3 channels", "convert_color", [gray, K.COLOR_RGB, K.COLOR_GRAY], {}),
        ("to is 8; use one of KEEL_COLOR_RGB", "convert_color", [colour, K.COLOR_RGB, 8], {}),
        ("columns is 2; source has 3 channels", "color_matrix", [colour, flat, 3, 2, 0], {}),
        ("rows is 5", "color_matrix", [colour, flat, 5, 3, 0], {}),
        (r"table is f32\[4x5\]", "lookup", [gray, small], {}),
        ("the result is 0 wide", "resize", [gray, 0, 0, 0], {}),
        ("the result is -3 wide", "resize", [gray, -3, 5, 0], {}),
        ("the result is 100000 wide and 100000 high", "resize", [gray, 100000, 100000, 0], {}),
        ("matrix is .*singular", "warp_affine", [gray, flat[:2], 0, 0], {}),
        ("matrix is .*singular", "warp_perspective", [gray, flat.T, 0, 0], {"flags": K.INVERSE_MAP}),
        ("matrix is .*finite", "warp_affine", [gray, flat[:2] * np.inf, 0, 0], {}),
        (r"map_x is f32\[40x60\], but map_y is f32\[4x5\]", "remap", [gray, floats, small], {}),
        ("destination overlaps map_x", "remap", [small, floats, floats], {"into": floats}),
        ("the result is 0 wide", "letterbox", [colour, 0, 5], {}),
        ("level is NaN", "threshold", [gray, argument(np.nan)], {}),
        (r"level is f32\[4x5\], which does not broadcast", "threshold", [gray, argument(small)], {}),
        ("size is 4; it must be odd", "threshold_adaptive", [gray, 0, 4, 0], {}),
        ("bins is -2", "histogram", [gray], {"bins": -2}),
        ("low is 5 and high is 5", "histogram", [gray], {"low": 5, "high": 5}),
    ]
    unsupported = [
        ("dtype is f64; .*up to 32 bits", "box", [gray, 3, 3], {"dtype": "f8"}),
        ("dtype is complex f32", "threshold", [gray, argument(1)], {"dtype": "c8"}),
        ("dtype is bool", "color_matrix", [colour, flat, 3, 3, K.BOOL], {}),
        ("a mosaic must be of a numeric type", "demosaic", [gpu.zeros(bool, SIZE), K.BAYER_RGGB], {}),
        ("one channel", "demosaic", [colour, K.BAYER_RGGB], {}),
        ("format is gray", "demosaic", [gray, K.BAYER_RGGB], {"format": K.COLOR_GRAY}),
        ("packed pixels are u8", "unpack", [floats, K.MONO10P, 1, 1], {}),
        ("a warp takes nearest", "warp_affine", [gray, np.eye(3)[:2], 0, 0], {"interpolation": K.INTERPOLATE_AREA}),
        (r"map_x is u8\[40x60\]; a map is f32", "remap", [gray, gray, gray], {}),
        ("it must be f32 or f16", "letterbox", [colour, 5, 5], {"dtype": "u1"}),
    ]
    before = counter("handles"), counter("device_bytes")
    for status, cases in ("invalid_argument", invalid), ("unsupported", unsupported):
        for pattern, name, arguments, options in cases:
            with refused(status, pattern):
                image(gpu, name, *arguments, **options)
    assert (counter("handles"), counter("device_bytes")) == before


@pytest.mark.large
@pytest.mark.parametrize("size", [(250_000, 2), (2, 250_000)])
def test_the_longest_side_with_the_widest_pixels(gpu, size):
    values = noise("f4", size, 4)
    source = gpu.upload(values)
    assert_close(gpu.download(image(gpu, "flip", source, 3)), values[::-1, ::-1], 0)
    assert_close(
        gpu.download(image(gpu, "convert_color", source, K.COLOR_RGBA, K.COLOR_BGRA)), values[..., [2, 1, 0, 3]], 0
    )
    assert_close(gpu.download(image(gpu, "gaussian", source, 5, 5, 0, 0)), cv2.GaussianBlur(values, (5, 5), 0), 1)
    doubled = image(gpu, "resize", gpu.view(source, np.s_[::2], np.s_[::2]), size[1], size[0], K.INTERPOLATE_NEAREST)
    assert_close(gpu.download(doubled), values[::2, ::2].repeat(2, 0).repeat(2, 1), 0)
