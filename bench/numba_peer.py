"""numba's time for the kernel that launches.c runs on a host array."""

import statistics
import time
import warnings
from typing import Any

import numpy as np

# numba-cuda still imports this name, which NumPy 2.5 dropped.
vars(np).setdefault("row_stack", np.vstack)

from numba import cuda  # noqa: E402

THREADS = 256
WARM_UP = 3


def add(x: Any, step: Any, n: int) -> None:
    i = cuda.grid(1)
    if i < n:
        x[i] += step


def seconds_on_host_array(dtype: type[np.floating[Any]], count: int, rounds: int) -> float:
    start_values = (np.arange(count) % 1000).astype(dtype)
    values, times = start_values.copy(), []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        launch = cuda.jit(add)[-(-count // THREADS), THREADS]
        for _ in range(WARM_UP + rounds):
            start = time.perf_counter()
            launch(values, dtype(1), count)
            times.append(time.perf_counter() - start)
    if not np.array_equal(values, start_values + len(times)):
        raise RuntimeError("numba's result is wrong")
    return statistics.median(times[WARM_UP:])
