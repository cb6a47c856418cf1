"""The calls behind the stored bundles and launches of built-in kernels. Like those files, they never change."""

import cv2
import numpy as np

from .abi import K, keel
from .client import Array, argument
from .images import noise
from .ops import components, evaluate, image, reduce


def disc(side):
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))


def each_operation(gpu):
    size, line = (40, 60), np.full(5, 0.2)
    gray, colour, data = (gpu.upload(noise(*kind)) for kind in [("u1", size), ("u1", size, 3), ("u1", (3600,))])
    coordinates, table = gpu.upload(noise("f4", size) * 40), gpu.upload(noise("u1", (256,)))
    tilt = np.array([[1, 0.1, 2], [0, 0.9, 1], [0.001, 0, 1]])
    numbers = gpu.upload(np.arange(100_000, dtype="f4") % 7)
    positions = gpu.make(keel.find, numbers, 9, 0)
    results = [
        image(gpu, "gaussian", gray, 5, 5, 0, 0),
        image(gpu, "gaussian", colour, 41, 3, 0, 0),
        image(gpu, "box", gray, 15, 15),
        image(gpu, "sobel", gray, 1, 0, 3),
        image(gpu, "convolve", gray, np.eye(3) / 3, 3, 3),
        image(gpu, "convolve_separable", gray, line, 5, line, 5),
        image(gpu, "median", gray, 5),
        image(gpu, "erode", gray, None, 3, 3),
        image(gpu, "dilate", colour, None, 15, 15),
        image(gpu, "open", gray, disc(15), 15, 15),
        image(gpu, "close", colour, None, 70, 3),
        image(gpu, "unpack", data, K.MONO12P, 60, 40),
        image(gpu, "demosaic", gray, K.BAYER_RGGB),
        image(gpu, "demosaic", gray, K.BAYER_RGGB, method=K.DEMOSAIC_MALVAR),
        image(gpu, "flat_field", colour, gray, coordinates),
        image(gpu, "convert_color", colour, K.COLOR_RGB, K.COLOR_BGR),
        image(gpu, "color_matrix", colour, np.eye(3) / 2, 3, 3, 0),
        image(gpu, "lookup", gray, table),
        image(gpu, "resize", colour, 30, 20, K.INTERPOLATE_AREA),
        image(gpu, "flip", colour, K.FLIP_VERTICAL),
        image(gpu, "rotate90", colour, 1),
        image(gpu, "warp_affine", gray, tilt[:2], 0, 0),
        image(gpu, "warp_perspective", gray, tilt, 0, 0, interpolation=K.INTERPOLATE_CUBIC),
        image(gpu, "remap", colour, coordinates, coordinates),
        image(gpu, "letterbox", colour, 32, 32, dtype="f2"),
        image(gpu, "threshold", gray, argument(0.5)),
        image(gpu, "otsu_level", gray),
        image(gpu, "threshold_otsu", gray),
        image(gpu, "threshold_adaptive", gray, K.ADAPTIVE_MEAN, 15, 0),
        image(gpu, "histogram", colour),
    ]
    found = components(gpu, evaluate(gpu, "x > t", bool, x=gray, t=128))
    results += [reduce(gpu, gray, "mean_and_deviation"), *map(Array, [found.count, found.labels, found.blobs])]
    results += [reduce(gpu, numbers, "sum"), reduce(gpu, gray, "max_position", (0,))]
    return [*results, gpu.make(keel.take, numbers, positions, 0)]


def large_windows_and_arrays(gpu):
    """Each has a tuned way in later releases."""
    gray, deep, floats = (gpu.upload(noise(dtype, (512, 512))) for dtype in ("u1", "u2", "f4"))
    colour, turned = gpu.upload(noise("u1", (256, 512), 3)), gpu.permute(floats, [1, 0])
    return [
        image(gpu, "gaussian", gray, 5, 5, 0, 0),
        image(gpu, "gaussian", floats, 25, 25, 0, 0),
        image(gpu, "gaussian", floats, 61, 61, 0, 0),
        image(gpu, "box", gray, 51, 51),
        image(gpu, "threshold_adaptive", gray, K.ADAPTIVE_MEAN, 101, 0),
        image(gpu, "erode", gray, None, 101, 101),
        image(gpu, "dilate", deep, None, 41, 41),
        image(gpu, "erode", gray, disc(11), 11, 11),
        image(gpu, "dilate", deep, disc(31), 31, 31),
        image(gpu, "median", gray, 3),
        image(gpu, "resize", colour, 256, 128, K.INTERPOLATE_LINEAR),
        image(gpu, "histogram", gray),
        image(gpu, "histogram", deep),
        image(gpu, "otsu_level", deep),
        gpu.copy(turned, gpu.empty("f4", (512, 512))),
        evaluate(gpu, "a + b", "f4", a=floats, b=turned),
        reduce(gpu, gpu.reshape(floats, (65536, 4)), "sum", (1,)),
        reduce(gpu, gpu.reshape(floats, (4, 65536)), "sum", (0,)),
        gpu.make(keel.find, gpu.reshape(gray, (512 * 512,)), 1000, 0),
    ]
