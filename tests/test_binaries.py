"""PTX, cubin and fatbin."""

import ctypes as c
import os
import shutil
import struct
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import also_isolated, on
from support.abi import described, keel, returned
from support.client import cover, refused

pytestmark = also_isolated
SOURCE = """
struct Pair { int a; double b; };
namespace ns { __constant__ float gain[2]; }
extern "C" __global__ void add(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i] + ns::gain[1];
}
namespace ns { __global__ void typed(double *out, double value) {
    __shared__ double s[1000];
    s[threadIdx.x] = value;
    __syncthreads();
    *out = s[0];
} }
extern "C" __global__ void by_value(double *out, char c, Pair pair) { *out = c + pair.a + pair.b; }
"""
PROTOTYPE = "const float *in, float *out, int n"

PTX = b""".version 7.0
.target sm_52
.address_size 64
.visible .entry add(.param .u64 in, .param .u64 out, .param .u32 n) { ret; }
.visible .entry _ZN2ns5typedEPdd(.param .u64 out, .param .f64 value) { ret; }
.visible .entry by_value(.param .u64 out, .param .u8 c, .param .align 8 .b8 pair[16]) { ret; }
"""


def fatbin_of(member):
    member_header = struct.pack("<HHIQ", 1, 0x101, 64, len(member)).ljust(64, b"\0")
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, 64 + len(member)) + member_header + member


@on("cuda")
@pytest.mark.parametrize("flags", ["-ptx", "-cubin", "-fatbin", "-fatbin -Xfatbin -compress-all"])
def test_nvccs_output_runs(gpu, tmp_path, flags):
    (tmp_path / "k.cu").write_text(SOURCE)
    nvcc = shutil.which("nvcc", path=f"{os.environ['PATH']}:/usr/local/cuda/bin")
    architecture = f"-arch=sm_{gpu.device.compute_capability}"
    subprocess.run([nvcc, *flags.split(), architecture, "k.cu", "-o", "k.bin"], cwd=tmp_path, check=True)
    code = (tmp_path / "k.bin").read_bytes()

    add = returned(keel.kernel_load_file, gpu.handle, tmp_path / "k.bin", "add", PROTOTYPE)
    gpu.set_constant(add, "ns::gain", np.float32([0, 2.5]))
    out = np.zeros(1000, "f4")
    gpu.launch(add, cover(1000), np.arange(1000, dtype="f4"), out, 1000)
    assert_array_equal(out, np.arange(1000) + 2.5)

    out = np.zeros(1)
    gpu.launch(gpu.load_kernel(code, "ns::typed"), cover(1), out, 10)
    assert out[0] == 10
    by_value = gpu.load_kernel(code, "by_value", "double *out, char c, struct Pair pair")
    gpu.launch(by_value, cover(1), out, 1, struct.pack("id", 20, 0.5))
    assert out[0] == 21.5

    with refused("invalid_argument", "prototype has 2 parameters, but the binary has 3"):
        gpu.load_kernel(code, "add", "float *, float *")
    with refused("invalid_argument", "parameter 3 .* has 8 bytes, but the binary's has 4"):
        gpu.load_kernel(code, "add", "float *, float *, size_t n")
    with refused("invalid_argument", "no kernel 'sub'.*ns::typed"):
        gpu.load_kernel(code, "sub", PROTOTYPE)
    for length in 5, 70, len(code) // 2, len(code) - 9:
        with refused("(invalid_argument|compile)"):
            gpu.load_kernel(code[:length], "by_value", "double *out, char c, struct Pair pair")


@on("cuda")
def test_the_drivers_complaint_about_ptx_is_passed_on(gpu):
    with refused("compile", "line 4.*frobnicate"):
        gpu.load_kernel(PTX.replace(b"ret;", b"frobnicate;", 1), "add", PROTOTYPE)


@on("standin")
def test_prototypes_are_checked_against_ptx(gpu, driver):
    kernel = gpu.load_kernel(PTX, "by_value", "void by_value(double *out, char c, struct Pair pair)")
    gpu.launch(kernel, cover(1), keel.arg_pointer(64), 7, struct.pack("id", 20, 0.5))
    assert driver.last_launch()[3] == struct.pack("Qb7xid", 64, 7, 20, 0.5)
    assert described(keel.kernel_describe, "kernel_info", gpu.load_kernel(PTX, "ns::typed")).parameter_count == 2
    for name, prototype, pattern in [
        ("add", None, "give a prototype"),
        ("add", "float *, float *", "prototype has 2 parameters, but the binary has 3"),
        ("add", "float *, float *, double n", r"parameter 3 \(double n\) has 8 bytes"),
        ("add", "flaot *, float *, int", "'flaot' is unknown"),
        ("sub", PROTOTYPE, "no kernel 'sub'; the kernels are: add, ns::typed, by_value"),
        (None, PROTOTYPE, "3 kernels to choose from"),
    ]:
        with refused("invalid_argument", pattern):
            gpu.load_kernel(PTX, name, prototype)


@on("standin")
def test_cut_and_foreign_binaries_never_reach_the_driver(gpu, driver, tmp_path):
    keel.setting_set("cache_dir", tmp_path)
    gpu.compile(SOURCE, "add")
    entry = min((file.read_bytes() for file in tmp_path.iterdir()), key=len)
    cubin = entry[entry.index(b"\x7fELF") :]
    kernel = gpu.load_kernel(cubin, "ns::typed")
    gpu.set_constant(kernel, "ns::gain", np.float32([1, 2]))
    gpu.load_kernel(fatbin_of(cubin), "add", PROTOTYPE)

    driver.fail("cuModuleLoadDataEx")
    for whole in cubin, fatbin_of(cubin):
        for length in [*range(4, len(whole), 97), len(whole) - 1]:
            with refused("invalid_argument", "truncated"):
                gpu.load_kernel(whole[:length], "add", PROTOTYPE)
    with open("/proc/self/exe", "rb") as program, refused("invalid_argument", "host binary"):
        gpu.load_kernel(program.read())
    for text in b"", SOURCE.encode():
        with refused("invalid_argument", "not PTX.*keel_kernel_compile"):
            gpu.load_kernel(text)
    assert driver.fail("", 0) == 1


@on("cpu")
def test_the_cpu_device_says_that_it_cannot(gpu):
    with refused("unsupported", "compile the kernel's CUDA C source"):
        gpu.load_kernel(PTX, "add", PROTOTYPE)


def test_a_part_of_a_symbol_finds_it_and_a_whole_name_wins():
    def find(part, code=PTX + b".visible .entry add_twice() { ret; } .entry _Z4typeIfEvv() { ret; }"):
        return returned(keel.kernel_find_symbol, code, len(code), part, kind=c.c_char_p).decode()

    assert [find(part) for part in ("add", "twi", "by_")] == ["add", "add_twice", "by_value"]
    assert {find(part) for part in ("typed", "ns::typed", "EPdd")} == {"_ZN2ns5typedEPdd"}
    assert {find(part) for part in ("type", "type<float>")} == {"_Z4typeIfEvv"}
    for part, count in ("ad", 2), ("subtract", 0), (None, 5):
        with refused("invalid_argument", f"{count} entries of the PTX match"):
            find(part)


def test_a_prototype_is_read_from_the_definition_that_is_compiled(tmp_path):
    def find(source, name="k"):
        (tmp_path / "k.cu").write_text(source)
        return returned(keel.kernel_find_prototype, tmp_path / "k.cu", name, kind=c.c_char_p).decode()

    assert find(SOURCE, "add") == f"({PROTOTYPE})"
    old, new = "__global__ void k(int *x) {}\n", "__global__ void k(float *x) {}\n"
    assert (
        find(f"__global__ void k(float *);\n# if 0\n#ifdef A\n#else\n#endif\n{old}#else\n{new}#endif") == "(float *x)"
    )
    with refused("invalid_argument", "depend on the preprocessor"):
        find(f"#ifdef A\n{old}#else\n{new}#endif")
    with refused("invalid_argument", "no __global__ function 'k'"):
        find(f"// {old}__global__ void mask(int *x) {{}}")
