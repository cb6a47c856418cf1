"""From source to a kernel: names, options, errors, signatures and the cache."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import SCALE, counts_compiles, fresh, on
from support.abi import K, counter, described, keel
from support.client import Client, exact, refused

# The stand-in runs nothing, but compiles with the real NVRTC.
everywhere = on("cpu", "cuda", "standin")

NAMED = """
extern "C" __global__ void plain(int *out) { *out = 1; }
namespace filters { __global__ void nested(int *out) { *out = 2; } }
template <class T, int N> __global__ void generic(T *out) { *out = N; }
static __global__ void hidden(int *out) { *out = 4; }
__global__ void __launch_bounds__(64) bounded(int *__restrict__ out) { *out = 5; }
"""


def result_of(gpu, kernel):
    out = gpu.zeros("i4", (1,))
    gpu.launch(kernel, exact(1, 1), out)
    return gpu.download(out)[0]


def name_of(kernel):
    return described(keel.kernel_describe, "kernel_info", kernel).name.decode()


def test_kernels_are_named_as_in_cpp(gpu):
    names = ["plain", "filters::nested", "generic<int, 3>", "hidden", "bounded"]
    assert [result_of(gpu, gpu.compile(NAMED, name)) for name in names] == [1, 2, 3, 4, 5]
    assert result_of(gpu, gpu.compile(NAMED, "_ZN7filters6nestedEPi")) == 2


@everywhere
def test_the_only_kernel_needs_no_name(gpu):
    helper = "__device__ int helper() { return 1; }\n"
    assert name_of(gpu.compile(helper + "namespace a { __global__ void only(int *x) { *x = helper(); } }")) == "a::only"
    assert name_of(gpu.compile('extern "C" __global__ void c_name() {}')) == "c_name"
    assert name_of(gpu.compile("static __global__ void local(int *x) { *x = sqrt(2) + pow(*x, 2.0f); }")) == "local"
    assert name_of(gpu.compile("namespace { __global__ void __launch_bounds__(32) unnamed() {} }")) == "unnamed"
    with refused("invalid_argument", "name one of: .*filters::nested"):
        gpu.compile(NAMED)
    with refused("invalid_argument", "no kernel was found"):
        gpu.compile(helper)
    with refused("compile", "cannot build kernel 'missing' .*plain"):
        gpu.compile(NAMED, "missing")
    with refused("invalid_argument", "not a kernel name"):
        gpu.compile(NAMED, "plain); int x = (0")
    with refused("(compile|invalid_argument)", "helper"):
        gpu.compile(helper + SCALE, "helper")


@everywhere
def test_errors_carry_the_users_file_and_line(gpu, tmp_path):
    source = "// one\n__global__ void k(int *x) {\n    *x = undeclared;\n}"
    for name in "k", None:
        with refused("compile", r"kernel\.cu[(:]3\b.*undeclared"):
            gpu.compile(source, name)
    (tmp_path / "broken.cuh").write_text("\n\n\n\nnonsense here\n")
    (tmp_path / "mine.cu").write_text('#include "broken.cuh"\n' + SCALE)
    with refused("compile", r"broken\.cuh[(:]5\b"):
        gpu.compile(tmp_path / "mine.cu", "scale")
    with refused("compile", "absent.h"):
        gpu.compile('#include "absent.h"\n' + SCALE, "scale")
    with refused("file", "absent.cu"):
        gpu.compile(tmp_path / "absent.cu")


def test_files_include_paths_and_defines(gpu, tmp_path):
    (tmp_path / "my headers").mkdir()
    (tmp_path / "my headers/far.h").write_text("#define FAR 100\n")
    (tmp_path / "near.h").write_text("#include <far.h>\n#define NEAR 20\n")
    source = '// Größe\r\n#include "near.h"\r\n__global__ void k(int *out) { *out = FAR + NEAR + N + T; }\r\n'
    for encoding in "utf-8-sig", "utf-16", "cp1252":
        (tmp_path / "k.cu").write_bytes(source.encode(encoding))
        kernel = gpu.compile(tmp_path / "k.cu", include_paths=[tmp_path / "my headers"], defines=["N=3"], flags=["-DT"])
        assert result_of(gpu, kernel) == 124


@everywhere
def test_a_define_may_have_any_name(gpu):
    source = "__global__ void k(T *out) { assert(false); *out = SQUARE(x) + value; }"
    kernel = gpu.compile(source, defines=["T=short", "x=2", "value=3", "SQUARE(a)=((a) * (a))", "NDEBUG"])
    assert described(keel.kernel_parameter, "parameter_info", kernel, 0).dtype == K.I16
    gpu.launch(kernel, exact(1, 1), np.zeros(1, "i2"))


@everywhere
def test_the_usual_headers_are_supplied(gpu):
    headers = "stdint.h cstdint math.h cmath float.h limits.h stdio.h assert.h cuda.h cuda_runtime.h tmwtypes.h"
    headers += " device_launch_parameters.h cuComplex.h cuda_fp16.h"
    source = "".join(f"#include <{name}>\n" for name in headers.split())
    source += """__global__ void k(uint8_T *a, const int64_t *b, half *h, cuDoubleComplex z, mwSize n) {
        assert(n < SIZE_MAX);
        *h = *h * 2.0f + __float2half(1);
        *a = std::sqrt(M_PI * *b) + cuCabs(z) + (INFINITY > FLT_MAX) + min(INT_MAX, 1);
    }"""
    assert described(keel.kernel_describe, "kernel_info", gpu.compile(source)).parameter_count == 5


@everywhere
def test_the_signature_comes_from_the_compiler(gpu):
    source = """#define x y
        typedef const unsigned short *Pixels; struct Box { int a; double b; }; struct Opaque; enum Mode : short { A };
        template <class T> __global__ void k(Pixels pixels, T *__restrict__ out, const float4 *v, Box box, Mode mode,
                                             const void *any, Opaque *opaque, const float (*rows)[4], bool flag) {}"""
    kernel = gpu.compile(source, "k<double>")
    parameters = [described(keel.kernel_parameter, "parameter_info", kernel, index) for index in range(9)]
    pointer, const = K.PARAMETER_POINTER, K.PARAMETER_POINTER | K.PARAMETER_CONST
    assert [(p.name.decode(), p.flags, p.dtype, p.lanes, p.bytes) for p in parameters] == [
        ("pixels", const, K.U16, 1, 2),
        ("out", pointer, K.F64, 1, 8),
        ("v", const, K.F32, 4, 16),
        ("box", 0, 0, 1, 16),
        ("mode", 0, K.I16, 1, 2),
        ("any", const, 0, 1, 0),
        ("opaque", pointer, 0, 1, 0),
        ("rows", const, K.F32, 1, 4),
        ("flag", 0, K.BOOL, 1, 1),
    ]
    with refused("invalid_argument", "has 9 parameters"):
        described(keel.kernel_parameter, "parameter_info", kernel, 9)


@on("standin")
@counts_compiles
def test_nvrtc_compiles_every_built_in_kernel(gpu):
    compiled = counter("compilations")
    for dtype in "u1", "u2", "u4", "u8", "c16":
        for rank in 1, 2, 8:
            view = gpu.view(gpu.empty(dtype, (3,) * rank), *[np.s_[::2]] * rank)
            gpu.fill(view, 1)
            gpu.copy(view)
    gpu.fill(gpu.empty("f8", (1,)), 0.1)
    assert counter("compilations") == compiled + 31


def test_a_header_named_by_a_macro_is_never_stale(gpu, tmp_path):
    source = '#define HEADER "value.h"\n#include HEADER\n__global__ void k(int *out) { *out = VALUE; }'
    for value in 1, 2:
        (tmp_path / "value.h").write_text(f"#define VALUE {value}\n")
        assert result_of(gpu, gpu.compile(source, "k", include_paths=[tmp_path])) == value


@counts_compiles
def test_racing_clients_compile_once(gpu):
    def compile_and_run(_):
        with Client(gpu.id) as client:
            return result_of(client, client.compile("__global__ void raced(int *out) { *out = 6; }", "raced"))

    before = counter("compilations")
    with ThreadPoolExecutor(8) as pool:
        assert_array_equal(list(pool.map(compile_and_run, range(8))), 6)
    assert counter("compilations") == before + 1


@on("standin")
@pytest.mark.parametrize("architecture", [75, 150])
@fresh
def test_old_gpus_get_a_cubin_and_unknown_ones_ptx(target, architecture, tmp_path, monkeypatch):
    monkeypatch.setenv("STANDIN_ARCHITECTURE", str(architecture))
    keel.setting_set("cache_dir", tmp_path)
    with Client() as client:
        client.compile(SCALE, "scale")
        with refused("compile", "no-such-flag"):
            client.compile(SCALE, "scale", flags=["--no-such-flag"])
    [entry] = tmp_path.iterdir()
    assert (b"\x7fELF" in entry.read_bytes(), b".visible .entry" in entry.read_bytes()) == (
        architecture == 75,
        architecture == 150,
    )
