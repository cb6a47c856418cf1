"""Thin NumPy conveniences over the C ABI."""

import contextlib
import ctypes as c

import numpy as np
import pytest

from .abi import K, KeelError, counter, described, int64s, keel, returned, struct, to_c, types

NAMES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128"
CONSTANTS = "BOOL I8 I16 I32 I64 U8 U16 U32 U64 F16 F32 F64 COMPLEX_F32 COMPLEX_F64"
CODES = {np.dtype(name): getattr(K, code) for name, code in zip(NAMES.split(), CONSTANTS.split(), strict=True)}
DTYPES = {code: dtype for dtype, code in CODES.items()}
ORDERS = {"C": K.ROW_MAJOR, "F": K.COLUMN_MAJOR}


class Array(int):
    """A handle, told apart from an integer argument."""


def refused(status, pattern=""):
    return pytest.raises(KeelError, match=rf"(?s)^{status}: .*{pattern}")


def assert_same(found, expected, note=""):
    """For large arrays. NumPy's assertion takes thirty times as long to pass as its comparison does."""
    if not np.array_equal(found, expected):
        np.testing.assert_array_equal(found, expected, note)


def random_values(dtype, shape, seed=0):
    generator, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "iu":
        return np.asarray(generator.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True))
    real, imaginary = generator.normal(size=(2, *shape))
    return np.asarray({"b": real > 0, "f": real, "c": real + 1j * imaginary}[dtype.kind]).astype(dtype)


def host(values):
    description = types["keel_host_array"](values.ctypes.data, CODES[values.dtype], values.ndim)
    description.shape[: values.ndim], description.strides[: values.ndim] = values.shape, values.strides
    description.keeps = values
    return description


def over(description):
    """A NumPy array over the memory that a keel_host_array describes."""
    rank, dtype = description.rank, DTYPES[description.dtype]
    shape, strides = tuple(description.shape[:rank]), tuple(description.strides[:rank])
    if 0 in shape:
        return np.empty(shape, dtype)
    first = np.frombuffer((c.c_char * dtype.itemsize).from_address(description.data), dtype)
    return np.lib.stride_tricks.as_strided(first, shape, strides)


def copies(action):
    """The uploads and downloads that the action makes."""
    before = counter("uploads"), counter("downloads")
    action()
    return counter("uploads") - before[0], counter("downloads") - before[1]


def hinted(values, hint):
    description = host(values)
    argument = keel.arg_host_hinted(description, hint)
    argument.keeps = description
    return argument


def argument(value):
    match value:
        case Array():
            return keel.arg_array(value)
        case np.ndarray():
            return hinted(value, 0)
        case bytes():
            return keel.arg_struct(value, len(value))
        case int():
            return keel.arg_int(value) if value < 2**63 else keel.arg_uint(value)
        case float():
            return keel.arg_float(value)
        case complex():
            return keel.arg_complex(value.real, value.imag)
    return value


def cover(*size, block=(0, 0, 0), shared=0):
    grid = keel.grid_cover(*size, *[1] * (3 - len(size)))
    grid.block[:], grid.shared_bytes = block, shared
    return grid


def exact(blocks, threads, shared=0):
    def triple(size):
        return (*np.atleast_1d(size).tolist(), 1, 1)[:3]

    grid = keel.grid_exact(*triple(blocks), *triple(threads))
    grid.shared_bytes = shared
    return grid


def info(array):
    return described(keel.array_describe, "array_info", array)


def shape_of(array):
    about = info(array)
    return tuple(about.shape[: about.rank])


class Client:
    def __init__(self, device=None, label=None):
        options = struct("open_options", device=to_c(device), label=to_c(label), flags=K.QUEUE_WARNINGS)
        self.handle = returned(keel.open, options)
        self.device = described(keel.client_device, "device_info", self.handle)
        self.id = self.device.id.decode()
        self.is_cpu = self.id.endswith("cpu")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        if self.handle:
            self.warnings()
            keel.close(self.handle)
            self.handle = 0

    def make(self, function, *arguments):
        return Array(returned(function, self.handle, *arguments))

    def empty(self, dtype, shape, order="C", function=keel.array_empty):
        return self.make(function, CODES[np.dtype(dtype)], len(shape), int64s(shape), ORDERS[order])

    def zeros(self, dtype, shape, order="C"):
        return self.empty(dtype, shape, order, keel.array_zeros)

    def upload(self, values):
        return self.make(keel.upload, host(values))

    def upload_into(self, values, array):
        keel.upload_into(self.handle, host(values), array)

    def download(self, array, into=None):
        into = np.empty(shape_of(array), DTYPES[info(array).dtype]) if into is None else into
        keel.download(self.handle, array, host(into))
        return into

    def fill(self, array, value):
        keel.fill(self.handle, array, argument(value))

    def copy(self, source, destination=0):
        return self.make(keel.copy, source, destination)

    def view(self, array, *slices):
        for axis, (part, length) in enumerate(zip(slices, shape_of(array), strict=False)):
            indices = range(*part.indices(length))
            array = self.make(keel.array_slice, array, axis, max(indices.start, 0), len(indices), indices.step)
        return array

    def permute(self, array, axes):
        return self.make(keel.array_permute, array, len(axes), (c.c_int32 * len(axes))(*axes))

    def reshape(self, array, shape, order="C"):
        return self.make(keel.array_reshape, array, len(shape), int64s(shape), ORDERS[order])

    def load(self, path):
        return self.make(keel.array_load, path)

    def save(self, array, path):
        keel.array_save(self.handle, array, path)

    def compile(self, source, name=None, **lists):
        kept = {key: (c.c_char_p * (len(texts) + 1))(*map(to_c, texts)) for key, texts in lists.items()}
        options = struct("compile_options", **{key: c.addressof(texts) for key, texts in kept.items()})
        function = keel.kernel_compile if isinstance(source, str) else keel.kernel_compile_file
        return returned(function, self.handle, source, name, options)

    def load_kernel(self, code, name=None, prototype=None):
        return returned(keel.kernel_load, self.handle, code, len(code), name, prototype)

    def launch(self, kernel, grid, *values):
        arguments = [argument(value) for value in values]
        keel.launch(self.handle, kernel, grid, (types["keel_arg"] * len(arguments))(*arguments), len(arguments))

    def set_constant(self, kernel, name, values, offset=0):
        keel.kernel_set_constant(self.handle, kernel, name, offset, values.ctypes.data, values.nbytes)

    def pinned(self, count, dtype=np.uint8):
        data, size = c.c_void_p(), count * np.dtype(dtype).itemsize
        handle = returned(keel.pinned_allocate, self.handle, size, data)
        return handle, np.frombuffer((c.c_char * size).from_address(data.value), dtype)

    def register(self, values):
        return returned(keel.pinned_register, self.handle, values.ctypes.data, values.nbytes)

    def workspace(self, name=None, **options):
        """Strict and at alignment 8, unless the options say otherwise."""
        keel.workspace_create(
            self.handle, name, struct("workspace_options", **({"alignment": 8, "overallocation": K.STRICT} | options))
        )

    @contextlib.contextmanager
    def scope(self, *name, function=keel.workspace_open):
        scope = returned(function, self.handle, *(name or [None] * (function is not keel.scope_out)))
        try:
            yield scope
        finally:
            keel.scope_close(scope)

    @contextlib.contextmanager
    def releasing(self):
        """Releases every handle that is made inside."""
        mark = returned(keel.mark, self.handle)
        yield
        keel.release_to_mark(self.handle, mark)

    def statistics(self, name=None):
        return described(keel.workspace_describe, "workspace_info", self.handle, name)

    def current_workspace(self):
        name = returned(keel.workspace_current, self.handle, kind=c.c_char_p)
        return name and name.decode()

    @contextlib.contextmanager
    def mapped(self, array, mode=K.READ):
        description = types["keel_host_array"]()
        mapping = returned(keel.array_map, self.handle, array, mode, description)
        try:
            yield over(description)
        finally:
            keel.array_unmap(mapping)

    def synchronize(self):
        keel.synchronize(self.handle)

    def free_bytes(self):
        free = c.c_uint64()
        keel.memory_info(self.handle, free, None)
        return free.value

    def warnings(self, wanted=None):
        """Empties the queue, and returns the messages with that identifier."""
        messages, identifier, message = [], c.c_char_p(), c.c_char_p()
        while keel.warning_next(self.handle, identifier, message) == K.OK and identifier.value:
            if wanted in (None, identifier.value.decode()):
                messages.append(message.value.decode())
        return messages
