"""Nothing grows while a frame loop calls every export, in the host or in an isolated device's worker."""

import json
import os
import subprocess
from pathlib import Path

from support import also_isolated, fresh, linux, on
from support.abi import library
from support.client import Client
from support.declared import DECLARED
from support.process import BUILD, environment_for, heap_in_use, resident_bytes
from support.tour import examples
from support.tracing import Tracer

pytestmark = also_isolated
# What is bounded, such as a queue of warnings or a slot's staging buffer, stops growing in one of these runs.
# A leak goes on through them all.
RUNS = [50, 250, 1000]
# For each frame. The least that malloc hands out is 32 bytes, so one block lost in each is well over this.
ALLOWED = {"heap": 16, "worker's memory": 1024}
NEED_BINARIES = {"keel_kernel_load", "keel_kernel_load_file"}
NEED_POINTERS = {"keel_array_wrap", "keel_access_begin", "keel_access_end", "keel_client_stream", "keel_context_push"}
NEED_POINTERS |= {"keel_context_pop", "keel_array_to_dlpack", "keel_array_from_dlpack"}


def resources(process, owner=""):
    folder = Path(f"/proc/{process}")
    return {
        f"{owner}descriptors": len(os.listdir(folder / "fd")),
        f"{owner}threads": len(os.listdir(folder / "task")),
        f"{owner}mappings": (folder / "maps").read_text().count("\n"),
    }


def worker_resources(host):
    found = subprocess.run(["pgrep", "-P", str(host), "keel-worker"], capture_output=True, text=True, check=True)
    [worker] = found.stdout.split()
    return resources(worker, "worker's ") | {"worker's memory": resident_bytes(worker)}


def lasting_growth(before, reading_after):
    """Gives the measures that grew in every run, and the last reading."""
    growing = before.keys() - {"loop", "failures"}
    for frames in RUNS:
        after = reading_after(frames)
        changes = {name: after[name] - before[name] for name in growing}
        growing = {name: change for name, change in changes.items() if change > ALLOWED.get(name, 0) * frames}
        if not growing:
            break
        before = after
    return growing, after


@on("cpu", "cuda", "standin")
@linux("reads /proc")
def test_a_frame_loop_over_every_export_grows_nothing(target, is_isolated, tmp_path):
    library.keel_shutdown()
    tracer, grown = Tracer(tmp_path), {}
    # On cpu, the stand-in is the other device that arrays move from.
    environment = os.environ | environment_for("standin" if target == "cpu" else target)
    environment |= {"KEEL_DEVICE": environment_for(target)["KEEL_DEVICE"], "KEEL_LOG": "off", "KEEL_NVCC": "true"}
    # Blocks in a thread's cache would count as in use.
    environment |= {"LD_PRELOAD": str(tracer.library), "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([BUILD / "tests/soak"], env=environment, cwd=tmp_path, **pipes) as soak:

        def reading(line):
            return json.loads(line) | resources(soak.pid) | (worker_resources(soak.pid) if is_isolated else {})

        def reading_after(frames):
            print(frames, file=soak.stdin, flush=True)
            return reading(soak.stdout.readline())

        for line in soak.stdout:
            growth, after = lasting_growth(reading(line), reading_after)
            grown |= {after["loop"]: growth} if growth else {}
            print(0, file=soak.stdin, flush=True)
    assert (soak.returncode, grown) == (0, {})
    assert after["failures"] > 100 * RUNS[0]
    unsupported = (NEED_BINARIES if target == "cpu" else set()) | (NEED_POINTERS if is_isolated else set())
    assert tracer.unreached() - set(DECLARED) == unsupported, "tests/c/soak.c must call every other export"


@on("cuda", "standin")
@linux("reads /proc")
@fresh(GLIBC_TUNABLES="glibc.malloc.tcache_count=0")
def test_a_frame_loop_over_every_declared_operation_grows_nothing(target):
    with Client() as gpu:
        listed = examples(gpu)
        gpu.workspace("frame")

        def reading(frames):
            for _ in range(frames):
                with gpu.releasing(), gpu.scope("frame"):
                    for example in listed:
                        example.run(gpu)
                gpu.synchronize()
            return resources(os.getpid()) | {"heap": heap_in_use()}

        growth, _ = lasting_growth(reading(3), reading)
    assert growth == {}
