"""CuPy's time for the frames of workspaces.c."""

import statistics
import time

import cupy

ARRAYS, FRAMES, ROUNDS = 10, 100, 101


def seconds_to_allocate(size: int) -> float:
    """For one array, made and dropped."""
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        for _ in range(FRAMES):
            frame = [cupy.empty(size, cupy.uint8) for _ in range(ARRAYS)]
            del frame
        times.append((time.perf_counter() - start) / (FRAMES * ARRAYS))
    return statistics.median(times)
