"""Windows of every size up to the limits, against OpenCV and SciPy."""

import cv2
import numpy as np
import pytest
from scipy import ndimage
from support.abi import K
from support.images import BORDERS, assert_close, check, noise, padded, rounded
from support.ops import image

SIZES = [(2, 3), (75, 139), (290, 566)]
WAYS = ["interleaved", "column-major region", "upside down with gaps"]


def smooth_noise(dtype, size, channels=1):
    """Its extremes and medians differ from window to window, where those of plain noise would not."""
    coarse = cv2.resize(noise("f4", (9, 9), channels), size[::-1], interpolation=cv2.INTER_LINEAR).reshape(*size, -1)
    values = (0.9 * coarse + 0.1 * noise("f4", size, channels, 1).reshape(*size, -1)).astype("f8")
    values = values[..., 0] if channels == 1 else values
    if np.dtype(dtype).kind == "f":
        return (values - 0.5).astype(dtype)
    return (values * (np.iinfo(dtype).max - float(np.iinfo(dtype).min)) + np.iinfo(dtype).min).astype(dtype)


def with_border(values, shape, border, value, oracle):
    reach = [side // 2 for side in shape]
    wide = oracle(padded(values, reach, reach, border, value))
    return wide[reach[0] :, reach[1] :][: values.shape[0], : values.shape[1]]


def weighed(values, row, column, border=K.BORDER_REFLECT_101, value=0):
    def oracle(wide):
        return ndimage.correlate1d(ndimage.correlate1d(wide, column, 0), row, 1)

    return with_border(values.astype("f8"), (len(column), len(row)), border, value, oracle)


@pytest.mark.parametrize(
    ("dtype", "channels", "width", "height"),
    [
        ("u1", 1, 35, 35),
        ("f4", 1, 45, 45),
        ("u1", 1, 47, 47),
        ("u1", 1, 121, 61),
        ("u1", 3, 61, 3),
        ("f4", 1, 61, 121),
        ("f4", 4, 511, 511),
        ("i2", 1, 1, 511),
    ],
)
def test_gaussian(gpu, dtype, channels, width, height):
    row, column = (cv2.getGaussianKernel(side, 0, cv2.CV_64F).ravel() for side in (width, height))
    for size in SIZES:
        values = smooth_noise(dtype, size, channels)
        expected = rounded(weighed(values, row, column), dtype)
        check(gpu, lambda x, to: image(gpu, "gaussian", x, width, height, 0, 0, into=to), values, expected, 1, WAYS)


@pytest.mark.parametrize("border", list(BORDERS), ids=BORDERS.get)
@pytest.mark.parametrize(
    ("dtype", "channels", "width", "height"),
    [
        ("u1", 3, 16, 15),
        ("u1", 1, 45, 44),
        ("u1", 1, 51, 51),
        ("u1", 1, 511, 511),
        ("u1", 3, 8, 200),
        ("u2", 1, 301, 34),
        ("f4", 2, 67, 300),
    ],
)
def test_box(gpu, dtype, channels, width, height, border):
    def box(source, into):
        return image(gpu, "box", source, width, height, into=into, border=border, border_value=99)

    for size in SIZES:
        values = smooth_noise(dtype, size, channels)
        expected = weighed(values, np.ones(width), np.ones(height), border, 99) / (width * height)
        check(gpu, box, values, rounded(expected, dtype), 1, WAYS)


@pytest.mark.parametrize(("width", "height"), [(16, 16), (8, 32), (17, 17), (255, 255)])
def test_a_box_of_bytes_sums_exactly(gpu, width, height):
    values = noise("u1", (300, 700))
    values[:100, :100] = 255
    sums = image(gpu, "box", gpu.upload(values), width, height, dtype="f4", scale=width * height)
    assert_close(gpu.download(sums), weighed(values, np.ones(width), np.ones(height)).astype("f4"), 0)


@pytest.mark.parametrize("name", ["box", "gaussian"])
def test_floats_do_not_drift_along_a_line_and_an_infinity_stays_in_its_windows(gpu, name):
    values = noise("f4", (120, 4000))
    values[:, :10], values[50, 2000] = 1e20, np.inf
    line = np.full(101, 1 / 101) if name == "box" else cv2.getGaussianKernel(101, 0, cv2.CV_64F).ravel()
    found = gpu.download(image(gpu, name, gpu.upload(values), 101, 101, *[0, 0] * (name == "gaussian")))
    np.testing.assert_allclose(found, weighed(values, line, line), rtol=2e-6)


@pytest.mark.parametrize("size", [51, 301])
def test_adaptive_mean(gpu, size):
    values = smooth_noise("u1", SIZES[-1])
    means = rounded(weighed(values, np.ones(size), np.ones(size), K.BORDER_REPLICATE) / size**2, "u1")
    expected = np.uint8(255) * (values > means.astype(int) - 2)
    check(gpu, lambda x, to: image(gpu, "threshold_adaptive", x, K.ADAPTIVE_MEAN, size, 2, into=to), values, expected)


@pytest.mark.parametrize(
    ("dtype", "channels", "name", "width", "height"),
    [
        ("u1", 1, "erode", 65, 65),
        ("u1", 1, "dilate", 511, 200),
        ("u1", 1, "erode", 1, 130),
        ("u1", 3, "dilate", 101, 4),
        ("u2", 1, "erode", 70, 511),
        ("i2", 2, "dilate", 33, 64),
        ("f4", 1, "erode", 128, 17),
        ("f8", 4, "dilate", 511, 511),
    ],
)
def test_rectangles(gpu, dtype, channels, name, width, height):
    oracle = ndimage.minimum_filter if name == "erode" else ndimage.maximum_filter
    for size in SIZES:
        values = smooth_noise(dtype, size, channels)
        expected = oracle(values, (height, width), mode="nearest", axes=(0, 1))
        check(gpu, lambda x, to: image(gpu, name, x, None, width, height, into=to), values, expected, 0, WAYS)


@pytest.mark.parametrize("border", list(BORDERS), ids=BORDERS.get)
@pytest.mark.parametrize(("width", "height"), [(64, 125), (124, 2)])
def test_a_rectangle_made_of_two_keeps_to_its_border(gpu, width, height, border):
    def erode(source, into):
        return image(gpu, "erode", source, None, width, height, into=into, border=border, border_value=99)

    cells = np.ones(shape := (height, width), "u1")
    for size in SIZES:
        values = smooth_noise("u1", size)
        check(gpu, erode, values, with_border(values, shape, border, 99, lambda x: cv2.erode(x, cells)), 0, WAYS)


def disc(width, height):
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, height))


MASKS = {
    "disc 21": disc(21, 21),
    "disc 61": disc(61, 61),
    "disc 127": disc(127, 127),
    "flat ellipse": disc(90, 12),
    "ring": disc(31, 31) - np.pad(disc(21, 21), 5),
    "diagonal": np.eye(70, dtype="u1"),
    "speckle": (noise("u1", (23, 23)) > 128).astype("u1"),
    "large speckle": (noise("u1", (70, 70)) > 128).astype("u1"),
}


@pytest.mark.parametrize("mask", MASKS)
@pytest.mark.parametrize(
    ("dtype", "channels", "name"), [("u1", 1, "erode"), ("u1", 3, "dilate"), ("i2", 1, "erode"), ("f4", 4, "dilate")]
)
def test_masks(gpu, dtype, channels, name, mask):
    def morph(source, into):
        return image(gpu, name, source, cells, *cells.shape[::-1], into=into, border=K.BORDER_REFLECT)

    cells = MASKS[mask]
    for size in [(2, 3), (75, 139 if mask == "large speckle" else 290)]:
        values = smooth_noise(dtype, size, channels)
        expected = with_border(values, cells.shape, K.BORDER_REFLECT, 0, lambda wide: getattr(cv2, name)(wide, cells))
        check(gpu, morph, values, expected, 0, WAYS[: 1 if mask == "large speckle" else None])


@pytest.mark.parametrize(
    ("dtype", "channels", "size", "border"),
    [
        *[("u1", 1, size, K.BORDER_REPLICATE) for size in (1, 7, 9, 11, 15, 17, 31)],
        ("u1", 3, 13, K.BORDER_CONSTANT),
        ("i1", 1, 9, K.BORDER_REFLECT),
        ("u2", 1, 7, K.BORDER_REFLECT),
        ("i2", 3, 9, K.BORDER_REFLECT),
        ("f8", 1, 7, K.BORDER_REPLICATE),
        ("u2", 2, 21, K.BORDER_REFLECT_101),
        ("i4", 1, 11, K.BORDER_REPLICATE),
        ("f2", 1, 11, K.BORDER_REPLICATE),
        ("f4", 1, 9, K.BORDER_CONSTANT),
        ("f4", 3, 31, K.BORDER_REFLECT),
        ("f8", 1, 15, K.BORDER_REPLICATE),
    ],
)
def test_median(gpu, dtype, channels, size, border):
    def oracle(wide):
        return ndimage.median_filter(wide.astype("f8"), size, axes=(0, 1)).astype(dtype)

    def median(source, into):
        return image(gpu, "median", source, size, into=into, border=border, border_value=99)

    for shape in [(2, 3), (70, 131 if size < 20 else 67)]:
        values = smooth_noise(dtype, shape, channels)
        check(gpu, median, values, with_border(values, (size, size), border, 99, oracle), 0, WAYS)
