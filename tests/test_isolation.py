"""What the isolated device adds: faults that name their kernel, recovery, and a worker that leaves nothing behind."""

import contextlib
import ctypes as c
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import SCALE, SLOW_FILL, fresh, isolated, linux, on
from support.abi import IS_WINDOWS, ROOT, K, counter, int64s, keel, returned
from support.client import Client, cover, exact, refused
from support.octave import octave
from support.pipelines import Recording
from support.process import environment_for, thread_names
from support.workers import KILL, soon, worker_of, workers

pytestmark = isolated
everywhere = on("cpu", "cuda", "standin")
WORKER = ROOT / "target/release/keel-worker"
FAULTS = {
    "stray": ("x[1LL << 40] = 1;", "illegal (address|memory access)"),
    "trap": ("__trap();", "trapped|launch failure|illegal instruction"),
    "doubt": ("assert(*x == 7);", "assert"),
}
BUSY = "__global__ void busy(int rounds) { for (volatile int round = 0; round < rounds;) round = round + 1; }"


def kill_worker(gpu):
    worker = worker_of(gpu)
    os.kill(worker, KILL)
    soon(lambda: worker not in workers())
    with refused("kernel_fault", "no kernel running.*killed"):
        soon(gpu.synchronize)


def bad_kernel(gpu, name="stray"):
    return gpu.compile(f"__global__ void {name}(int *x) {{ {FAULTS[name][0]} }}")


def fault(gpu):
    with gpu.releasing(), gpu.scope(function=keel.scope_out):
        gpu.launch(bad_kernel(gpu), exact(1, 1), gpu.zeros("i4", (1,)))
        with refused("kernel_fault", "'stray'"):
            gpu.synchronize()


def mirrored(gpu, array):
    with gpu.mapped(array):
        return array


@pytest.fixture
def timeout_ms():
    yield lambda limit: keel.setting_set("kernel_timeout_ms", str(limit))
    keel.setting_set("kernel_timeout_ms", None)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_names_its_kernel_once_and_the_client_goes_on(gpu, name):
    scale, bad, resets = gpu.compile(SCALE), bad_kernel(gpu, name), counter("context_resets")
    gpu.launch(scale, cover(4), np.ones(4), 2, 4)
    gpu.launch(bad, exact(1, 1), gpu.zeros("i4", (1,)))
    with refused("kernel_fault", f"{gpu.id} ended in kernel '{name}' .*({FAULTS[name][1]})") as refusal:
        gpu.synchronize()
    assert "whole process" not in str(refusal.value)
    values = np.arange(4.0)
    gpu.launch(scale, cover(4), values, 2, 4)
    assert (values.tolist(), counter("context_resets")) == ([0, 2, 4, 6], resets + 1)


def test_a_fault_that_nobody_waited_for_comes_with_the_next_call_and_no_clean_up_swallows_it(gpu):
    bad, other = bad_kernel(gpu), Client(gpu.id)
    worker = worker_of(gpu)
    with other:
        with gpu.scope():
            spare = gpu.zeros("i4", (1,))
            gpu.launch(bad, exact(1, 1), spare)
            soon(lambda: worker not in workers())
            time.sleep(0.1)
        # An idle client hears only because it is the first to call. The one whose work was lost always does.
        for client in other, gpu:
            with refused("kernel_fault", "'stray'"):
                client.zeros("i4", (1,))
            assert client.download(client.zeros("i4", (1,))) == 0
        fault(gpu)
        other.synchronize()


def test_kernels_come_back_with_their_constants(gpu):
    kernel = gpu.compile(
        "__constant__ int table[4]; __global__ void read(int *x) { x[threadIdx.x] = table[threadIdx.x]; }"
    )
    gpu.set_constant(kernel, "table", np.int32([5, 6]), offset=4)
    for _ in range(2):
        fault(gpu)
        gpu.launch(kernel, exact(1, 4), values := np.ones(4, "i4"))
        assert values.tolist() == [0, 5, 6, 0]


@everywhere
def test_arrays_with_a_current_mirror_come_back_and_the_rest_are_lost_until_filled(gpu):
    values = np.arange(1 << 18, dtype="i4")
    equal, stale, written, plain = (gpu.upload(values) for _ in range(4))
    blank = gpu.empty("i4", values.shape)
    keel.array_freeze(mirrored(gpu, equal)), gpu.fill(mirrored(gpu, stale), 1)
    with gpu.mapped(written, K.WRITE) as mirror:
        mirror[:] = -values
    _, pinned = gpu.pinned(len(values), "i4")
    pinned[:], held = 3, counter("device_bytes")

    for _ in range(2):
        kill_worker(gpu)
        with gpu.mapped(equal) as mirror:
            assert_array_equal(mirror, values)
        assert_array_equal(gpu.download(equal), values)
        assert_array_equal(gpu.download(written), -values)
        for lost in stale, plain:
            for use in (
                gpu.download,
                lambda array: mirrored(gpu, array),
                lambda array: gpu.fill(gpu.view(array, np.s_[:9]), 0),
            ):
                with refused("context_lost", f"worker of {gpu.id} ended .*killed.*destroyed this array's contents"):
                    use(lost)
        for array in plain, blank:
            gpu.upload_into(pinned, array)
            assert_array_equal(gpu.download(array), 3)
        assert counter("device_bytes") == held


@everywhere
@pytest.mark.parametrize("placement", [K.PLACE_DEVICE, K.PLACE_MIRRORED, K.PLACE_HOST])
def test_a_workspace_goes_on_in_the_middle_of_its_cycle(gpu, placement):
    gpu.workspace(initial_size=1 << 20, placement=placement, alignment=4096)
    for cycle in range(2):
        with gpu.scope():
            kept, other = mirrored(gpu, gpu.upload(np.arange(9))), gpu.upload(np.arange(5))
            if cycle == 0:
                kill_worker(gpu)
            assert_array_equal(gpu.download(gpu.upload(np.arange(7))), np.arange(7))
            assert_array_equal(gpu.download(kept), np.arange(9))
            if cycle == 0 and placement != K.PLACE_HOST:
                with refused("context_lost"):
                    gpu.download(other)
            else:
                assert_array_equal(gpu.download(other), np.arange(5))


def test_a_pipeline_loses_only_the_frames_in_flight(gpu):
    look_up = gpu.compile(
        "__global__ void look_up(int *to, const int *table, const long long *at) { *to = table[*at]; }"
    )
    table, recording = mirrored(gpu, gpu.upload(np.int32([10, 20, 30]))), Recording(gpu)
    at, found = recording.input("i8", (1,)), gpu.empty("i4", (1,))
    gpu.launch(look_up, exact(1, 1), found, table, at)
    pipeline = recording.end({"out": found})
    for _ in range(2):
        with pipeline.submit(np.int64([1])) as good:
            good.wait()
            with pipeline.submit(np.int64([1 << 40])) as bad, refused("kernel_fault", "frame .*kernel 'look_up'"):
                bad.wait()
            assert good.output() == 20
        assert [pipeline.run(np.int64([index])) for index in (2, 0, 1)] == [30, 10, 20]
    assert pipeline.describe().failed == 2
    gpu.synchronize()


@everywhere
def test_events_are_lost(gpu):
    start = gpu.make(keel.event_record)
    kill_worker(gpu)
    with refused("context_lost", "destroyed this event"):
        returned(keel.event_elapsed, start, gpu.make(keel.event_record), kind=c.c_double)


def long_kernel(gpu):
    """On a GPU it ends by itself, after a few seconds."""
    kernel, array = gpu.compile(SLOW_FILL), gpu.zeros("i4", (1,))
    endless = 2**62 if gpu.is_cpu else 6 * 10**9
    return lambda cycles=endless: gpu.launch(kernel, exact(1, 1), array, 1, cycles)


def test_killing_the_worker_names_the_kernel_in_flight(gpu):
    long_kernel(gpu)()
    time.sleep(0.2)
    os.kill(worker_of(gpu), KILL)
    with refused("kernel_fault", "in kernel 'slow_fill'.*killed"):
        gpu.synchronize()
    assert gpu.download(gpu.zeros("i4", (1,))) == 0


def test_a_timeout_ends_an_endless_kernel_and_spares_many_short_ones(gpu, timeout_ms):
    run_for = long_kernel(gpu)
    timeout_ms(400)
    start = time.perf_counter()
    for _ in range(100):
        run_for(2 * 10**7)
    gpu.synchronize()
    assert time.perf_counter() - start > 0.5
    start = time.perf_counter()
    run_for()
    with refused("kernel_fault", r"in kernel 'slow_fill' .*KEEL_KERNEL_TIMEOUT_MS allows \(400ms\)"):
        gpu.synchronize()
    assert time.perf_counter() - start > 0.4
    assert gpu.download(gpu.zeros("i4", (1,))) == 0


def test_a_timeout_does_not_count_the_wait_for_other_clients_kernels(gpu, timeout_ms):
    # Each launch fills the device for about 0.15 s.
    grid = exact(gpu.device.multiprocessors, 1) if gpu.is_cpu else exact(2 * gpu.device.multiprocessors, 1024)
    kernel, rounds = gpu.compile(BUSY), 60_000_000 if gpu.is_cpu else 3_000_000
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(Client(gpu.id)) for _ in range(10)]
        gpu.launch(kernel, grid, 0), gpu.synchronize()
        start = time.perf_counter()
        gpu.launch(kernel, grid, rounds), gpu.synchronize()
        limit = 4 * (time.perf_counter() - start)
        timeout_ms(round(1000 * limit))
        before = counter("context_resets")
        for client in clients:
            client.launch(kernel, grid, rounds)
        for client in clients:
            client.synchronize()
        assert counter("context_resets") == before


def test_the_timeout_is_for_each_of_a_pipelines_kernels(gpu, timeout_ms):
    recording, kernel = Recording(gpu), gpu.compile(SLOW_FILL)
    recording.input("u1", (1,))
    result = gpu.zeros("i4", (1,))
    for step in range(40):
        gpu.launch(kernel, exact(1, 1), result, step, 4 * 10**7)
    pipeline = recording.end({"out": result})
    timeout_ms(400)
    start = time.perf_counter()
    assert (pipeline.run(np.zeros(1, "u1")), time.perf_counter() - start > 0.4) == (39, True)


@on("cpu", "cuda")
@linux("Windows has no such signal")
@pytest.mark.parametrize("first", ["download", "allocation"])
def test_a_stopped_worker_is_given_up_once_it_has_work(gpu, timeout_ms, first):
    array = gpu.zeros("i4", (1,))
    gpu.synchronize()
    timeout_ms(200)
    os.kill(worker := worker_of(gpu), signal.SIGSTOP)
    soon(lambda: ") T " in Path(f"/proc/{worker}/stat").read_text())
    with refused("kernel_fault", "no sign of life for 2s.*stopped or frozen"):
        gpu.download(array if first == "download" else gpu.empty("u1", (64 << 20,)))
    assert (gpu.download(gpu.zeros("i4", (1,))), worker in workers()) == (0, False)


@on("cpu")
@linux("it counts threads in /proc")
def test_the_worker_keeps_few_threads_once_its_clients_have_gone_and_can_be_terminated(gpu):
    worker, clients = worker_of(gpu), [Client(gpu.id) for _ in range(50)]
    for client in clients:
        client.download(client.zeros("u1", (4,)))
    assert len(os.listdir(f"/proc/{worker}/task")) > 50
    for client in clients:
        client.close()
    soon(lambda: len(os.listdir(f"/proc/{worker}/task")) <= 12 + os.cpu_count())
    os.kill(worker, signal.SIGTERM)
    soon(lambda: worker not in workers())
    with refused("kernel_fault", "SIGTERM"):
        soon(gpu.synchronize)


@on("cpu")
def test_a_timeout_ends_a_worker_that_nobody_waits_for(gpu, timeout_ms):
    timeout_ms(50)
    worker = worker_of(gpu)
    long_kernel(gpu)()
    soon(lambda: worker not in workers())
    with refused("kernel_fault", "slow_fill"):
        gpu.synchronize()


@on("cpu")
def test_one_clients_long_kernel_does_not_hold_up_another(gpu):
    with Client(gpu.id) as other:
        long_kernel(gpu)()
        assert_array_equal(other.download(other.upload(np.arange(5))), np.arange(5))
        os.kill(worker_of(gpu), KILL)
    with refused("kernel_fault", "slow_fill"):
        gpu.synchronize()


@fresh
def test_a_kernels_printing_is_out_when_the_wait_ends(target, capfd):
    with Client() as gpu:
        gpu.launch(gpu.compile('__global__ void say() { printf("hello %d\\n", 42); }'), exact(1, 1))
        gpu.synchronize()
        assert "hello 42" in capfd.readouterr().out.splitlines()


def belongings():
    shared = [line for line in Path("/proc/self/maps").read_text().splitlines() if "keel-shared" in line]
    ours = [name for name in thread_names() if name.startswith("keel")]
    return workers(), shared, ours, len(os.listdir("/proc/self/fd"))


@everywhere
@linux("tests/windows has its like")
@fresh(KEEL_LINGER_MS=200)
def test_nothing_is_left_after_the_linger_and_the_host_never_loads_the_driver(target):
    def free_megabytes():
        query = ["nvidia-smi", "--query-gpu=memory.free", "--format=csv,noheader"]
        return target == "cuda" and subprocess.run(query, capture_output=True, check=True).stdout

    before, free = belongings(), free_megabytes()
    with Client() as gpu:
        gpu.compile(SCALE), gpu.pinned(4096), mirrored(gpu, gpu.upload(np.ones(1 << 22)))
        kill_worker(gpu)
        gpu.download(gpu.upload(np.ones(1 << 22)))
        assert "libcuda" not in Path("/proc/self/maps").read_text()
    assert workers()
    soon(lambda: counter("threads") == 0 and belongings() == before)
    assert free_megabytes() == free


HOST = """
import sys, time
from support import SLOW_FILL
from support.client import Client, exact
gpu = Client()
gpu.launch(gpu.compile(SLOW_FILL), exact(1, 1), gpu.zeros("i4", (1,)), 1, 2**62 if gpu.is_cpu else 3 * 10**9)
print(flush=True)
sys.stdin.readline()
"""


@pytest.mark.parametrize("ending", ["exit", "SIGKILL"])
def test_the_worker_dies_with_the_host(target, ending):
    environment = os.environ | environment_for(target) | {"PYTHONPATH": str(ROOT / "tests")}
    with subprocess.Popen([sys.executable, "-c", HOST], env=environment, stdin=-1, stdout=-1) as host:
        host.stdout.readline()
        [worker] = workers(host.pid)
        if IS_WINDOWS:
            host.kill() if ending == "SIGKILL" else host.stdin.close()
            return soon(lambda: host.poll() is not None and not workers(host.pid))
        assert os.getpgid(worker) != os.getpgid(host.pid)
        watch = os.pidfd_open(worker)
        host.kill() if ending == "SIGKILL" else host.stdin.close()
        assert host.wait(20) == (-9 if ending == "SIGKILL" else 0)
        assert select.select([watch], [], [], 10)[0]
        os.close(watch)


@on("cpu")
@linux("tests/windows has its like")
@fresh
def test_a_host_that_reaps_no_children_or_leaks_descriptors_is_served(target):
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    reader, writer = os.pipe()
    os.set_inheritable(writer, True)
    with Client() as gpu:
        os.close(writer)
        assert select.select([reader], [], [], 5)[0]
        fault(gpu)
        assert gpu.download(gpu.zeros("i4", (1,))) == 0


@on("cpu")
@linux("tests/windows has its like")
@fresh
def test_a_missing_or_wrong_worker_is_named_and_can_be_mended(target, tmp_path):
    program = tmp_path / "worker"
    keel.setting_set("worker", program)
    for text, mode, pattern in [
        (None, 0, "keel-worker is missing .*worker.*KEEL_WORKER"),
        ("#!/bin/sh\n", 0o644, "chmod"),
        ("#!/bin/sh\nexit 3\n", 0o755, "did not start.*status: 3"),
        ("#!/bin/sh\necho garbage >&0; sleep 9\n", 0o755, "garbled"),
        (f'#!/bin/sh\nexec "{WORKER}" 0.0.1/1 "$2" "$3"\n', 0o755, "the library of 0.0.1"),
    ]:
        if text:
            program.write_text(text), program.chmod(mode)
        with refused("(no_device|kernel_fault)", pattern):
            Client()
        assert (workers(), counter("threads")) == ([], 0)
    keel.setting_set("worker", None)
    with Client() as gpu:
        keel.setting_set("worker", tmp_path / "gone")
        kill_worker(gpu)
        with refused("no_device", "missing"):
            gpu.synchronize()
        keel.setting_set("worker", None)
        gpu.synchronize()
    assert "starts this program itself" in subprocess.run([WORKER], capture_output=True, text=True).stderr


@on("standin")
@fresh
def test_the_workers_reason_for_not_opening_is_passed_on(target):
    with refused("no_device", "isolated:cuda:3: there is no cuda:3"):
        Client("isolated:cuda:3")
    for name in "isolated:auto", "isolated:", "isolated:isolated:cpu":
        with refused("invalid_argument", "not a device"):
            Client(name)


def test_sharing_with_other_code_is_refused(gpu):
    array, pointer = gpu.zeros("f8", (4,)), c.c_void_p()
    assert gpu.device.capabilities & (K.CAN_SURVIVE_FAULTS | K.CAN_TAKE_RAW_POINTERS) == K.CAN_SURVIVE_FAULTS
    for action in [
        lambda: gpu.launch(gpu.compile(SCALE), cover(4), keel.arg_pointer(4096), 2, 4),
        lambda: gpu.make(keel.array_wrap, 4096, K.F64, 1, int64s([4]), None),
        lambda: gpu.make(keel.access_begin, array, K.READ, None, pointer),
        lambda: gpu.make(keel.array_to_dlpack, array, K.DLPACK_VERSIONED, None),
        lambda: gpu.make(keel.client_stream),
        lambda: keel.context_push(gpu.handle),
    ]:
        with refused("unsupported", "works in another process"):
            action()


@linux("it needs Octave")
def test_octave_goes_on_after_a_fault(target):
    octave("faults", target)
