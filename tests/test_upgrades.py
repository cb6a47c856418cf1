"""What an earlier release stored, bundles and kernel lists, serves this one."""

import json
import lzma
import os
import struct

import numpy as np
import pytest
from support import fresh, needs_cubins, on, released
from support.abi import K, counter, described, keel
from support.bundles import NO_NVRTC, STORED, precompile, use_only
from support.client import Client, cover, refused
from support.images import assert_close
from support.octave import octave
from support.ops import evaluate, image

# Each has a bundle of PTX and a list of launches, from the first release. The first also has TOOLBOX_STEPS' kernels.
STORED_CALLS = {"built_in1": released.each_operation, "large1": released.large_windows_and_arrays}
TOOLBOX_STEPS = """A = keel.Array([1 4; 9 16]);
    B = arrayfun(@(a, b) abs(a) .* b, A, A + 1);
    disp(mat2str(gather([sum(B), double(max(uint8(A(:)) * 20))])))"""


def unpacked(name, folder):
    (folder / name).write_bytes(lzma.decompress((STORED / f"{name}.bundle.xz").read_bytes()))
    return folder / name


def launches(log):
    """What the stand-in was asked to run: each kernel's name, its code's checksum, its grid and its parameters."""
    return log.read_text().splitlines()


def as_another_release_had_it(listed, old, new):
    """A bundle of the list's kernels, with their text changed."""
    lines = [json.loads(line) for line in listed.read_text().splitlines()]
    for line in lines:
        line["source"]["text"] = line["source"]["text"].replace(old, new) + "// Another release.\n"
    listed.write_text("".join(json.dumps(line) + "\n" for line in lines))
    precompile(listed, "-a90", "-o", listed.with_suffix(".bundle"))
    return listed.with_suffix(".bundle")


@on("cuda", "standin")
@pytest.mark.parametrize("bundle", sorted(STORED.glob("*.bundle")), ids=lambda path: path.name)
@fresh
def test_each_released_format_still_opens_whole(target, driver, bundle):
    use_only(bundle)
    with Client() as gpu:
        kernel = gpu.compile(STORED / "every_type.cu", "stored::every_type<float>", defines=["GAIN=2"])
        about = [described(keel.kernel_parameter, "parameter_info", kernel, index) for index in range(17)]
        names = ["F32", "BOOL", "I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64", "F16", "F64", "F32", "I8"]
        assert [each.dtype for each in about] == [getattr(K, name) for name in names] + [0, 0, K.I32]
        assert (about[0].name, about[1].flags, about[12].lanes, about[15].bytes) == (b"out", 3, 4, 8)
        gpu.set_constant(kernel, "stored::offset", np.float32([0.5]))
        pointers = [keel.arg_pointer(0)] * 14
        gpu.launch(kernel, cover(1, block=(1, 1, 1)), out := np.zeros(1, "f4"), *pointers, bytes(8), 20)
        if target == "cuda":
            assert out == 47.5
        else:
            blocks, threads, _, arguments = driver.last_launch()
            assert (blocks, threads, arguments[8:]) == ([1, 1, 1], [1, 1, 1], bytes(15 * 8) + struct.pack("i", 20))
            assert driver.variable("_ZN6stored6offsetE", out) == 0.5


def test_each_released_list_format_still_compiles(tmp_path):
    lists = sorted(STORED.glob("*.list"))
    assert "1 kernel for sm_75" in precompile(*lists, "-a75", "-o", tmp_path / "bundle").stdout


@on("cuda")
@pytest.mark.parametrize("stored", STORED_CALLS)
@fresh
def test_the_first_releases_built_in_kernels_give_this_ones_results(target, stored, tmp_path):
    with Client() as gpu:
        expected = [gpu.download(result) for result in STORED_CALLS[stored](gpu)]
    use_only(unpacked(stored, tmp_path))
    with Client() as gpu:
        for result, wanted in zip(STORED_CALLS[stored](gpu), expected, strict=True):
            assert_close(gpu.download(result), wanted, 1)


@on("standin")
@pytest.mark.parametrize("stored", STORED_CALLS)
@fresh
def test_the_first_releases_built_in_kernels_are_launched_as_it_launched_them(target, stored, tmp_path):
    use_only(unpacked(stored, tmp_path))
    os.environ["STANDIN_LAUNCH_LOG"] = str(log := tmp_path / "launches")
    with Client() as gpu:
        STORED_CALLS[stored](gpu)
    assert launches(log) == launches(STORED / f"{stored}.launches")


@on("cuda", "standin")
def test_the_first_releases_kernels_serve_the_toolbox(target, tmp_path):
    log, first_built_ins = tmp_path / "launches", unpacked("built_in1", tmp_path)
    printed = octave(TOOLBOX_STEPS, target, KEEL_BUNDLE=first_built_ins, STANDIN_LAUNCH_LOG=log, **NO_NVRTC)
    if target == "cuda":
        assert printed == "[92 292 255]\n"
    else:
        assert launches(log) == launches(STORED / "toolbox1.launches")


@on("cuda", "standin")
@fresh
@needs_cubins
def test_a_built_in_kernel_that_has_changed_serves_only_where_nothing_compiles(target, tmp_path):
    def steps(gpu, preamble="__device__ int gain() { return 2; }"):
        flipped = image(gpu, "flip", gpu.upload(np.uint8([[1, 2]])), K.FLIP_HORIZONTAL)
        return gpu.download(evaluate(gpu, "x * gain()", "u1", preamble=preamble, x=flipped)).tolist()

    keel.setting_set("kernel_list", listed := tmp_path / "used.list")
    with Client("cpu") as gpu:
        steps(gpu)
    keel.setting_set("kernel_list", None)
    # The other release's wrong result shows whose kernel has run.
    use_only(bundle := as_another_release_had_it(listed, "return 2;", "return 3;"))
    compiled = counter("compilations")
    os.environ["STANDIN_LAUNCH_LOG"] = str(log := tmp_path / "launches")
    with Client() as gpu:
        assert steps(gpu) == [[6, 3]] or target == "standin"
        with refused("no_compiler", "lacks it"):
            steps(gpu, "__device__ int gain() { return 4; }")
    assert counter("compilations") == compiled

    use_only(bundle)
    keel.setting_set("nvrtc", None)
    with Client() as gpu:
        assert steps(gpu) == [[4, 2]] or target == "standin"
    assert counter("compilations") == compiled + 2
    if target == "standin":
        _, bundled, _, _, corrected = (line.split() for line in launches(log))
        assert (bundled[1] != corrected[1], bundled[2:]) == (True, corrected[2:])


@on("standin")
@fresh
def test_a_list_has_the_baseline_that_a_later_release_falls_back_on(target, tmp_path):
    def blur(gpu):
        image(gpu, "box", gpu.empty("u1", (300, 300)), 101, 101)

    keel.setting_set("kernel_list", listed := tmp_path / "used.list")
    with Client("cpu") as gpu:
        blur(gpu)
    keel.setting_set("kernel_list", None)
    lines = listed.read_text().splitlines(keepends=True)
    baseline = [line for line in lines if "lines.cu" not in line]
    assert 0 < len(baseline) < len(lines)
    listed.write_text("".join(baseline))
    use_only(as_another_release_had_it(listed, "", ""))
    os.environ["STANDIN_LAUNCH_LOG"] = str(log := tmp_path / "launches")
    with Client() as gpu:
        blur(gpu)
    assert len(launches(log)) == 2


@on("standin")
@fresh
def test_keels_own_preambles_are_known_by_their_first_line(target, tmp_path):
    def steps(gpu, preamble):
        return evaluate(gpu, "x + 1", "u1", preamble=preamble, x=gpu.empty("u1", (4,)))

    keel.setting_set("kernel_list", listed := tmp_path / "used.list")
    with Client() as gpu:
        steps(gpu, "// Keel's own preamble: toolbox\n")
    keel.setting_set("kernel_list", None)
    use_only(as_another_release_had_it(listed, "", ""))
    with Client() as gpu:
        assert steps(gpu, "// Keel's own preamble: toolbox\r\n__device__ void added_since() {}")
        with refused("no_compiler", "lacks it"):
            steps(gpu, "// Keel's own preamble: thresholds\n")
