"""One user of a device does not stall or break another."""

import ctypes as c
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import SCALE, SLOW_FILL, also_isolated, fresh, in_process, on
from support.abi import K, counter, keel, returned
from support.client import Client, cover, exact, random_values
from support.ops import evaluate
from support.pipelines import Recording

pytestmark = also_isolated
WITH_STATE = SCALE + "__constant__ int k;"
MODES = {"global": 0, "thread_local": 1, "relaxed": 2}
MIB = 1 << 20


def mirrored(gpu, size=4096):
    with gpu.mapped(array := gpu.zeros("u1", (size,))):
        return array


def pipeline(gpu):
    recording = Recording(gpu)
    return recording.end({"out": gpu.copy(recording.input("u1", (64,)))})


def use_everything():
    with Client() as gpu:
        for values in random_values("u1", (64,)), random_values("u1", (400_000,)), random_values("u1", (2 * MIB,)):
            assert_array_equal(gpu.download(gpu.copy(gpu.upload(values))), values)
        for _ in range(2):
            gpu.set_constant(kernel := gpu.compile(WITH_STATE, "scale"), "k", np.int32([3]))
            gpu.launch(kernel, cover(4), np.arange(4.0), 2, 4)
            keel.release(kernel)
        for dtype in "u1", "u2", "f4":
            gpu.fill(filled := gpu.empty(dtype, (3 * MIB,)), 7)
            assert (gpu.download(gpu.copy(filled)) == 7).all()
        start = gpu.make(keel.event_record)
        evaluate(gpu, "x + 1", "u1", x=mirrored(gpu))
        returned(keel.event_elapsed, start, gpu.make(keel.event_record), kind=c.c_double)
        assert_array_equal(pipeline(gpu).run(values[:64]), values[:64])
        keel.release(gpu.register(values)), keel.release(gpu.pinned(64)[0])
        with pytest.raises(Exception, match="out_of_memory"):
            gpu.empty("u1", (gpu.device.memory_bytes - 4096,))
        keel.trim(gpu.handle)
    keel.shutdown()


@on("cuda", "standin")
@fresh
def test_a_neighbours_stream_capture_survives_all_that_keel_does(target, driver):
    driver.enter_primary()
    driver.call("cuStreamCreate", c.byref(stream := c.c_void_p()), 1)
    for mode in MODES.values():
        driver.call("cuStreamBeginCapture_v2", stream, mode)
        use_everything()
        driver.call("cuStreamEndCapture", stream, c.byref(c.c_void_p()))
        driver.call("cuThreadExchangeStreamCaptureMode", c.byref(own := c.c_int(0)))
        assert own.value == MODES["global"]


@on("cuda", "standin")
@fresh
def test_a_capture_on_one_clients_stream_survives_anothers_clean_up(target, driver):
    with Client() as capturing, Client() as gpu:
        driver.enter_primary()
        stream = c.c_void_p(capturing.make(keel.client_stream))
        driver.call("cuStreamBeginCapture_v2", stream, MODES["relaxed"])
        for _ in range(100):
            keel.release(gpu.pinned(64)[0]), keel.release(gpu.compile(WITH_STATE, "scale"))
        keel.trim(gpu.handle)
        driver.call("cuStreamEndCapture", stream, c.byref(c.c_void_p()))


@on("cuda", "standin")
@fresh
def test_no_release_waits_for_another_clients_kernel(target, driver):
    with Client() as busy, Client() as gpu:
        slow, result, closing = busy.compile(SLOW_FILL), busy.empty("i4", (1,)), Client()
        closing.pinned(64), closing.compile(WITH_STATE, "scale")
        gpu.workspace("host", placement=K.PLACE_HOST, initial_bytes=4096)
        things = [gpu.compile(WITH_STATE, "scale"), gpu.pinned(300 * MIB)[0], mirrored(gpu), pipeline(gpu).handle]
        stream = c.c_void_p(busy.make(keel.client_stream))
        driver.enter_primary()
        busy.launch(slow, exact(1, 1), result, 7, 4_000_000_000)
        # The stand-in runs no kernels, and leaves this queued until something waits for it.
        busy.fill(result, 7)

        for thing in things:
            keel.release(thing)
        keel.workspace_destroy(gpu.handle, "host")
        closing.close()
        for _ in range(100):
            keel.release(gpu.pinned(64)[0]), keel.release(mirrored(gpu))
        assert driver.library.cuStreamQuery(stream) == 600, "the kernel should still be running"

        assert busy.download(result) == 7
        keel.release(gpu.pinned(64)[0])
        assert counter("staging_bytes") <= 256 * MIB
        keel.trim(gpu.handle)
        assert counter("staging_bytes") == 0


@on("standin")
@fresh
def test_what_is_released_does_not_pile_up(gpu, driver):
    def held(kind):
        return driver.ledger().get(kind, 0)

    for _ in range(200):
        keel.release(gpu.compile(WITH_STATE, "scale")), keel.release(gpu.pinned(64)[0])
        assert (held("modules"), held("registrations") <= 64) == (1, True)
    keel.trim(gpu.handle)
    assert (held("modules"), held("registrations")) == (0, 0)

    for _ in range(200):
        keel.release(mirrored(gpu))
    assert held("registrations") <= 2, "a frame loop's mirror serves the next frame"

    with Client() as busy:
        array = busy.empty("u1", (4,))
        for _ in range(300):
            busy.fill(array, 1)
            keel.release(gpu.compile(WITH_STATE, "scale"))
        assert held("modules") <= 256


@on("cuda", "standin")
def test_a_new_pinned_buffer_is_zeroed_and_a_new_mirror_has_its_own_arrays_values(gpu):
    for value in 1, 2:
        handle, memory = gpu.pinned(4096)
        assert not memory.any()
        memory[:] = value
        gpu.fill(array := gpu.empty("u1", (4096,)), value)
        with gpu.mapped(array) as mirror:
            assert_array_equal(mirror, value)
        keel.release(handle), keel.release(array)


@on("cpu")
@in_process("the kernels share a flag in the host's memory")
def test_a_launch_on_the_cpu_does_not_wait_for_another_clients(gpu):
    flags, outcome = np.zeros(2, "i4"), []
    # Every core is taken until the flag is set, or else for a minute or so.
    waits = """__global__ void k(volatile int *flags) {
        flags[0] = 1;
        for (long long start = clock64(); !flags[1];) if (clock64() - start > 60'000'000'000) __trap(); }"""
    with Client("cpu") as other:
        kernel, scale = other.compile(waits), gpu.compile(SCALE)
        launch = lambda: outcome.append(other.launch(kernel, exact(256, 32), keel.arg_pointer(flags.ctypes.data)))  # noqa: E731
        (thread := threading.Thread(target=launch)).start()
        while not flags[0]:
            time.sleep(0.01)
        time.sleep(0.1)
        gpu.launch(scale, exact(64, 256), values := np.ones(64 * 256), 3, len(values))
        flags[1] = 1
        thread.join()
    assert (outcome, set(values)) == ([None], {3})
