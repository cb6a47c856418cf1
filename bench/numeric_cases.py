"""Running sums, sorts, medians, random numbers and volume filters, beside CuPy, PyTorch and the memory floor."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import cupy
import cupyx.scipy.ndimage
import numpy as np
import torch
from device_timing import Timer
from report import print_table
from support.abi import K
from support.client import Client
from support.ops import counted, operate, reduce

COUNT = 64 << 20


@dataclass
class Case:
    name: str
    dtype: str
    shape: tuple[int, ...]
    # From the client, and the source's and the destination's handles.
    ours: Callable[[Client, int, int], object]
    cupy: Callable[[Any], Any]
    torch: Callable[[Any], Any] | None = None
    tolerance: float = 0


def calling(name: str, *arguments: object) -> Callable[[Client, int, int], object]:
    return lambda gpu, source, into: operate(gpu, name, source, *arguments, into=into)


def median_along(axis: int) -> Callable[[Client, int, int], object]:
    return lambda gpu, source, into: reduce(gpu, source, "median", (axis,), into=into)


def cases() -> Iterator[Case]:
    lines = [("f4", (COUNT,), 0), ("f4", (1_000_003,), 0), ("f8", (COUNT // 2,), 0), ("f4", (COUNT // 64, 64), 1)]
    lines += [("f4", (8191, 8191), 1), ("f4", (8191, 8191), 0)]
    for dtype, shape, axis in lines:
        # The peers add f32 in f32.
        sums = partial(cupy.cumsum, axis=axis), partial(torch.cumsum, dim=axis)
        ours = calling("accumulate", K.REDUCE_SUM, axis)
        yield Case(f"Cumulative sum along {axis}", dtype, shape, ours, *sums, tolerance=1e-4)
    for dtype, shape, axis in [*lines, ("i2", (COUNT,), 0), ("f4", (COUNT // 1000, 1000), 1)]:
        sorts = partial(cupy.sort, axis=axis), partial(torch.sort, dim=axis)
        yield Case(f"Sort along {axis}", dtype, shape, calling("sort", axis), *sorts)
    yield Case("Sort's positions", "f4", (COUNT,), calling("sort_positions", 0), cupy.argsort, torch.argsort)
    for dtype, shape, axis in [*lines[:3], ("f4", (2048, 8191), 1)]:
        medians = partial(cupy.median, axis=axis)
        yield Case(f"Median along {axis}", dtype, shape, median_along(axis), medians, tolerance=1e-6)
    volumes = [("f4", (512, 512, 256), sigma) for sigma in (1, 2, 5, 8)]
    for dtype, shape, sigma in [*volumes, ("f4", (509, 511, 255), 2), ("f8", (512, 512, 128), 2)]:
        ours = calling("gaussian_filter", *counted([sigma] * 3), 0)
        smooth = partial(cupyx.scipy.ndimage.gaussian_filter, sigma=sigma)
        yield Case(f"Gaussian, σ = {sigma}", dtype, shape, ours, smooth, tolerance=1e-5)


def cells(name: str, floor: float, seconds: list[float]) -> list[str]:
    keel, *peers = seconds
    times = [f"{time * 1e6:.0f}" for time in (floor, *seconds)]
    return [name, *times, *[""] * (2 - len(peers)), f"{min(peers) / keel:.2f}×"]


def measure(timer: Timer, copy_rate: float, case: Case) -> list[str]:
    gpu, values = timer.gpu, (np.random.default_rng(0).random(case.shape) * 30_000).astype(case.dtype)
    theirs, tensor = cupy.asarray(values), torch.from_numpy(values).cuda()
    expected = case.cupy(theirs).get()
    with gpu.releasing():
        source, result = gpu.upload(values), gpu.zeros(expected.dtype, expected.shape)
        sides = [lambda _: case.ours(gpu, source, result), lambda _: case.cupy(theirs)]
        if peer := case.torch:
            sides.append(lambda _: peer(tensor))
        seconds = timer.seconds(sides, False, 4, 5)
        np.testing.assert_allclose(gpu.download(result).ravel()[::61], expected.ravel()[::61], case.tolerance)
    name = f"{case.name}, {case.dtype}, {'×'.join(map(str, case.shape))}"
    return cells(name, (values.nbytes + expected.nbytes) / copy_rate, seconds)


def normals(timer: Timer, copy_rate: float, dtype: str) -> list[str]:
    gpu, theirs = timer.gpu, cupy.random.RandomState(1)
    tensor = torch.from_numpy(np.empty(COUNT, dtype)).cuda()
    with gpu.releasing():
        generator, target = gpu.upload(np.array([1, 0], "u8")), gpu.zeros(dtype, (COUNT,))
        sides = [
            lambda _: operate(gpu, "random_normal", generator, target, 0, 1),
            lambda _: theirs.standard_normal(COUNT, dtype),
            lambda _: tensor.normal_(),
        ]
        seconds, drawn = timer.seconds(sides, False, 4, 5), gpu.download(target)
    np.testing.assert_allclose([drawn.mean(dtype="f8"), drawn.std(dtype="f8")], [0, 1], 0, 1e-3)
    return cells(f"Normal numbers, {dtype}, {COUNT}", drawn.nbytes / copy_rate, seconds)


def report(timer: Timer, copy_rate: float) -> None:
    with torch.cuda.stream(torch.cuda.ExternalStream(timer.stream)):
        rows = [measure(timer, copy_rate, case) for case in cases()]
        rows += [normals(timer, copy_rate, dtype) for dtype in ("f4", "f8")]
    print_table(["Work", "Floor, µs", "Keel, µs", "CuPy, µs", "PyTorch, µs", "Keel's speed over the better"], rows)
