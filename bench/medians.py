"""Large medians beside NPP's and CuPy's."""

import cupy
import cupyx.scipy.ndimage
import numpy as np
from device_timing import Timer
from image_cases import HEIGHT, WIDTH
from npp import Npp
from report import duration, print_table
from sweep import PATCH, Frames
from sweep_cases import Form, median

KINDS = {"u1": ("u8", "8u"), "u2": ("u16", "16u"), "f4": ("f32", "32f")}


def cells(timer: Timer, npp: Npp, frames: Frames, side: int) -> list[str]:
    (name, kind), work = KINDS[frames.values.dtype.str[1:]], median(side)
    source, inner = cupy.asarray(frames.values), np.s_[side:PATCH, side:PATCH]
    routes = [*npp.median(side, kind).values(), lambda x, y: cupyx.scipy.ndimage.median_filter(x, side, output=y)]
    expected, times = work.expected(frames.values[: 2 * PATCH, : 2 * PATCH])[inner], []
    for route in routes:
        result = cupy.zeros_like(source)
        # A call takes up to seconds, so the L2 plays no part, and one is enough.
        times += timer.seconds([lambda _: route(source, result)], False, 1, 3 if side < 11 else 1)  # noqa: B023
        np.testing.assert_array_equal(result[inner].get(), expected)
    ours, _ = frames.measure(work)
    return [f"{side}×{side} {name}", *map(duration, [ours, min(times[:-1]), times[-1]]), f"{min(times) / ours:.0f}×"]


def report(timer: Timer) -> None:
    npp, rows = Npp(timer.stream, (HEIGHT, WIDTH)), []
    for dtype in KINDS:
        with timer.gpu.releasing():
            frames = Frames(timer, Form(dtype))
            rows += [cells(timer, npp, frames, side) for side in (3, 5, 7, 9, 15, 31)]
    print_table(["Median", "Keel", "NPP's better route", "CuPy", "Keel is"], rows)
