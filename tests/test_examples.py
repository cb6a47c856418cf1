"""The C examples."""

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage import data
from support.images import inspected_by_opencv
from support.process import BUILD, device_for, run

DEMO = BUILD / "examples/demo"


def test_scale_gives_its_result_and_one_warning(target):
    result = run([BUILD / "examples/scale"], target)
    assert result.stdout == "4 4, 0 handles left\n"
    [warning] = result.stderr.splitlines()
    assert warning.startswith("keel: warning: kernel 'scale': argument 1 (double *x) is a host array")
    assert run([BUILD / "examples/scale"], target, KEEL_LOG="off").stderr == ""


@pytest.mark.parametrize("kind", ["colour", "gray16", "alpha"])
def test_the_demo_inks_a_photograph(target, tmp_path, kind):
    pixels = {
        "colour": data.astronaut(),
        "gray16": data.camera().astype("u2") * 257,
        "alpha": np.dstack([data.astronaut(), data.camera()]),
    }[kind]
    Image.fromarray(pixels).save(tmp_path / "in.png")
    assert f"device   {device_for(target)}" in run([DEMO, tmp_path / "out.png", tmp_path / "in.png"], target).stdout

    expected = np.atleast_3d(pixels).astype(float)
    gray = expected[..., :3].mean(2) / np.iinfo(pixels.dtype).max
    edges = np.hypot(*(ndimage.sobel(gray, axis, mode="nearest") for axis in (0, 1)))
    expected[..., :3] *= 1 - np.minimum(1.5 * edges, 1)[..., None]
    assert abs(np.atleast_3d(Image.open(tmp_path / "out.png")) - expected).max() < 0.6


def test_the_demo_and_a_4k_inspection_fit_a_small_card(target, tmp_path):
    # The cpu device takes a second for each 4K frame, so it gets a sixteenth of the pixels and of the memory.
    size, limit, too_little = ((960, 540), "128MiB", "1MiB") if target == "cpu" else ((3840, 2160), "2GiB", "20MiB")
    Image.fromarray(cv2.resize(data.astronaut(), size)).save(tmp_path / "in.png", compress_level=1)
    small = {"cwd": tmp_path, "KEEL_MEMORY_LIMIT": limit}
    run([DEMO, "out.png", "in.png"], target, **small)
    assert Image.open(tmp_path / "out.png").size == size
    lines = run([BUILD / "examples/inspect", "in.png", "out.png"], target, **small).stdout.splitlines()
    _, mask = inspected_by_opencv(np.asarray(Image.open(tmp_path / "in.png")))
    assert len(lines) - 2 == cv2.connectedComponents(mask)[0] - 1
    assert (
        "KEEL_MEMORY_LIMIT"
        in run([DEMO, "out.png", "in.png"], target, status=1, **small | {"KEEL_MEMORY_LIMIT": too_little}).stderr
    )


def test_the_demo_draws_its_own_picture_and_names_a_missing_one(target, tmp_path):
    run([DEMO, tmp_path / "out.png"], target)
    assert np.asarray(Image.open(tmp_path / "out.png")).std() > 20
    assert "absent.png: No such file" in run([DEMO, tmp_path / "out.png", "absent.png"], target, status=1).stderr


@pytest.mark.parametrize("picture", [data.coins, data.astronaut])
def test_the_inspection_finds_opencvs_blobs(target, tmp_path, picture):
    scene = picture()
    Image.fromarray(scene).save(tmp_path / "in.png")
    lines = run([BUILD / "examples/inspect", tmp_path / "in.png", tmp_path / "out.png"], target).stdout.splitlines()

    colour, mask = inspected_by_opencv(scene)
    _, _, boxes, centroids = cv2.connectedComponentsWithStatsWithAlgorithm(mask, 8, cv2.CV_32S, cv2.CCL_WU)
    assert len(boxes) > 20
    expected = np.hstack([boxes[:, [4, 0, 1, 2, 3]], centroids])[1:]
    np.testing.assert_allclose(np.loadtxt(lines[1:-1])[:, 1:], expected, rtol=0, atol=0.00051)
    assert lines[-1].startswith("20 frames")

    for left, top, width, height, _ in boxes[1:].tolist():
        cv2.rectangle(colour, (left, top), (left + width - 1, top + height - 1), (0, 255, 0))
    np.testing.assert_array_equal(Image.open(tmp_path / "out.png"), colour)
