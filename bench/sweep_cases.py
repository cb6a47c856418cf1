"""What the sweep goes through: operations with their right answers, and the forms that a frame can take."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from image_cases import HEIGHT, WIDTH, Pixels
from numpy.lib.stride_tricks import sliding_window_view
from support.abi import K
from support.client import Client, argument, shape_of
from support.ops import image, reduce

REPLICATE = cv2.BORDER_REPLICATE


@dataclass(frozen=True)
class Form:
    dtype: str = "u1"
    channels: int = 1
    order: str = "C"
    size: tuple[int, int] = (HEIGHT, WIDTH)
    # How far into a larger frame the view begins, on both axes.
    inset: int = 0


@dataclass(frozen=True)
class Work:
    # From the client, and the source's and the destination's handles.
    keel: Callable[[Client, int, int], int]
    expected: Callable[[Pixels], Pixels]
    levels: float = 0
    # How far a window reaches. Such a result is checked at its corners and its middle, and any other whole.
    reach: int | None = None


def call(name: str, *arguments: object, **options: object) -> Callable[[Client, int, int], int]:
    return lambda gpu, source, into: int(image(gpu, name, source, *arguments, into=into, **options))


def gaussian(side: int) -> Work:
    keel = call("gaussian", side, side, 0, 0, border=K.BORDER_REPLICATE)
    return Work(keel, lambda x: cv2.GaussianBlur(x.astype("f4"), (side, side), 0, borderType=REPLICATE), 1, side // 2)


def box(side: int) -> Work:
    keel = call("box", side, side, border=K.BORDER_REPLICATE)
    return Work(keel, lambda x: cv2.blur(x.astype("f8"), (side, side), borderType=REPLICATE), 1, side // 2)


def adaptive_mean(side: int) -> Work:
    def expected(x: Pixels) -> Pixels:
        return np.asarray(255 * (x > np.floor(box(side).expected(x) + 0.5)))

    return Work(call("threshold_adaptive", K.ADAPTIVE_MEAN, side, 0), expected, 0, side // 2)


def square(side: int) -> Work:
    return Work(call("erode", None, side, side), lambda x: cv2.erode(x, np.ones((side, side), "u1")), 0, side // 2)


def disc(side: int) -> Work:
    mask = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
    return Work(call("erode", mask, side, side), lambda x: cv2.erode(x, mask), 0, side // 2)


def median(side: int) -> Work:
    def expected(x: Pixels) -> Pixels:
        wide = np.pad(x, [(side // 2, side // 2)] * 2 + [(0, 0)] * (x.ndim - 2), "edge")
        windows = sliding_window_view(sliding_window_view(wide, side, 0), side, 1)
        return np.asarray(np.median(windows, (-2, -1)))

    return Work(call("median", side), expected, 0, side // 2)


def white(x: Pixels) -> int:
    return 1 if x.dtype.kind == "f" else np.iinfo(x.dtype).max + 1


def counts(x: Pixels) -> Pixels:
    bins = (x.reshape(x.shape[0] * x.shape[1], -1) * np.float32(256 / white(x))).astype("u1")
    return np.array([cv2.calcHist([channel.copy()], [0], None, [256], [0, 256]) for channel in bins.T]).squeeze()


# The points that this samples lie on OpenCV's grid of 32nds, so that it is exact too.
TURN = np.array([[0.875, 0.5, -300], [-0.5, 0.875, 1100]])


def turned(x: Pixels) -> Pixels:
    return cv2.warpAffine(x.astype("f4"), TURN, x.shape[1::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def halve(gpu: Client, source: int, into: int) -> int:
    height, width = shape_of(source)[:2]
    return int(image(gpu, "resize", source, width // 2, height // 2, K.INTERPOLATE_LINEAR, into=into))


OPERATIONS = {
    "threshold": Work(call("threshold", argument(0.5), mode=K.THRESHOLD_TO_ZERO), lambda x: x * (x > 0.5), 0, 0),
    "Gaussian 5": gaussian(5),
    "Gaussian 15": gaussian(15),
    "Gaussian 61": gaussian(61),
    "box 15": box(15),
    "box 101": box(101),
    "Sobel": Work(call("sobel", 0, 1, 3), lambda x: cv2.Sobel(x, cv2.CV_32F, 0, 1), 1, 1),
    "erode 3": square(3),
    "erode 15": square(15),
    "erode 101": square(101),
    "disc 31": disc(31),
    "median 3": median(3),
    "median 5": median(5),
    "median 15": median(15),
    "resize to half": Work(halve, lambda x: cv2.resize(x.astype("f4"), (x.shape[1] // 2, x.shape[0] // 2)), 1),
    "affine warp": Work(call("warp_affine", TURN, 0, 0, flags=K.INVERSE_MAP), turned, 1),
    "quarter turn": Work(call("rotate90", 1), lambda x: np.rot90(x, 1)),
    "histogram of 256": Work(call("histogram", bins=256), counts),
    "mean and deviation": Work(
        lambda gpu, source, into: int(reduce(gpu, source, "mean_and_deviation", into=into)),
        lambda x: np.ravel(cv2.meanStdDev(x.reshape(len(x), -1))),
        0.01,
    ),
}

FORMS = {
    "u8": Form(),
    "u16": Form("u2"),
    "f32": Form("f4"),
    "RGB": Form(channels=3),
    "RGBA": Form(channels=4),
    "RGB u16": Form("u2", 3),
    "RGB f32": Form("f4", 3),
    "Column-major RGB": Form(channels=3, order="F"),
    "Odd width": Form(size=(HEIGHT, WIDTH - 1)),
    "Region": Form(inset=3),
    "Tall": Form(size=(32400, 256)),
    "Wide": Form(size=(256, 32400)),
}

SHOWN_SIDES = [3, 5, 7, 9, 11, 15, 21, 31, 35, 45, 61, 91, 121, 181, 255, 361, 511]
# These lie on both sides of each change from one kernel to another.
SIDES = sorted({*SHOWN_SIDES, *range(3, 68, 2), 125, 127, 129, 257, 259})
# Each with its type and its largest side.
WINDOWS = {
    "Gaussian f32": (gaussian, "f4", 511),
    "Gaussian u8": (gaussian, "u1", 511),
    "box u8": (box, "u1", 511),
    "adaptive mean u8": (adaptive_mean, "u1", 511),
    "erode by a square u8": (square, "u1", 511),
    "erode by a disc u8": (disc, "u1", 127),
    "median u8": (median, "u1", 31),
    "median u16": (median, "u2", 31),
    "median f32": (median, "f4", 31),
}
