"""Work on large arrays whose layout or values decide its speed, beside the memory floor and CuPy."""

from collections.abc import Callable
from typing import Any

import cupy
import numpy as np
from device_timing import Timer
from image_cases import HEIGHT, WIDTH, Pixels
from report import print_table
from skimage.filters import threshold_otsu
from support.client import Client, shape_of
from support.images import noise
from support.ops import evaluate, operate, reduce
from sweep import Frames, frame
from sweep_cases import Form, Work, call

COUNT = 64 << 20
# From the client, and the source's and the destination's handles.
Ours = Callable[[Client, int, int], object]


def transpose(gpu: Client, source: int, into: int) -> object:
    return gpu.copy(gpu.permute(source, [1, 0]), into)


def transposed(x: Any) -> Any:
    return x.T.copy()


def symmetrise(gpu: Client, source: int, into: int) -> object:
    return evaluate(gpu, "a + b", 0, into, a=source, b=gpu.permute(source, [1, 0]))


def sum_along(axis: int) -> Ours:
    return lambda gpu, source, into: reduce(gpu, source, "sum", (axis,), into=into)


def find(gpu: Client, source: int, into: int) -> object:
    return operate(gpu, "find", source, shape_of(into)[0], into=into)


def cells(timer: Timer, copy_rate: float, name: str, values: Pixels, ours: Ours, theirs: Any) -> list[str]:
    gpu, their_source = timer.gpu, cupy.asarray(values)
    expected = theirs(their_source)
    with gpu.releasing():
        source, result = gpu.upload(values), gpu.zeros(expected.dtype, expected.shape)
        keel, peer = timer.seconds([lambda _: ours(gpu, source, result), lambda _: theirs(their_source)], False, 8, 7)
        np.testing.assert_allclose(gpu.download(result)[::61], expected[::61].get(), 1e-6)
    floor = (values.nbytes + expected.nbytes) / copy_rate
    return [name, *[f"{time * 1e6:.0f}" for time in (keel, floor, peer)], f"{keel / floor:.2f}", f"{peer / keel:.2f}×"]


def arrays(timer: Timer, copy_rate: float) -> None:
    floats, square = noise("f4", (COUNT,)), (8192, 8192)
    small, doubles = noise("u1", (16384, 16384)), floats[: 5001 * 7001].astype("f8").reshape(5001, 7001)
    jobs: list[tuple[str, Pixels, Ours, Any]] = [
        ("Transpose 8192² f32", floats.reshape(square), transpose, transposed),
        ("Transpose 16384² u8", small, transpose, transposed),
        ("Transpose 16001² u8", small.ravel()[: 16001**2].reshape(16001, -1), transpose, transposed),
        ("Transpose 8192×16384 u16", small.view("u2").reshape(8192, -1), transpose, transposed),
        ("Transpose 11001² u16", small.view("u2").ravel()[: 11001**2].reshape(11001, -1), transpose, transposed),
        ("Transpose 5001×7001 f64", doubles, transpose, transposed),
        ("Transpose 16 Mi×4 f32", floats.reshape(-1, 4), transpose, transposed),
        ("`a + a.T`, 8192² f32", floats.reshape(square), symmetrise, lambda x: x + x.T),
        ("`a + a.T`, 8001² f32", floats[: 8001**2].reshape(8001, -1), symmetrise, lambda x: x + x.T),
    ]
    for length in 2, 3, 4, 16, 50, 100:
        whole = floats[: COUNT // length * length]
        jobs += [
            (f"Sum of 64 Mi f32, last axis of {length}", whole.reshape(-1, length), sum_along(1), lambda x: x.sum(1)),
            (f"Sum of 64 Mi f32, first axis of {length}", whole.reshape(length, -1), sum_along(0), lambda x: x.sum(0)),
        ]
    jobs += [
        ("Find half of 64 Mi bool", floats < 0.5, find, cupy.flatnonzero),
        ("Find half of 64 Mi f32", floats * (floats < 0.5), find, cupy.flatnonzero),
        ("Find 1% of 64 Mi bool", floats < 0.01, find, cupy.flatnonzero),
    ]
    header = ["Work", "Keel µs", "Floor µs", "CuPy µs", "÷ floor", "Over CuPy"]
    print_table(header, [cells(timer, copy_rate, *job) for job in jobs])


def deep_pixels(timer: Timer) -> None:
    def counts(x: Pixels) -> Pixels:
        return np.bincount(x.ravel(), minlength=65536)

    works = [
        Work(call("histogram"), counts),
        Work(call("otsu_level"), lambda x: np.asarray(threshold_otsu(hist=counts(x))), 16),
    ]
    images = {"Noise": noise("u2", (HEIGHT, WIDTH)), "Noise on slopes": frame("u2", 1, (HEIGHT, WIDTH))}
    images |= {f"{name}, 12 bits": values >> 4 for name, values in images.items()}
    images["A saturated half"] = images["Noise, 12 bits"] | np.uint16(4095) * (np.arange(HEIGHT)[:, None] < HEIGHT / 2)
    rows = []
    for name, values in images.items():
        with timer.gpu.releasing():
            frames = Frames(timer, Form("u2"), values)
            rows.append([name, *[f"{frames.measure(work)[0] * 1e6:.1f}" for work in works]])
    print_table(["A frame of u16", "Histogram µs", "Otsu's level µs"], rows)
