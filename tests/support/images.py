"""Test images, the ways that they can lie in memory, and the check that an operation is right in all of them."""

import cv2
import numpy as np
import skimage.data

from .abi import K
from .client import assert_same, random_values

# Height and width: a pixel, a row, a column, less than any window, primes, several ragged tiles, and aligned rows.
SIZES = [(1, 1), (1, 37), (41, 1), (2, 3), (23, 31), (67, 263), (48, 272)]
# Every type and every number of channels, though not every pair: each pair is a compile.
KINDS = [("u1", 1), ("u1", 3), ("u2", 1), ("u2", 4), ("f4", 1), ("f4", 3)]
BORDERS = {
    K.BORDER_CONSTANT: "constant",
    K.BORDER_REPLICATE: "edge",
    K.BORDER_REFLECT: "symmetric",
    K.BORDER_REFLECT_101: "reflect",
}
POISON = 77

# The axes of a larger image, slowest first, and the part of it that is the view, as start and step for y and x.
LAYOUTS = {
    "interleaved": ((0, 1, 2), None),
    "planar": ((2, 0, 1), None),
    "column-major": ((2, 1, 0), None),
    "region": ((0, 1, 2), [(2, 1), (3, 1)]),
    "column-major region": ((2, 1, 0), [(1, 1), (2, 1)]),
    "upside down with gaps": ((0, 1, 2), [(1, -1), (1, 2)]),
}

cv2.setNumThreads(1)
cv2.ipp.setUseIPP(False)


def noise(dtype, size, channels=1, seed=0):
    shape = size if channels == 1 else (*size, channels)
    if np.dtype(dtype).kind == "f":
        return np.random.default_rng(seed).random(shape, np.float32)
    return random_values(dtype, shape, seed)


def photograph(dtype, channels):
    picture = skimage.data.coins()[:131, :277] if channels == 1 else skimage.data.astronaut()[60:191, 90:367]
    picture = np.dstack([picture, 255 - picture[..., 0]]) if channels == 4 else picture
    return (picture * {"u1": 1.0, "u2": 257.0, "f4": 1 / 255}[dtype]).astype(dtype)


def samples(dtype, channels, sizes=SIZES):
    return [noise(dtype, size, channels, seed) for seed, size in enumerate(sizes)] + [photograph(dtype, channels)]


def padded(values, before, after, border, value=0):
    """`before` and `after` are (rows, columns)."""
    widths = [*zip(before, after, strict=True), (0, 0)][: values.ndim]
    return np.pad(
        values, widths, BORDERS[border], **({"constant_values": value} if border == K.BORDER_CONSTANT else {})
    )


def rounded(values, dtype):
    if np.dtype(dtype).kind == "f":
        return values.astype(dtype)
    return np.clip(np.floor(values + 0.5), np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def shares(method, old, new):
    """The matrix that resizes one axis."""
    edges = np.arange(new + 1) * old / new
    if method == "AREA":
        pixels = np.arange(old)
        return (np.minimum(edges[1:, None], pixels + 1) - np.maximum(edges[:-1, None], pixels)).clip(0) * new / old
    if method == "NEAREST":
        return np.eye(old)[(2 * np.arange(new) + 1) * old // (2 * new)]
    pixels = np.arange(-2, old + 2)
    d = abs((edges[1:, None] + edges[:-1, None] - 1) / 2 - pixels)
    keys = np.select([d < 1, d < 2], [1.25 * d**3 - 2.25 * d**2 + 1, -0.75 * (d**3 - 5 * d**2 + 8 * d - 4)])
    return (keys if method == "CUBIC" else (1 - d).clip(0)) @ np.eye(old)[pixels.clip(0, old - 1)]


class Placed:
    """A device array in one of the layouts. `frame` is the larger one round it, which is all poison."""

    def __init__(self, gpu, values, layout):
        axes, part = LAYOUTS[layout]
        self.gpu, axes = gpu, [axis for axis in axes if axis < values.ndim]
        self.part, shape = [], list(values.shape)
        for axis, (start, step) in enumerate(part or []):
            last = start + (shape[axis] - 1) * abs(step)
            self.part.append(slice(start, last + 1, step) if step > 0 else slice(last, start - 1, step))
            shape[axis] = last + 3
        self.expected = np.full(shape, POISON).astype(values.dtype)
        self.expected[tuple(self.part)] = values
        stored = gpu.upload(np.ascontiguousarray(self.expected.transpose(axes)))
        self.frame = gpu.permute(stored, np.argsort(axes).tolist())
        self.view = gpu.view(self.frame, *self.part)

    def read(self):
        """The view's values, once it is checked that nothing round them has changed."""
        found = self.gpu.download(self.frame)
        self.expected[tuple(self.part)] = values = found[tuple(self.part)]
        np.testing.assert_array_equal(found, self.expected, "written outside the destination")
        return values


def assert_close(found, expected, levels, note=""):
    """Integers may differ by `levels`; floats, by that many 65,536ths of the largest value or of 1."""
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape), note
    if expected.dtype.kind == "f":
        levels *= float(np.abs(expected[np.isfinite(expected)]).max(initial=1)) / 65536
    if levels == 0:
        assert_same(found, expected, note)  # a float does not hold every integer
    else:
        np.testing.assert_allclose(found + np.float64(0), expected + np.float64(0), rtol=0, atol=levels, err_msg=note)


def check(gpu, operation, values, expected, levels=0, layouts=tuple(LAYOUTS)):
    """Runs operation(source, into) in each layout: a whole image makes a new result, and a view fills a view."""
    for layout in layouts:
        with gpu.releasing():
            source = Placed(gpu, values, layout).view
            if LAYOUTS[layout][1] is None:
                found = gpu.download(operation(source, 0))
            else:
                destination = Placed(gpu, np.full_like(expected, POISON), layout)
                assert operation(source, destination.view) == destination.view
                found = destination.read()
        assert_close(found, expected, levels, f"{values.dtype}{list(values.shape)}, {layout}")


def inspected_by_opencv(scene):
    """The colour image and the mask that the examples' inspection makes of a scene's RGGB mosaic."""
    sites = (np.indices(scene.shape[:2]) % 2).sum(0)
    mosaic = scene if scene.ndim == 2 else np.choose(sites, np.moveaxis(scene, 2, 0))
    colour = cv2.cvtColor(mosaic, cv2.COLOR_BayerBG2RGB)
    smooth = cv2.GaussianBlur(cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY), (5, 5), 0)
    return colour, cv2.morphologyEx(cv2.threshold(smooth, 0, 255, cv2.THRESH_OTSU)[1], cv2.MORPH_OPEN, np.ones((3, 3)))
