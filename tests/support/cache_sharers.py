"""Eight processes on one cache folder, in each of its states. It needs a mount namespace of its own."""

import contextlib
import json
import multiprocessing
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from .abi import counter
from .client import Client, exact


def share(number):
    before = counter("compilations")
    for value in [1, 2, 1, 2][:: 1 if number % 2 else -1]:
        with Client() as gpu:
            kernel = gpu.compile("__global__ void k(int *out) { *out = N; }", "k", defines=[f"N={value}"])
            gpu.launch(kernel, exact(1, 1), out := np.zeros(1, "i4"))
            assert out == value
    return counter("compilations") - before


def cut_short(entries):
    for entry in entries:
        with contextlib.suppress(FileNotFoundError):
            os.truncate(entry, entry.stat().st_size // 2)


def main(folder):
    def mount(options):
        subprocess.run(["mount", "-t", "tmpfs", "-o", options, "none", folder], check=True)

    def compilations(meanwhile=lambda: None):
        shared = pool.map_async(share, range(8), 1)
        while not shared.ready():
            meanwhile()
            time.sleep(0.001)
        return sum(shared.get())

    mount("size=1m,mode=700")
    with multiprocessing.get_context("spawn").Pool(8) as pool:
        counts = {"cold": compilations(), "warm": compilations()}
        # The eight may finish before this process runs again.
        cut_short(folder.iterdir())
        counts["truncated all along"] = compilations(lambda: cut_short(folder.iterdir()))
        share(0)
        mount("remount,ro")
        counts["read-only"] = compilations()
        mount("remount,rw")
        cut_short(list(folder.iterdir())[:1])
        mount("remount,ro")
        counts["read-only with one cut short"] = compilations()
        mount("remount,rw")
        with contextlib.suppress(OSError):
            (folder / "ballast").write_bytes(bytes(2 << 20))
        counts["full with one cut short"] = compilations()
    assert len(list(folder.iterdir())) == 3, "a failed write must leave nothing"
    print(json.dumps(counts))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
