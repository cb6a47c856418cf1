"""Labels against SciPy, whose order they keep, and measures against OpenCV."""

import cv2
import numpy as np
import pytest
import skimage.data
from scipy import ndimage
from support import on
from support.abi import K, counter
from support.client import refused
from support.images import LAYOUTS, SIZES, Placed, assert_close, noise
from support.ops import components


def spiral(side):
    """One path, a pixel wide, that winds to the middle."""
    mask = np.zeros((side, side), bool)
    for ring in range(0, side // 2, 2):
        last = side - 1 - ring
        mask[ring, max(ring - 2, 0) : last + 1] = mask[ring : last + 1, last] = True
        mask[last, ring : last + 1] = mask[ring + 2 : last + 1, ring] = True
    return mask


def comb(height, width):
    """Its teeth meet only in the last row."""
    mask = np.zeros((height, width), bool)
    mask[:, ::2] = mask[-1] = True
    return mask


def diagonals(height, width, slope):
    ys, xs = np.mgrid[:height, :width]
    return (xs + slope * ys) % 4 == 0


SHAPES = {
    "spiral": spiral(301),
    "comb": comb(101, 531),
    "comb on its side": comb(531, 101).T[:, ::-1],
    "chessboard": np.indices((70, 290)).sum(0) % 2 == 0,
    "rising": diagonals(99, 530, 1),
    "falling": diagonals(99, 530, -1),
    "full": np.ones((70, 520), bool),
    "empty": np.zeros((33, 40), bool),
    "coins": skimage.data.coins() > 107,
    **{f"{share}% noise": noise("f4", (130, 521), 1, share) < share / 100 for share in (10, 42, 59, 90)},
}


def expected(mask, connectivity, rows):
    labels, count = ndimage.label(mask, np.ones((3, 3)) if connectivity == 8 else None)
    _, theirs, boxes, centroids = cv2.connectedComponentsWithStats((mask != 0).astype("u1"), connectivity=connectivity)
    renumbered = np.zeros(count + 1, int)
    renumbered[labels] = theirs
    table = np.hstack([boxes[:, [4, 0, 1, 2, 3]], centroids])[renumbered[1:]]
    return count, labels, np.vstack([table, np.zeros((rows, 7))])[:rows]


def assert_found(gpu, found, count, labels, table):
    assert gpu.download(found.count).tolist() == count
    assert_close(gpu.download(found.labels), labels, 0)
    np.testing.assert_allclose(gpu.download(found.blobs), table, rtol=1e-14)


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("name", list(SHAPES))
def test_hard_shapes(gpu, name, connectivity):
    mask = SHAPES[name]
    for layout in "interleaved", "column-major region":
        found = components(gpu, Placed(gpu, mask, layout).view, connectivity=connectivity, max_blobs=20000)
        assert_found(gpu, found, *expected(mask, connectivity, 20000))


def test_the_spiral_and_the_comb_are_what_they_say():
    assert [ndimage.label(SHAPES[name])[1] for name in ("spiral", "comb")] == [1, 1]
    assert [SHAPES["spiral"].mean().round(1), ndimage.label(SHAPES["comb"][:-1])[1]] == [0.5, 266]


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_every_size_and_layout_into_destinations(gpu, dtype):
    for size in SIZES:
        mask = noise(dtype, size) * (noise("u1", size, 1, 5) > 150)
        count, labels, table = expected(mask, 8, 50)
        for layout in LAYOUTS:
            outputs = {"labels": Placed(gpu, labels * 0 - 1, layout), "blobs": Placed(gpu, table * 0 - 1, layout)}
            into = {name: placed.view for name, placed in outputs.items()}
            assert_found(gpu, components(gpu, Placed(gpu, mask, layout).view, into), count, labels, table)
            assert_close(outputs["labels"].read(), labels, 0)
            assert_close(outputs["blobs"].read(), table, 1e-6)


def test_column_major_numbering_is_bwlabels(gpu):
    mask = SHAPES["42% noise"]
    count, labels, table = expected(mask.T, 8, 4096)
    for layout in "interleaved", "column-major":
        found = components(gpu, Placed(gpu, mask, layout).view, order=K.COLUMN_MAJOR)
        assert_found(gpu, found, count, labels.T, table[:, [0, 2, 1, 4, 3, 6, 5]])


def test_parts_can_be_left_out_and_nothing_comes_to_the_host(gpu):
    count, labels, table = expected(SHAPES["coins"], 8, 4096)
    mask, downloads = gpu.upload(SHAPES["coins"]), counter("downloads")
    blobs, painted, bare = (components(gpu, mask, flags=flags) for flags in (K.NO_LABELS, K.NO_BLOBS, 3))
    assert counter("downloads") == downloads
    assert [blobs.labels, painted.blobs, bare.labels, bare.blobs] == [0] * 4
    assert gpu.download(bare.count) == count
    assert_close(gpu.download(painted.labels), labels, 0)
    np.testing.assert_allclose(gpu.download(blobs.blobs), table, rtol=1e-14)


@on("cuda")
@pytest.mark.large
@pytest.mark.parametrize("connectivity", [4, 8])
def test_a_large_frame_gives_the_same_answer_every_time(gpu, connectivity):
    for mask in spiral(2161), noise("f4", (2160, 3840)) < (0.59 if connectivity == 4 else 0.41):
        array, answer = gpu.upload(mask), expected(mask, connectivity, 300000)
        for _ in range(3):
            assert_found(gpu, components(gpu, array, connectivity=connectivity, max_blobs=300000), *answer)


def test_refusals(gpu):
    mask, labels = gpu.zeros("u1", (4, 5)), gpu.zeros("i4", (4, 5))
    inside = gpu.reshape(gpu.view(labels, np.s_[:1], np.s_[:1]), ())
    for status, pattern, source, options in [
        ("invalid_argument", "connectivity is 6; it must be 4 or 8", mask, {"connectivity": 6}),
        ("invalid_argument", "max_blobs is -1", mask, {"max_blobs": -1}),
        ("unsupported", r"mask is u8\[4x5x3\].*one channel", gpu.zeros("u1", (4, 5, 3)), {}),
        ("unsupported", r"mask is complex f32\[4x5\]", gpu.zeros("c8", (4, 5)), {}),
        (
            "invalid_argument",
            r"labels is u8\[4x5\], but the result is i32",
            mask,
            {"into": {"labels": mask}},
        ),
        ("invalid_argument", "labels overlaps count", mask, {"into": {"labels": labels, "count": inside}}),
        ("invalid_argument", "labels has a destination", mask, {"into": {"labels": labels}, "flags": K.NO_LABELS}),
    ]:
        before = counter("handles"), counter("device_bytes")
        with refused(status, pattern):
            components(gpu, source, **options)
        assert (counter("handles"), counter("device_bytes")) == before
