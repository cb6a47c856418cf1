"""Sharing arrays and the context with other libraries."""

import ctypes as c
import gc
import os
import subprocess
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import SCALE, SLOW_FILL, fresh, in_process, on
from support.abi import ROOT, K, counter, int64s, keel, returned
from support.client import CODES, Client, cover, exact, info, random_values, refused
from support.process import run

pytestmark = in_process("an isolated device takes no raw pointers")
python = c.pythonapi
python.PyCapsule_New.restype, python.PyCapsule_New.argtypes = c.py_object, [c.c_void_p, c.c_char_p, c.c_void_p]
python.PyCapsule_GetPointer.restype, python.PyCapsule_GetPointer.argtypes = c.c_void_p, [c.py_object, c.c_char_p]
python.PyCapsule_SetName.argtypes = [c.py_object, c.c_char_p]
CAPSULES = {
    K.DLPACK_VERSIONED: (b"dltensor_versioned", b"used_dltensor_versioned"),
    K.DLPACK_LEGACY: (b"dltensor", b"used_dltensor"),
}
kinds = pytest.mark.parametrize("kind", CAPSULES)


class Producer:
    """A Keel array, as Python's DLPack protocol wants it."""

    def __init__(self, gpu, array, kind=K.DLPACK_VERSIONED):
        self.gpu, self.array, self.kind = gpu, array, kind

    def __dlpack_device__(self):
        return (1, 0) if self.gpu.id == "cpu" else (2, 0)

    def __dlpack__(self, stream=None, **_):
        tensor = returned(keel.array_to_dlpack, self.gpu.handle, self.array, self.kind, stream)
        return python.PyCapsule_New(tensor, CAPSULES[self.kind][0], None)


def imported(gpu, tensor, kind=K.DLPACK_VERSIONED):
    options = {"max_version": (1, 0)} if kind == K.DLPACK_VERSIONED else {}
    stream = returned(keel.client_stream, gpu.handle) or None
    capsule = tensor.__dlpack__(**options, **({} if isinstance(tensor, np.ndarray) else {"stream": stream}))
    array = gpu.make(keel.array_from_dlpack, python.PyCapsule_GetPointer(capsule, CAPSULES[kind][0]), kind)
    python.PyCapsule_SetName(capsule, CAPSULES[kind][1])
    return array


def begin(gpu, array, mode, stream=None):
    pointer = c.c_void_p()
    access = returned(keel.access_begin, gpu.handle, array, mode, stream, pointer)
    return pointer.value, access


def wrap(gpu, address, dtype, shape, strides=None):
    return gpu.make(
        keel.array_wrap, address, CODES[np.dtype(dtype)], len(shape), int64s(shape), strides and int64s(strides)
    )


@on("cpu")
@kinds
def test_numpy_shares_every_type_and_any_strides_both_ways(gpu, kind):
    for dtype in CODES:
        values = random_values(dtype, (4, 6))
        theirs = values[::-1, 1::2].T
        array = imported(gpu, theirs, kind)
        assert_array_equal(gpu.download(array), theirs, strict=True)
        gpu.fill(array, 1)
        assert (values[:, 1::2] == 1).all()
        back = np.from_dlpack(Producer(gpu, array, kind))
        assert (back.ctypes.data, back.strides, back.dtype) == (theirs.ctypes.data, theirs.strides, dtype)


@on("cpu")
def test_a_reversed_export_warns_once(gpu):
    array = gpu.upload(np.arange(6.0).reshape(1, 6))
    np.from_dlpack(Producer(gpu, gpu.view(array, np.s_[::-1], np.s_[::2])))
    assert gpu.warnings() == []
    for _ in range(2):
        assert np.from_dlpack(Producer(gpu, gpu.view(array, np.s_[:], np.s_[::-1])))[0, 0] == 5
    [warning] = gpu.warnings("negative_strides")
    assert "export a copy" in warning


@on("cpu", "standin")
def test_a_tensor_of_managed_memory_is_taken(gpu):
    tensor = returned(keel.array_to_dlpack, gpu.handle, gpu.upload(np.arange(5.0)), K.DLPACK_LEGACY, None)
    device_type, cuda_managed = c.c_int32.from_address(tensor + 8), 13
    device_type.value = cuda_managed
    assert_array_equal(gpu.download(gpu.make(keel.array_from_dlpack, tensor, K.DLPACK_LEGACY)), np.arange(5.0))


@on("cpu")
def test_each_side_keeps_the_memory_alive_for_the_other(gpu):
    values = np.arange(5.0)
    is_alive, array = weakref.ref(values), imported(gpu, values)
    view = gpu.view(array, np.s_[2:])
    del values
    keel.release(array)
    assert is_alive() is not None
    keel.release(view)
    assert is_alive() is None

    with Client("cpu") as maker, maker.scope():
        exported = np.from_dlpack(Producer(maker, maker.upload(np.arange(1000.0))))
    assert (exported[-1], counter("device_bytes")) == (999, 8000)
    del exported
    assert counter("device_bytes") == 0


@on("cpu")
def test_read_only_crosses_both_ways_and_shared_arrays_are_not_mapped(gpu):
    values = np.ones(3)
    values.flags.writeable = False
    constant = imported(gpu, values)
    assert info(constant).flags & K.CONSTANT
    assert not np.from_dlpack(Producer(gpu, constant)).flags.writeable
    with refused("invalid_argument", "use KEEL_DLPACK_VERSIONED"):
        np.from_dlpack(Producer(gpu, constant, K.DLPACK_LEGACY))

    with gpu.mapped(array := gpu.zeros("f8", (3,))):
        pass
    exported = np.from_dlpack(Producer(gpu, array))
    exported[:] = 4
    with refused("unsupported", "shares the array"), gpu.mapped(array):
        pass
    del exported
    with gpu.mapped(array) as mapped:
        assert_array_equal(mapped, 4)


@on("cuda", "standin")
def test_a_refused_tensor_stays_the_callers(gpu):
    values = np.ones(3)
    is_alive = weakref.ref(values)
    with refused("invalid_argument", "tensor is on cpu, but the client is on cuda:0"):
        imported(gpu, values)
    del values
    gc.collect()
    assert is_alive() is None


@on("cuda")
@kinds
@fresh
def test_a_round_trip_with_cupy_and_pytorch_copies_nothing(gpu, kind):
    import cupy
    import torch

    scale, slow = gpu.compile(SCALE), gpu.compile(SLOW_FILL)
    array, transfers = gpu.zeros("i4", (256,)), (counter("uploads"), counter("downloads"))
    gpu.launch(slow, exact(1, 256), array, 3, 200_000_000)
    in_cupy = cupy.from_dlpack(Producer(gpu, array, kind))
    in_cupy += 1
    in_torch = torch.from_dlpack(Producer(gpu, imported(gpu, in_cupy, kind), kind))
    in_torch *= 10
    back = imported(gpu, in_torch, kind)
    address, access = begin(gpu, back, K.READ)
    keel.access_end(access)
    assert address == in_cupy.data.ptr == in_torch.data_ptr()
    assert (counter("uploads"), counter("downloads")) == transfers
    assert_array_equal(gpu.download(back), 40)

    theirs = torch.arange(12, dtype=torch.float64, device="cuda").reshape(3, 4)
    gpu.launch(scale, cover(12), transposed := imported(gpu, theirs.T, kind), 2, 12)
    assert_array_equal(gpu.download(transposed), 2 * np.arange(12).reshape(3, 4).T)
    assert theirs[2, 3].item() == 22
    gpu.close()
    del in_cupy, in_torch


@on("cuda", "standin")
@fresh
def test_a_foreign_pointer_is_wrapped_and_left_to_its_owner(gpu, driver):
    driver.enter_primary()
    address = driver.upload(values := np.arange(24, dtype="i4").reshape(4, 6))
    assert_array_equal(gpu.download(wrap(gpu, address + 72, "i4", (4, 6), (-24, 4))), values[::-1])
    gpu.fill(row := wrap(gpu, address + 24, "i4", (6,)), -1)
    keel.release(row)
    values[1] = -1
    assert_array_equal(driver.download(address, values), values)
    assert counter("device_bytes") == 0
    with refused("invalid_argument", "does not lie wholly in cuda:0's memory.*keel_upload"):
        wrap(gpu, values.ctypes.data, "i4", (4,))
    with Client("cpu") as cpu, refused("invalid_argument", "another library's"):
        keel.array_relocate(cpu.handle, wrap(gpu, address, "i4", (4,)))


def test_bad_foreign_layouts_are_named(gpu):
    address, access = begin(gpu, gpu.zeros("i4", (64,)), K.READ, returned(keel.client_stream, gpu.handle))
    for pointer, shape, strides, pattern in [
        (address + 2, (4,), None, "multiples of 4"),
        (address, (4,), (6,), "multiples of 4"),
        (address, (4, 4), (0, 4), "overlap"),
        (None, (4,), None, "does not lie wholly in"),
        (address, (2**50,), None, "does not lie wholly in"),
    ]:
        with refused("invalid_argument", pattern):
            wrap(gpu, pointer, "i4", shape, strides)
    keel.access_end(access)


@on("cuda", "standin")
@fresh
def test_an_access_orders_the_work_holds_the_memory_and_updates_the_mirror(gpu, driver):
    stream, size = c.c_void_p(), c.c_size_t(400)
    driver.enter_primary()
    driver.call("cuStreamCreate", c.byref(stream), 1)
    with Client("cuda") as dawdler:
        slow, delay = gpu.compile(SLOW_FILL), gpu.zeros("i4", (1,))
        source, destination = gpu.empty("i4", (100,)), gpu.zeros("i4", (100,))
        with gpu.mapped(destination):
            pass
        gpu.launch(slow, exact(1, 1), delay, 0, 50_000_000)
        gpu.fill(source, 8)
        (read, reading), (written, writing) = (
            begin(gpu, source, K.READ, stream.value),
            begin(gpu, destination, K.WRITE, stream.value),
        )
        dawdler.launch(slow, exact(1, 1), delay, 0, 50_000_000)
        keel.access_end(begin(dawdler, delay, K.READ, stream.value)[1])
        keel.release(source)
        driver.call("cuMemcpyDtoDAsync_v2", c.c_uint64(written), c.c_uint64(read), size, stream)
        with refused("busy", "keel_access_end"):
            gpu.download(destination)
        with refused("busy", "keel_access_end"), gpu.mapped(destination):
            pass
        keel.access_end(reading), keel.access_end(writing)
        gpu.fill(gpu.empty("i4", (100,)), 0)
        with gpu.mapped(destination) as values:
            assert_array_equal(values, 8)


@on("cuda", "standin")
@fresh(KEEL_LINGER_MS=0)
def test_pushing_the_context_nests_and_keeps_it_alive(target, driver):
    with Client() as client:
        keel.context_push(client.handle)
        keel.context_push(client.handle)
    address = driver.upload(values := np.arange(4.0))
    keel.context_pop()
    assert_array_equal(driver.download(address, values), values)
    keel.context_pop()
    assert (driver.current(), counter("contexts_live")) == (None, 0)
    with refused("invalid_argument", "no keel_context_push"):
        keel.context_pop()


@on("cuda")
def test_the_cufft_example(target, tmp_path):
    toolkit, library = os.environ.get("CUDA_PATH", "/usr/local/cuda"), ROOT / "target/release"
    command = ["cc", "-Wall", "-Wextra", "-Werror", ROOT / "examples/cufft/spectrum.c", "-o", tmp_path / "spectrum"]
    command += [f"-I{ROOT}/include", "-isystem", f"{toolkit}/include", f"-L{library}", f"-L{toolkit}/lib64"]
    subprocess.run([*command, f"-Wl,-rpath,{library}:{toolkit}/lib64", "-lkeel", "-lcufft", "-lm"], check=True)
    assert run([tmp_path / "spectrum"], target).stdout.splitlines() == [
        f"peak 1.000 at {at}" for at in (440, 880, 1760)
    ]
