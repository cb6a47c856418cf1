"""The .NET assembly, on real .NET and under Mono. Most tests are methods in dotnet/Keel.Tests."""

import re
import shutil
import subprocess

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data
from support import also_isolated, full, on, thoroughly_isolated
from support.abi import K
from support.client import argument
from support.dotnet import dotnet, methods, mono
from support.images import inspected_by_opencv
from support.inspections import INSPECTIONS, assert_inspected
from support.ops import components, evaluate, image
from support.process import BUILD
from support.tracing import Tracer


@pytest.mark.parametrize("method", list(methods(is_modern=True)))
@thoroughly_isolated
def test_on_dotnet(target, method, tmp_path):
    assert dotnet([BUILD / "dotnet/Keel.Tests.dll", method, tmp_path], target).endswith("passed\n")


@on("cpu")
@pytest.mark.parametrize("method", list(methods(is_modern=False)))
@full
def test_the_netstandard_build_under_mono(target, method, tmp_path):
    assert mono([BUILD / "mono/Keel.Tests.exe", method, tmp_path], target).endswith("passed\n")


@on("cuda")
@pytest.mark.parametrize("method", ["AwaitingHoldsNoThread", "CancellingLosesNoSlot"])
@also_isolated
def test_awaiting_a_slow_frame(target, method):
    assert dotnet([BUILD / "dotnet/Keel.Tests.dll", f"Awaiting.{method}"], target).endswith("passed\n")


@on("cuda", "standin")
@also_isolated
def test_awaited_frames_keep_their_order(target):
    method = "Awaiting.FramesComeBackInTheOrderOfTheCalls"
    assert dotnet([BUILD / "dotnet/Keel.Tests.dll", method], target).endswith("passed\n")


@full
@on("standin")
def test_awaited_frames_keep_their_order_under_mono(target):
    method = "Awaiting.FramesComeBackInTheOrderOfTheCalls"
    assert mono([BUILD / "mono/Keel.Tests.exe", method], target).endswith("passed\n")


def test_the_thresholder(target):
    assert dotnet([BUILD / "dotnet/Thresholder.dll"], target) == "contexts created: 1\n"


@thoroughly_isolated
def test_two_cameras_find_opencvs_blobs(target, tmp_path):
    scenes = {"coins.png": data.coins(), "astronaut.png": data.astronaut()}
    for name, scene in scenes.items():
        Image.fromarray(scene).save(tmp_path / name)
    output = dotnet([BUILD / "dotnet/Cameras.dll", *scenes], target, cwd=tmp_path)

    for name, scene in scenes.items():
        _, mask = inspected_by_opencv(scene)
        areas = cv2.connectedComponentsWithStats(mask)[2][1:, 4]
        assert re.search(rf"{name}: {len(areas)} blobs, \d+ frames/s\n  Blob {{ Area = {areas.max()},", output)


@pytest.mark.parametrize("name", INSPECTIONS)
def test_an_inspection_finds_what_its_scene_has_and_marks_it(target, name, tmp_path):
    assert_inspected(
        name, dotnet([BUILD / "dotnet/Inspections.dll", name, 560, 400, 2], target, cwd=tmp_path), 560, 400, 2
    )
    picture = np.asarray(Image.open(tmp_path / f"{name}.png"))
    assert picture.shape == (400, 560, 3)
    assert 0.003 < (picture[..., 0] != picture[..., 1]).mean() < 0.4


@also_isolated
def test_each_image_operation_gives_what_it_does_through_c(gpu, target, tmp_path):
    pixels = data.astronaut()[100:131, 200:240]
    Image.fromarray(pixels).save(tmp_path / "in.png")
    dotnet([BUILD / "dotnet/Keel.Tests.dll", "Images.SaveEveryOperation", tmp_path], target)

    def do(name, source, *arguments, **options):
        doubles = [np.array(value, float) if isinstance(value, list) else value for value in arguments]
        return image(gpu, name, source, *doubles, **options)

    rgb = gpu.upload(pixels)
    gray = do("convert_color", rgb, K.COLOR_BGR, K.COLOR_GRAY)
    mask, corner = do("threshold_otsu", gray), np.array([[1, 1, 1], [1, 0, 0]], "u1")
    x, y = (evaluate(gpu, f"x / {divisor}.f", "f4", x=gray) for divisor in (8, 16))
    constant = {"border": K.BORDER_CONSTANT, "border_value": 9}
    options = constant | {"scale": 0.5, "offset": 3, "flags": K.CORRELATE}
    warping = {"interpolation": K.INTERPOLATE_NEAREST, "border": K.BORDER_REFLECT, "flags": K.INVERSE_MAP}
    boxing = {"fit": K.FIT_TOP_LEFT, "flags": K.SWAP_RED_AND_BLUE, "mean": (0.1, 0.2, 0.3)}
    opened = do("open", do("dilate", do("erode", gray, None, 3, 1), corner, 3, 2), corner, 3, 2)
    level = argument(do("otsu_level", gray))
    found = components(gpu, mask, connectivity=4, order=K.COLUMN_MAJOR, max_blobs=50)
    expected = {
        "gray": gray,
        "mask": mask,
        "gaussian": do("gaussian", gray, 3, 5, 1, 2),
        "box": do("box", gray, 2, 3, dtype="f4", **options),
        "sobel": do("sobel", gray, 0, 1, 5),
        "convolve": do("convolve", gray, [1, 0, -1, 2, 0, 0], 3, 2, **options),
        "separable": do("convolve_separable", gray, [1, 2, 3], 3, [1, -1], 2, dtype="f4"),
        "median": do("median", gray, 3, border=K.BORDER_REFLECT_101),
        "morphology": do("close", opened, None, 1, 3, **constant | {"border_value": 200}),
        "unpack": do("unpack", gray, K.MONO12_PACKED, 20, 31),
        "demosaic": do("demosaic", gray, K.BAYER_GRBG, method=K.DEMOSAIC_MALVAR, format=K.COLOR_BGRA),
        "flat_field": do("flat_field", gray, y, x, dtype="f4", gain=3),
        "color_matrix": do("color_matrix", rgb, [0.5, 0.25, 0, 7], 1, 4, 0),
        "lookup": do("lookup", gray, gpu.upload(np.arange(256, dtype="f4") / 2)),
        "geometry": do("rotate90", do("flip", do("resize", gray, 20, 30, K.INTERPOLATE_AREA), K.FLIP_HORIZONTAL), -1),
        "affine": do("warp_affine", gray, [1, 0.2, 3, 0, 1, -2], 25, 15, **warping),
        "perspective": do("warp_perspective", gray, [1, 0.2, 3, 0, 1, -2, 0.01, 0, 1], 0, 0),
        "remap": do("remap", gray, x, y),
        "letterbox": do("letterbox", rgb, 32, 48, deviation=(2, 2, 2), padding=(114, 114, 114), **boxing),
        "threshold": do("threshold", gray, level, mode=K.THRESHOLD_BINARY_INVERSE, maximum=500, dtype="u2"),
        "adaptive": do("threshold_adaptive", gray, K.ADAPTIVE_GAUSSIAN, 5, 2),
        "histogram": do("histogram", gray, bins=8, low=16, high=144),
        "labels": found.labels,
        "table": found.blobs,
    }
    assert {file.stem for file in tmp_path.glob("*.npy")} == set(expected)
    for name, array in expected.items():
        np.testing.assert_array_equal(np.load(tmp_path / f"{name}.npy"), gpu.download(array), name, strict=True)


def test_the_assembly_offers_the_whole_abi(target, tmp_path):
    """Each export must be called with success, through the public classes, by a test that checks the result."""
    shutil.copytree(BUILD / "dotnet", app := tmp_path / "app", ignore=shutil.ignore_patterns("libkeel.so"))
    tracer = Tracer(app)
    Image.fromarray(data.astronaut()[100:131, 200:240]).save(tmp_path / "in.png")
    for method in [*methods(is_modern=True), "Images.SaveEveryOperation"]:
        dotnet([app / "Keel.Tests.dll", method, tmp_path], target)
    # On cpu, nothing is left to await, and no binary loads.
    dotnet([app / "Keel.Tests.dll", "Awaiting.FramesComeBackInTheOrderOfTheCalls"], target.replace("cpu", "standin"))
    unreached = tracer.unreached() - ({"keel_kernel_load", "keel_kernel_load_file"} if target == "cpu" else set())
    # Structs are filled in directly, keel_release frees everything, and SafeHandles take the place of marks.
    needless = r"keel_(arg_.*|grid_.*|close|scope_close|array_unmap|access_end|status_name|mark|release_to_mark|keep)"
    # These serve C and C++ that is built with nvcc.
    needless += r"|keel_(plugin_.*|nvcc_path)"
    # These are MATLAB's ways of naming a kernel.
    needless += r"|keel_kernel_find_.*"
    # These hold MATLAB's rules.
    needless += r"|keel_toolbox_.*"
    # C# calls keel_last_error_in and keel_workspace_retire in their place.
    needless += r"|keel_(last_error|workspace_destroy)"
    # PinnedBuffer<T> registers a managed array, which a span cannot outlive.
    assert {name for name in unreached if not re.fullmatch(needless, name)} == {"keel_pinned_allocate"}


@on("cpu")
@pytest.mark.parametrize(
    ("source", "message"),
    [(None, "native library .* is missing"), ("unsigned keel_version(void) { return 7; }", "loaded 0.0.7")],
)
def test_a_missing_or_old_library_is_named(target, tmp_path, source, message):
    shutil.copytree(BUILD / "dotnet", tmp_path / "app", ignore=shutil.ignore_patterns("*.so"))
    if source:
        command = ["cc", "-shared", "-x", "c", "-", "-o", tmp_path / "app/libkeel.so"]
        subprocess.run(command, input=source, text=True, check=True)
    with pytest.raises(AssertionError, match=f"KeelLibraryException: .*{message}"):
        dotnet([tmp_path / "app/Thresholder.dll"], target)
