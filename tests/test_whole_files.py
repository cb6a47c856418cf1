"""Files as people have them: with host code, tests of the architecture, and many kernels."""

import numpy as np
import pytest
from support import counts_compiles, fresh, needs_cubins, on
from support.abi import counter, described, keel
from support.bundles import precompile
from support.client import Client, exact, refused
from support.process import NVCC

HELPER = """#pragma once
#include <string>
#define CALLABLE __host__ __device__
#define CHECK(call) do { if (call) throw std::string(#call); } while (0)
inline std::string describe(cudaError_t error) { return cudaGetErrorString(error); }
CALLABLE inline int twice(int x) { return 2 * x; }
struct Gain {
    int value;
    __host__ explicit Gain(const std::string &text) : value(std::stoi(text)) {}
    __host__ void print() const;
    __device__ int apply(int x) const;
};
"""
WHOLE = """#include "mex.h"
#include "gpu/mxGPUArray.h"
#include <vector>
#include "helper.h"
static std::vector<mxArray *> kept;
static cudaStream_t stream = 0;
class Buffers { std::vector<float *> all; public: ~Buffers() { for (auto each : all) cudaFree(each); } };
constexpr int offset() { return 100; }
int Gain::apply(int x) const { return value * x; }
extern "C" __device__ __constant__ int table[2];
__global__ void k(int *out, Gain gain) { uint sum = twice(gain.apply(7)); *out = sum + offset() + table[1]; }
template <class T> static void launch(T *out) { k<<<1, 1, 0, stream>>>(out, Gain("3")); CHECK(cudaGetLastError()); }
void mexFunction(int, mxArray *plhs[], int, const mxArray *prhs[]) {
#ifdef VERBOSE
    mexPrintf("}");
#endif
    launch((int *)mxGPUGetData(mxGPUCopyFromMxArray(prhs[0])));
}
"""
NO_NVCC = {"KEEL_NVCC": "/nowhere"}


def result_of(gpu, kernel, *arguments):
    gpu.launch(kernel, exact(1, 1), out := np.zeros(1, "i4"), *arguments)
    return out[0]


def write(folder, text=WHOLE):
    (folder / "helper.h").write_text(HELPER)
    (folder / "k.cu").write_text(text)
    return folder / "k.cu"


@on("cpu", "cuda", "standin")
@fresh(**NO_NVCC)
def test_a_file_with_host_code_gives_its_kernel(target, tmp_path):
    with Client() as gpu:
        kernel = gpu.compile(write(tmp_path))
        gpu.set_constant(kernel, "table", np.int32([0, 1000]))
        assert result_of(gpu, kernel, np.int32(3).tobytes()) == 1142 or target == "standin"
        with refused("compile", "cannot build kernel 'other'.*templates: k"):
            gpu.compile(tmp_path / "k.cu", "other")


@on("cpu", "cuda", "standin")
@fresh(**NO_NVCC)
def test_what_a_kernel_needs_is_never_left_out(target, tmp_path):
    with Client() as gpu:
        with refused("compile", r"k\.cu\(7\) is host code.*left out.*k\.cu[(:]11.*misspelt"):
            gpu.compile(write(tmp_path, WHOLE.replace("+ offset()", "+ misspelt()")))
        # Without the field, the kernel would read the wrong bytes.
        held = "#include <string>\nstruct S { std::string name; int n; };\n"
        with refused("compile", "string"):
            gpu.compile(held + "__global__ void k(int *out, S *s) { *out = s->n; }")
        with refused("compile", r"config\.h"):
            gpu.compile(write(tmp_path, '#include "config.h"\n' + WHOLE))


@on("cpu", "standin")
@fresh(**NO_NVCC)
def test_a_texture_reference_is_named_as_the_cause(target):
    source = "texture<float, 2> picture;\n__global__ void k(float *out) { *out = tex2D(picture, 0.f, 0.f); }"
    with Client() as gpu:
        with refused("compile", "texture reference.*cudaTextureObject_t"):
            gpu.compile(source)
        with refused("compile", "misspelt") as other:
            gpu.compile("// texture<float> old;\n__global__ void k(float *out) { *out = misspelt; }")
        assert "texture reference" not in str(other.value)


NEEDS_NVCC = """#include <array>
#include <cstdio>
__constant__ int bias = 5;
template <class T> __global__ void last(T *out, const float2 *, short n)
    { *out = std::array<T, 2>{1, 2}.back() + bias + n; }
__global__ void plain() {}
int main() { last<int><<<1, 1>>>(nullptr, nullptr, 0); }
"""


@on("cuda", "standin")
@fresh(KEEL_CACHE_DIR="off")
def test_nvcc_takes_what_nvrtc_cannot(target):
    with Client() as gpu:
        keel.setting_set("nvcc", "/nowhere")
        with refused("compile", r"kernel\.cu\(7\) is host code.*KEEL_NVCC"):
            gpu.compile(NEEDS_NVCC, "last<int>")
        keel.setting_set("nvcc", NVCC if NVCC.exists() else None)
        kernel = gpu.compile(NEEDS_NVCC, "last<int>")
        about = [described(keel.kernel_parameter, "parameter_info", kernel, index) for index in range(3)]
        assert [(each.flags, each.lanes, each.bytes) for each in about] == [(1, 1, 4), (3, 2, 8), (0, 1, 2)]
        gpu.set_constant(kernel, "bias", np.int32([30]))
        assert result_of(gpu, kernel, keel.arg_pointer(0), 400) == 432 or target == "standin"
        assert described(keel.kernel_describe, "kernel_info", gpu.compile(NEEDS_NVCC, "plain")).parameter_count == 0


@on("cuda", "standin")
@fresh
@pytest.mark.parametrize(
    "body", ["child<<<1, 1>>>(out);", "int *p; *out = 42 + cudaMalloc(&p, 4); cudaFree(p);"], ids=["launch", "malloc"]
)
@needs_cubins
def test_a_kernel_may_call_the_device_runtime(target, body):
    source = "#include <cuda_runtime.h>\n__global__ void child(int *out) { *out = 42; }\n"
    with Client() as gpu:
        keel.setting_set("nvcc", NVCC if NVCC.exists() else None)
        kernel = gpu.compile(f"{source}__global__ void k(int *out) {{ {body} }}", "k")
        assert result_of(gpu, kernel) == 42 or target == "standin"


def test_the_systems_types_and_headers_may_be_named(gpu):
    source = "#include <fcntl.h>\n#include <sys/resource.h>\n"
    source += "__global__ void k(int *out) { clock_t start = clock(); *out = ushort(sizeof start); }"
    assert result_of(gpu, gpu.compile(source)) == np.dtype("l").itemsize


@pytest.mark.parametrize(
    ("source", "on_cpu"),
    [
        ("#if __CUDA_ARCH__ >= 530\n__global__ void k(int *out) { *out = 1; }\n#endif", 1),
        (
            "#if __CUDA_ARCH__ < 600\n#error old\n#endif\n__global__ void k(int *x) { *x = __CUDA_ARCH__ > 700; }",
            1,
        ),
        # The first release ran this one, with no architecture.
        ("__global__ void k(int *out) {\n#ifdef __CUDA_ARCH__\n*out = 1;\n#else\n*out = 2;\n#endif\n}", 2),
    ],
)
def test_cpu_is_a_current_gpu_to_a_file_that_needs_one(gpu, target, source, on_cpu):
    for name in "k", None:
        assert result_of(gpu, gpu.compile(source, name)) == (on_cpu if target == "cpu" else 1)


def many(tag):
    kernels = "".join(f"__global__ void k{n}(int *out) {{ *out = {n} + count++; }}\n" for n in range(5))
    return f"""// {tag}
        __device__ int count;
        {kernels}
        namespace inner {{
        __global__ void waits(int *out) {{ __shared__ int x[4]; x[1] = 8; __syncthreads(); *out = x[1]; }}
        }}
        """


@on("cpu", "cuda", "standin")
@counts_compiles
@pytest.mark.parametrize(
    ("more", "compiles"),
    [
        ("", 1),
        ("#if 0\n__global__ void gone() {}\n#endif", 2),
        ("#define K(name) __global__ void name() {}\nK(made)", 1),
    ],
)
def test_a_file_is_compiled_once_for_all_of_its_kernels(gpu, target, more, compiles):
    before, source = counter("compilations"), many(target) + more
    kernels = [gpu.compile(source, name) for name in ["k3", "k0", "inner::waits", "k1", "k4", "k2"]]
    assert counter("compilations") == before + compiles
    assert [result_of(gpu, kernel) for kernel in kernels] == [3, 0, 8, 1, 4, 2] or target == "standin"
    shared = [described(keel.kernel_describe, "kernel_info", kernel).static_shared_bytes for kernel in kernels[1:3]]
    assert shared == [0, 16] or target != "cpu"


def test_a_bundle_holds_the_kernels_of_a_whole_file(tmp_path):
    file = write(tmp_path, WHOLE + many("bundled"))
    assert "7 kernels" in precompile(file, "-a90", "-o", tmp_path / "bundle", **NO_NVCC).stdout


def test_an_overloaded_kernel_is_chosen_with_a_cast(gpu):
    source = "__global__ void k(int *out, int n);\n__global__ void k(int *out) { *out = 7; }"
    with refused("compile", r"choose one with a cast, such as \(void \(\*\)\(float \*, int\)\)k;"):
        gpu.compile(source, "k")
    assert result_of(gpu, gpu.compile(source, "(void (*)(int *))k")) == 7
