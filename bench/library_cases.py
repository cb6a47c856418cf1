"""FFTs, products, solves, factorisations and convolutions, beside CuPy's.

These are times on the host's clock, since small cases are bound by the host and some calls wait for the device.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import cupy
import cupyx.scipy.signal
import numpy as np
from report import print_table
from support.abi import K, keel, types
from support.client import Client, random_values
from support.ops import operate, options_for

ROUNDS, SECONDS_FOR_A_ROUND = 5, 0.02


@dataclass
class Case:
    title: str
    name: str
    inputs: list[Any]
    peer: Callable[..., Any]
    # What follows the inputs in the C function's parameters.
    rest: list[Any] = field(default_factory=list)
    tolerance: float = 1e-4


def solvable(dtype: str, shape: tuple[int, ...]) -> Any:
    return (random_values(dtype, shape) + 3 * np.sqrt(shape[-1]) * np.eye(shape[-1])).astype(dtype)


def transforms() -> Iterator[Case]:
    shapes = [(64,), (64, 64), (1024, 1024), (4096, 4096), (2160, 3840), (256, 256, 256), (1009, 1013), (1_000_003,)]
    for dtype, shape in [*(("c8", shape) for shape in shapes), ("c16", (2048, 2048))]:
        values = random_values(dtype, shape)
        yield Case("FFT", "fft", [values], cupy.fft.fftn, [None])
        yield Case("Inverse FFT", "inverse_fft", [values], cupy.fft.ifftn, [None])
    for shape in (64, 64), (2160, 3840):
        values = random_values("f4", shape)
        yield Case("FFT", "fft", [values], cupy.fft.fftn, [None])
        yield Case("Real FFT", "real_fft", [values], cupy.fft.rfftn, [None])
        yield Case("Inverse real FFT", "inverse_real_fft", [np.fft.rfftn(values)], cupy.fft.irfftn, [None])
    for axis in range(3):
        along = options_for("fft", {"axes": 1 << axis})
        values = random_values("c8", (256, 256, 256))
        yield Case(f"FFT along {axis}", "fft", [values], partial(cupy.fft.fft, axis=axis), [along])


def algebra() -> Iterator[Case]:
    shapes = [(16, 16), (256, 256), (1023, 1023), (4096, 4096), (1000, 64, 64), (100_000, 4, 4)]
    for dtype, shape in [*(("f4", shape) for shape in shapes), ("f8", (4096, 4096)), ("c8", (1024, 1024))]:
        a, b = solvable(dtype, shape), random_values(dtype, shape, 1)
        # With a status array a call does not wait, and neither does CuPy's, which checks nothing.
        side, status = b[..., :1].copy(), np.zeros(shape[:-2], "i4")
        yield Case("Product", "matmul", [a, b], cupy.matmul, [None])
        yield Case("Solve for one side", "solve", [a, side], cupy.linalg.solve, [status], 1e-3)
        if len(shape) == 2 and shape[0] < 1000:
            yield Case("The same, waiting for its status", "solve", [a, side], cupy.linalg.solve, [0], 1e-3)
        if len(shape) == 2 and shape[0] > 1000:
            yield Case("Solve for 8 sides", "solve", [a, b[:, :8].copy()], cupy.linalg.solve, [status], 1e-3)
        yield Case("Inverse", "inverse", [a], cupy.linalg.inv, [status], 1e-3)
    a, b = random_values("f4", (4096, 4096)), np.asfortranarray(random_values("f4", (4096, 4096), 1))
    yield Case("Product with a transpose", "matmul", [a, b], cupy.matmul, [None])
    for shape in (16, 16), (256, 256), (1024, 1024), (8192, 128), (1000, 16, 16):
        a = random_values("f4", shape)
        yield Case("SVD", "svd", [a], partial(cupy.linalg.svd, full_matrices=False), [K.FACTOR_REDUCED], 1e-3)
        yield Case("Singular values", "singular_values", [a], partial(cupy.linalg.svd, compute_uv=False), [], 1e-3)


def convolutions() -> Iterator[Case]:
    peer = partial(cupyx.scipy.signal.fftconvolve, mode="same")
    for side in 3, 7, 15, 21, 32:
        inputs = [random_values("f4", (2160, 3840)), random_values("f4", (side, side), 1)]
        for method in "automatic", "direct", "fft":
            rest = [K.CONVOLVE_SAME, getattr(K, f"CONVOLVE_{method.upper()}")]
            yield Case(f"Convolution with {side}×{side}, {method}", "convolve", inputs, peer, rest)


def seconds_of(call: Callable[[], object], wait: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        call()
    wait()
    return (time.perf_counter() - start) / calls


def measure(gpu: Client, case: Case) -> list[str]:
    theirs = [cupy.asarray(values) for values in case.inputs]
    expected = case.peer(*theirs)
    with gpu.releasing():
        arguments = [gpu.upload(given) if isinstance(given, np.ndarray) else given for given in case.inputs + case.rest]
        function: Any = getattr(keel, case.name)
        if case.name == "svd":
            results = operate(gpu, case.name, *arguments)
            destinations, checked, expected = types["keel_svd_arrays"](**results), results["values"], expected[1]
        else:
            destinations = checked = gpu.make(function, *arguments, 0)
        sides = [
            (partial(function, gpu.handle, *arguments, destinations, None), gpu.synchronize),
            (partial(case.peer, *theirs), cupy.cuda.get_current_stream().synchronize),
        ]
        calls = max(1, round(SECONDS_FOR_A_ROUND / max(seconds_of(*side, 2) for side in sides)))
        times = [[seconds_of(*side, calls) for side in sides] for _ in range(ROUNDS)]
        error = float(abs(cupy.asarray(gpu.download(checked)) - expected).max() / abs(expected).max())
    if not error <= case.tolerance:
        raise AssertionError(f"{case.title} differs from CuPy's by {error}")
    ours, peers = (statistics.median(of_side) for of_side in zip(*times, strict=True))
    name = f"{case.title}, {case.inputs[0].dtype}, {'×'.join(map(str, case.inputs[0].shape))}"
    return [name, f"{ours * 1e6:.0f}", f"{peers * 1e6:.0f}", f"{ours / peers:.2f}"]


def report(gpu: Client) -> None:
    for cases in transforms(), algebra(), convolutions():
        print_table(["Work", "Keel, µs", "CuPy, µs", "Keel's time over CuPy's"], [measure(gpu, case) for case in cases])
