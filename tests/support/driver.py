"""The CUDA driver, real or stand-in, as a neighbour in the process sees it."""

import ctypes as c

import numpy as np

from .abi import IS_WINDOWS

LEDGER = ["streams", "events", "modules", "pools", "allocations", "registrations", "graphs", "retains", "violations"]
LEDGER += ["library_objects"]


class Driver:
    def __init__(self):
        self.library = c.CDLL("nvcuda.dll" if IS_WINDOWS else "libcuda.so.1")
        self.is_standin = hasattr(self.library, "standin_count")

    def call(self, name, *arguments):
        assert self.library.cuInit(0) == 0
        assert getattr(self.library, name)(*arguments) == 0, name

    def current(self):
        context = c.c_void_p()
        self.call("cuCtxGetCurrent", c.byref(context))
        return context.value

    def enter_primary(self):
        context = c.c_void_p()
        self.call("cuDevicePrimaryCtxRetain", c.byref(context), 0)
        self.call("cuCtxPushCurrent_v2", context)

    def enter_private(self):
        self.call("cuCtxCreate_v2", c.byref(c.c_void_p()), 0, 0)

    def is_primary_active(self):
        flags, active = c.c_uint(), c.c_int()
        self.call("cuDevicePrimaryCtxGetState", 0, c.byref(flags), c.byref(active))
        return bool(active.value)

    def reset(self):
        self.call("cuDevicePrimaryCtxReset_v2", 0)

    def free_bytes(self):
        free, total = c.c_size_t(), c.c_size_t()
        self.call("cuMemGetInfo_v2", c.byref(free), c.byref(total))
        return free.value

    def upload(self, values):
        address, size = c.c_uint64(), c.c_size_t(values.nbytes)
        self.call("cuMemAlloc_v2", c.byref(address), size)
        self.call("cuMemcpyHtoD_v2", address, c.c_void_p(values.ctypes.data), size)
        self.call("cuCtxSynchronize")
        return address.value

    def download(self, address, like):
        values = np.empty_like(like)
        self.call("cuMemcpyDtoH_v2", c.c_void_p(values.ctypes.data), c.c_uint64(address), c.c_size_t(values.nbytes))
        return values

    # The rest is the stand-in's alone.

    def ledger(self):
        """What is still held, leaving out what is not."""
        counts = {name: self.library.standin_count(name.encode()) for name in LEDGER}
        return {name: count for name, count in counts.items() if count}

    def fail(self, function, nth=1, code=999):
        return self.library.standin_fail(function.encode(), c.c_long(nth), code)

    def last_launch(self):
        """The blocks, the threads in each, the shared bytes and the arguments."""
        self.library.standin_last_launch.restype = c.c_void_p
        address = self.library.standin_last_launch()
        fields = list((c.c_uint32 * 8).from_address(address))
        return fields[:3], fields[3:6], fields[6], c.string_at(address + 32, fields[7])

    def variable(self, symbol, like):
        self.library.standin_variable.restype = c.c_void_p
        return np.frombuffer(c.string_at(self.library.standin_variable(symbol.encode()), like.nbytes), like.dtype)
