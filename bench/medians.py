"""Large medians beside NPP's and CuPy's."""

import multiprocessing
import statistics
from concurrent.futures import ProcessPoolExecutor

import cupy
import cupyx.scipy.ndimage
import numpy as np
from device_timing import Timer
from image_cases import HEIGHT, WIDTH
from npp import Npp
from report import duration, print_table
from support.client import Client
from sweep import PATCH, Frames, frame
from sweep_cases import Form, median

KINDS = {"u1": ("u8", "8u"), "u2": ("u16", "16u"), "f4": ("f32", "32f")}
PEERS = {"NPP's Median": "", "NPP's MedianBorder": "MedianBorder", "CuPy": "CuPy"}


def time_peer(dtype: str, side: int, peer: str) -> float:
    values, inner = frame(dtype, 1, (HEIGHT, WIDTH)), np.s_[side:PATCH, side:PATCH]
    with Client("cuda") as gpu:
        timer = Timer(gpu)
        routes = Npp(timer.stream, (HEIGHT, WIDTH)).median(side, KINDS[dtype][1])
        route = (routes | {"CuPy": lambda x, y: cupyx.scipy.ndimage.median_filter(x, side, output=y)})[peer]
        source, result = cupy.asarray(values), cupy.zeros(values.shape, dtype)
        route(source[: 2 * PATCH], result[: 2 * PATCH])
        result.fill(0)
        # A large window takes up to seconds, so one call is enough.
        times = [timer.once(lambda: route(source, result), None) for _ in range(3 if side < 11 else 1)]
        expected = median(side).expected(values[: 2 * PATCH, : 2 * PATCH])[inner]
        np.testing.assert_array_equal(result[inner].get(), expected)
        timer.close()
    return statistics.median(times)


class Peers:
    """They run in a process of their own, since NPP makes a bad access with some windows, and that ends CUDA there."""

    def __init__(self) -> None:
        self.process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))

    def seconds(self, dtype: str, side: int, peer: str) -> float | None:
        try:
            return self.process.submit(time_peer, dtype, side, peer).result()
        except cupy.cuda.runtime.CUDARuntimeError:
            self.process.shutdown()
            self.process = Peers().process
            return None


def report(timer: Timer) -> None:
    peers, rows = Peers(), []
    for dtype, (name, _) in KINDS.items():
        with timer.gpu.releasing():
            frames = Frames(timer, Form(dtype))
            for side in 3, 5, 7, 9, 15, 31:
                times = [peers.seconds(dtype, side, peer) for peer in PEERS.values()]
                ours, _ = frames.measure(median(side))
                cells = [duration(time) if time else "faults" for time in (ours, *times)]
                rows.append([f"{side}×{side} {name}", *cells, f"{min(filter(None, times)) / ours:.1f}×"])
    peers.process.shutdown()
    print_table(["Median", "Keel", *PEERS, "Keel over the best"], rows)
