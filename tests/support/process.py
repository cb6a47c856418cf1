"""Child processes, with the environment that selects a device, and what a process holds."""

import ctypes as c
import functools
import os
import re
import subprocess
from pathlib import Path

from .abi import IS_WINDOWS, LIBRARY, ROOT, library

BUILD = ROOT / "build"
COMMAND = LIBRARY.with_name("keel.exe" if IS_WINDOWS else "keel")
NVCC = ROOT / ".tools/nvcc/nvidia/cu13"
NVRTC_OLDEST = ROOT / ".tools/nvrtc-oldest/nvidia/cuda_nvrtc/lib"
ISOLATED = "KEEL_TEST_PREFIX"


def device_for(target):
    return os.environ.get(ISOLATED, "") + ("cpu" if target == "cpu" else "cuda")


def environment_for(target):
    """`target` is cpu, cuda, or standin: the cuda device on the stand-in driver."""
    environment = {"KEEL_DEVICE": device_for(target)}
    if target == "standin":
        environment["LD_LIBRARY_PATH"] = f"{BUILD / 'standin'}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        environment["KEEL_CUDA_LIBRARIES"] = str(BUILD / "standin/libraries")
    return environment


def run(command, target, *, timeout=240, status=0, cwd=None, **variables):
    # Children measure the GPU's free memory, which a context lingering here would change under them.
    library.keel_shutdown()
    environment = os.environ | environment_for(target) | {name: str(value) for name, value in variables.items()}
    result = subprocess.run(
        [str(part) for part in command],
        env=environment,
        cwd=cwd,
        timeout=timeout,
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert result.returncode == status, f"status {result.returncode}\n{result.stdout}\n{result.stderr}"
    return result


def thread_names():
    names = []
    for task in [] if IS_WINDOWS else os.listdir("/proc/self/task"):
        try:
            with open(f"/proc/self/task/{task}/comm") as name:
                names.append(name.read().strip())
        except OSError:
            continue
    return names


class HeapReport(c.Structure):
    """glibc's mallinfo2."""

    _fields_ = [("before", c.c_size_t * 7), ("in_use", c.c_size_t), ("after", c.c_size_t * 2)]


@functools.cache
def mallinfo2():
    """Looking it up takes some heap, so that is done only once."""
    return c.CFUNCTYPE(HeapReport)(("mallinfo2", c.CDLL(None)))


def heap_in_use():
    return mallinfo2()().in_use


def resident_bytes(process="self"):
    return 1024 * int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1])
