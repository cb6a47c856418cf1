"""The C examples."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage import data
from support.process import BUILD, run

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
    assert f"device   {target}" in run([DEMO, tmp_path / "out.png", tmp_path / "in.png"], target).stdout

    expected = np.atleast_3d(pixels).astype(float)
    gray = expected[..., :3].mean(2) / np.iinfo(pixels.dtype).max
    edges = np.hypot(*(ndimage.sobel(gray, axis, mode="nearest") for axis in (0, 1)))
    expected[..., :3] *= 1 - np.minimum(1.5 * edges, 1)[..., None]
    assert abs(np.atleast_3d(Image.open(tmp_path / "out.png")) - expected).max() < 0.6


def test_the_demo_draws_its_own_picture_and_names_a_missing_one(target, tmp_path):
    run([DEMO, tmp_path / "out.png"], target)
    assert np.asarray(Image.open(tmp_path / "out.png")).std() > 20
    assert "absent.png: No such file" in run([DEMO, tmp_path / "out.png", "absent.png"], target, status=1).stderr
