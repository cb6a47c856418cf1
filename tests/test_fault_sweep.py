"""Fails the Nth driver call for N = 1, 2, ..., until a scenario that uses every feature runs with calls to spare."""

import contextlib
import ctypes as c
import itertools

import numpy as np
import pytest
from support import SCALE, also_isolated, fresh, on
from support.abi import K, KeelError, counter, int64s, keel, returned, struct, types
from support.client import Client, assert_same, cover, host, random_values
from support.ops import apply, components, evaluate, image
from support.pipelines import Recording
from support.tour import examples

pytestmark = also_isolated
COUNTERS = ["clients", "handles", "device_bytes", "pinned_bytes", "staging_bytes", "contexts_live", "threads"]
PTX = b".version 7.0\n.target sm_52\n.address_size 64\n.visible .entry k(.param .u64 x) { ret; }\n"
# Keel knows a plug-in by an address that it never reads.
PLUGIN = 8
SMALL, LARGE = random_values("u1", (40, 50)), random_values("u1", (600_000,))


def survive_a_reset(gpu, driver):
    kept, _ = gpu.upload(SMALL), gpu.pinned(64)
    left = driver.fail("", 0)
    driver.reset()
    driver.fail("", left, driver.code)
    if driver.has_pools:
        assert_same(gpu.download(kept), SMALL)
    gpu.upload_into(SMALL, kept)


def transfer(gpu, driver):
    _, pinned = gpu.pinned(len(LARGE))
    pinned[:] = LARGE
    registered = gpu.register(buffer := SMALL.copy())
    gpu.keeps = buffer
    for values in SMALL[:, ::2], LARGE, LARGE[:100_000], pinned, buffer:
        assert_same(gpu.download(gpu.copy(gpu.upload(values))), values)
    keel.release(registered)
    with gpu.mapped(array := gpu.zeros("u1", (9,)), K.WRITE) as mirror:
        assert not mirror.any()
        mirror[:] = 4
    with Client("cuda:0") as other:
        assert_same(other.download(array), 4)
    for device in "cuda:1", "cpu":
        with Client(device) as elsewhere:
            keel.array_relocate(elsewhere.handle, array)
            assert_same(elsewhere.download(array), 4)
            keel.array_relocate(gpu.handle, array)


def compute(gpu, driver):
    start, array = gpu.make(keel.event_record), gpu.upload(SMALL)
    kernel = gpu.compile(SCALE + "__constant__ int k;", "scale")
    gpu.set_constant(kernel, "k", np.int32([3]))
    gpu.launch(kernel, cover(4), values := np.arange(4.0), 2, 4)
    assert_same(values, np.arange(4.0))
    gpu.launch(gpu.load_kernel(PTX, "k", "void *x"), cover(1), array)
    image(gpu, "median", evaluate(gpu, "x + 1", "u1", x=array), 3)
    gpu.make(keel.reduce, array, K.REDUCE_SUM, None, 0)
    gpu.make(keel.expression_evaluate, doubled := apply(gpu, "multiply", array, 2), 0, 0)
    gpu.make(keel.expression_reduce, doubled, K.REDUCE_SUM, None, 0)
    returned(keel.event_elapsed, start, gpu.make(keel.event_record), kind=c.c_double)


def use_workspaces(gpu, driver):
    for placement in K.PLACE_DEVICE, K.PLACE_MIRRORED, K.PLACE_HOST:
        gpu.workspace(name := str(placement), placement=placement)
        for _ in range(2):
            with gpu.scope(name):
                kept = gpu.make(keel.array_detach, gpu.upload(SMALL))
        assert_same(gpu.download(kept), SMALL)
    gpu.free_bytes(), keel.trim(gpu.handle)


def run_a_pipeline(gpu, driver):
    kernel, recording = gpu.compile(SCALE), Recording(gpu)
    frame, factor = recording.input("u1", SMALL.shape), recording.input("f8")
    gpu.launch(kernel, cover(4), gpu.zeros("f8", (4,)), factor, 4)
    pipeline = recording.end({"out": gpu.copy(frame)}, slots=2)
    for ticket, number in [(pipeline.submit(SMALL + number, number), number) for number in range(2)]:
        assert_same(ticket.output(), SMALL + number)
        assert_same(gpu.download(ticket.array()), SMALL + number)


def share(gpu, driver):
    array, pointer, stream = gpu.upload(SMALL), c.c_void_p(), gpu.make(keel.client_stream)
    keel.context_push(gpu.handle), keel.context_pop()
    with Client("cuda:0") as other:
        access = other.make(keel.access_begin, array, K.READ, stream, pointer)
        wrapped = other.make(keel.array_wrap, pointer.value, K.U8, 2, int64s(SMALL.shape), None)
        assert_same(other.download(wrapped), SMALL)
        keel.access_end(access)
    tensor = gpu.make(keel.array_to_dlpack, array, K.DLPACK_VERSIONED, stream)
    with contextlib.ExitStack() as unless_taken:
        deleter = c.CFUNCTYPE(None, c.c_void_p).from_address(tensor + 16)
        unless_taken.callback(deleter, tensor)
        imported = gpu.make(keel.array_from_dlpack, tensor, K.DLPACK_VERSIONED)
        unless_taken.pop_all()
    assert_same(gpu.download(imported), SMALL)


def sample_a_texture(gpu, driver):
    texture = gpu.make(keel.texture_create, gpu.upload(SMALL), None)
    kernel = gpu.compile("__global__ void sample(cudaTextureObject_t texture) {}")
    gpu.launch(kernel, cover(1), keel.arg_texture(texture))
    keel.release(texture)


def count_blobs(gpu, driver):
    recording = Recording(gpu)
    mask = evaluate(gpu, "x > i", bool, x=recording.input("u1", SMALL.shape), i=keel.arg_index(1))
    recording.end({"out": components(gpu, mask).blobs}, slots=1).submit(SMALL).blob_count()


def unwind_scopes(gpu, driver):
    outer, _ = (gpu.make(keel.workspace_open, name) for name in ("outer", "inner"))
    gpu.upload(SMALL)
    keel.workspace_retire(gpu.handle, "inner")
    keel.scope_unwind(outer)


def use_the_toolbox(gpu, driver):
    toolbox, value = gpu.make(keel.toolbox_open, 0), types["keel_toolbox_value"](K.TOOLBOX_HOST, host=host(SMALL.T))
    for function in "hold", "abs", "cumsum", "transpose", "sum", "settle":
        given, value = value, type(value)()
        keel.toolbox_call(toolbox, function, given, function != "settle", value, function != "settle")


def serve_a_plug_in(gpu, driver):
    keel.plugin_open(PLUGIN, c.c_uint32())
    try:
        returned(keel.plugin_client, PLUGIN, 0)
        kept, freed = (returned(keel.plugin_allocate, PLUGIN, 0, LARGE.nbytes) for _ in range(2))
        keel.plugin_adopt(PLUGIN, struct("plugin_object", kind=1, handle=7, destructor=1, device_bytes=64))
        keel.plugin_copy(PLUGIN, 0, kept, LARGE.ctypes.data, LARGE.nbytes, None, c.c_int32())
        keel.plugin_release(PLUGIN, 0, K.PLUGIN_MEMORY, freed, c.c_int32())
        keel.plugin_memory_info(PLUGIN, 0, c.c_uint64(), None)
        keel.plugin_reset(PLUGIN, 0, struct("plugin_object"))
    finally:
        keel.plugin_close(PLUGIN)


PARTS = [survive_a_reset, transfer, compute, use_workspaces, run_a_pipeline, share]
PARTS += [sample_a_texture, count_blobs, unwind_scopes, use_the_toolbox, serve_a_plug_in]


def attempt(parts, driver):
    """Returns the error, if one came. A clean-up that failed and was tried again gives none."""
    try:
        with Client("cuda:0") as gpu:
            for part in parts:
                part(gpu, driver)
    except KeelError as error:
        return str(error)
    return None


@on("standin")
@pytest.mark.parametrize(("pools", "code"), [(1, 999), (0, 2)], ids=["unknown_error", "no_memory_and_no_pools"])
@pytest.mark.parametrize("part", PARTS)
@fresh(KEEL_LINGER_MS=0, STANDIN_DEVICES=2, KEEL_LOG="off", KEEL_TRANSFER_THREADS=1)
def test_each_failure_is_a_clean_error_that_leaks_nothing(target, driver, part, pools, code, monkeypatch):
    monkeypatch.setenv("STANDIN_POOLS", str(pools))
    driver.has_pools, driver.code = pools, code
    # A neighbour keeps both contexts alive, so that their end cannot hide a leak.
    for device in 0, 1:
        driver.call("cuDevicePrimaryCtxRetain", c.byref(c.c_void_p()), device)
    errors = 0
    for nth in itertools.count(1):
        driver.fail("", nth, code)
        error = attempt([part], driver)
        had_calls_to_spare = driver.fail("", 0) > 0
        context = f"call {nth}: {error}"
        assert error is None or error.startswith("driver" if code == 999 else "out_of_memory"), context
        assert (driver.ledger(), driver.current()) == ({"retains": 2}, None), context
        assert {name: counter(name) for name in COUNTERS} == dict.fromkeys(COUNTERS, 0), context
        assert attempt([part], driver) is None, context
        errors += error is not None
        if had_calls_to_spare:
            break
    print(f"{nth - 1} calls were failed, and {errors} gave errors")
    assert errors > nth / 5


@on("standin")
@fresh(KEEL_LOG="off")
def test_each_failure_in_a_declared_operation_is_a_clean_error_that_leaks_nothing(target, driver):
    with Client() as gpu:
        for example in examples(gpu):
            before, errors = (counter("handles"), counter("device_bytes")), []
            for nth in itertools.count(1):
                with gpu.releasing():
                    driver.fail("", nth)
                    try:
                        example.run(gpu)
                        gpu.synchronize()
                    except KeelError as error:
                        errors.append(str(error))
                    had_calls_to_spare = driver.fail("", 0) > 0
                assert (counter("handles"), counter("device_bytes")) == before, f"{example.name}, call {nth}"
                if had_calls_to_spare:
                    break
            assert {error.split(":")[0] for error in errors} == {"driver"}, example.name
