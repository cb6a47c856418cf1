"""How long a first call takes, with nothing in the kernel cache."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import skimage.data
from report import print_table
from support.abi import counter, keel
from support.client import Client
from support.tour import examples
from sweep import empty
from sweep_cases import FORMS, OPERATIONS, SHOWN_SIDES, WINDOWS, Form

SHOWN = 5


def seconds_for(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def report(inspection: Path) -> None:
    keel.setting_set("cache_dir", "off")
    times = {}
    with Client("cuda") as gpu:
        sources = {name: empty(gpu, FORMS[name]) for name in ("u8", "RGB f32")}
        jobs = {
            f"{example.name} {dtype}, example {at}": partial(example.run, gpu)
            for dtype in ("u1", "f4")
            for at, example in enumerate(examples(gpu, dtype))
        }
        for name, work in OPERATIONS.items():
            jobs |= {f"{name}, {form}": partial(work.keel, gpu, source, 0) for form, source in sources.items()}
        sides = [*SHOWN_SIDES, 19]
        for name, (make, dtype, last) in WINDOWS.items():
            source = empty(gpu, Form(dtype))
            jobs |= {f"{name}, {side}": partial(make(side).keel, gpu, source, 0) for side in sides if side <= last}
        before = counter("compilations")
        for name, job in jobs.items():
            with gpu.releasing():
                times[name] = seconds_for(job)
        compiled = counter("compilations") - before
    keel.setting_set("cache_dir", None)
    slowest = sorted(times, key=times.__getitem__, reverse=True)[:SHOWN]
    header = [f"The slowest of {len(jobs)} first calls, which compile {compiled} kernels", "Seconds"]
    print_table(header, [[name, f"{times[name]:.2f}"] for name in slowest])

    with tempfile.TemporaryDirectory() as folder:
        cv2.imwrite(f"{folder}/coins.png", skimage.data.coins())
        command, environment = [str(inspection), "coins.png", "out.png"], os.environ | {"KEEL_CACHE_DIR": folder}
        run = partial(subprocess.run, command, env=environment, cwd=folder, check=True, capture_output=True)
        rows = [[name, f"{seconds_for(run):.2f}"] for name in ("With an empty cache", "Again")]
    print_table(["`examples/inspect.c`, whole", "Seconds"], rows)
