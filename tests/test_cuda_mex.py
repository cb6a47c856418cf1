"""Whole MEX files for mexcuda, which keel.mex builds with nvcc."""

import shutil
import subprocess

import pytest
from support import in_process, on
from support.abi import ROOT
from support.octave import FOLDERS, octave
from support.process import BUILD, NVCC

pytestmark = in_process("the runtime works on the GPU itself")
# The gateway loads the library, wherever the tree has been moved since the files were built.
START = """keel.setting('warnings_off', 'cpu_fallback');
    used = @() getfield(keel.memory(), 'UsedByKeel'); available = @() getfield(keel.memory(), 'AvailableMemory');"""
PATH = [*FOLDERS, BUILD / "cuda_mex"]


def test_mx_gpu_array_works_on_keel_array(target):
    octave(f"{START} mx_gpu_arrays({int(target == 'cuda')})", target, PATH)


@on("cuda")
def test_the_example_loses_nothing_and_spares_other_arrays(target):
    code = """A = keel.Array(1:3); x = rand(1e6, 2, 'single'); free = [];
        for turn = 1:50
            assert(scale(x), 2 * x); assert(used(), 8e6 + 24);
            clear scale; assert(~is_mapped('scale')); free(turn) = available();
        end
        assert(free(2), free(end)); assert_equal(A + 1, 2:4); assert(keel.counter('context_resets'), 0)"""
    octave(START + code, target, PATH)


@on("cuda")
def test_thrust_cufft_and_textures_are_right_and_go_with_the_file(target):
    code = """A = keel.Array(1); x = single(mod((1:30030)' * 7919, 101)); f = fft(x)(1:15016); free = [];
        for turn = 1:6
            [sorted, spectrum, between] = libraries(x);
            assert(sorted, sort(x)); assert(between, 1.5 * (x(1:end - 1) + x(2:end)));
            assert(complex(spectrum(1:2:end), spectrum(2:2:end)), f, 1e-5 * abs(f(1)));
            assert(used() > 3 * 4 * 30030);
            if mod(turn, 2), libraries(); assert(used(), 8); end
            clear libraries; assert(~is_mapped('libraries')); assert(used(), 8);
            free(turn) = available();
        end
        assert(free(2), free(end)); assert_equal(A, 1)"""
    octave(START + code, target, PATH)


FILES = {
    "src, old/gate.cpp": """#include "mex.h"\n#include "matrix.h"\n#include "tmwtypes.h"\n#include <shared.h>
        struct float2 { real32_T own; };
        void mexFunction(int, mxArray *plhs[], int, const mxArray *[]) {
            const int sizes[] = {SIZES};
            plhs[0] = mxCreateDoubleScalar(allocate(sizes[0] * sizes[1]) + release() + sizeof NAME);
        }""",
    "src, old/work.cu": """#include <cuda.h>\n#include <shared.h>\n__global__ void k() {}
        int allocate(int bytes) { void *memory; return cudaMalloc(&memory, bytes) + cudaThreadSynchronize(); }""",
    "src, old/plain.c": "#include <cuda_runtime.h>\nint release(void) { return cudaFree(0); }",
    "my headers/shared.h": 'int allocate(int bytes);\nextern "C" int release();',
}


@on("cpu")
def test_keel_mex_takes_mexcudas_arguments(target, tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    code = r"""keel.mex('-c', 'src, old/plain.c', '-CUDA', '-outdir', 'objects');
        keel.mex('-largeArrayDims', 'src, old/gate.cpp', 'src, old/*.cu', 'objects/plain.o', '-I', 'my headers/', ...
                 '-DSIZES=3,100', '-DNAME="a b"', '-lcudart', '-OUTDIR', 'out put', '-dynamic', ...
                 'NVCCFLAGS="$NVCCFLAGS -gencode=arch=compute_30,code=sm_30 -gencode arch=compute_80,code=sm_80"', ...
                 'CXXFLAGS=$CXXFLAGS -Wall');
        [~, warned] = lastwarn(); addpath('out put'); disp(warned); disp(gate()); disp(used())"""
    printed = octave(START + code, target, cwd=tmp_path, KEEL_NVCC=NVCC)
    assert printed.split()[-3:] == ["keel:old_architecture", "4", "300"]
    built = tmp_path / "out put/gate.mex"
    assert b"-arch sm_80" in built.read_bytes()
    assert "libstdc++" not in subprocess.check_output(["readelf", "-d", built], text=True)


@on("cpu")
def test_what_does_not_build_says_why(target, tmp_path):
    (tmp_path / "bad.cu").write_text("\nvoid f() { undeclared(); }")
    (tmp_path / "old.cu").write_text("texture<float, 2> picture;")
    shutil.copy(ROOT / "examples/scale.cu", tmp_path / "$(touch ran).cu")
    code = """assert_error(@() keel.mex('bad.cu'), 'keel:compile', 'bad.cu(2)');
        assert_error(@() keel.mex('old.cu'), 'keel:compile', 'texture reference');
        assert_error(@() keel.mex('absent.cu'), 'keel:file', 'absent.cu');
        assert_error(@() keel.mex('bad.cu', '-I'), 'keel:invalid_argument', '-I needs a value');
        assert_error(@() keel.mex('$(touch ran).cu'), 'keel:invalid_argument', 'Rename it');
        assert_error(@() keel.mex('bad.cu', '-DA=`touch ran`'), 'keel:invalid_argument', 'Rename it');
        assert_error(@() keel.mex('bad.cu', '-gpuArray'), 'keel:unsupported', 'needs MATLAB');
        keel.setting('nvcc', pwd()); assert_error(@() keel.mex('bad.cu'), 'keel:no_compiler', 'pip install')"""
    octave(code, target, cwd=tmp_path, KEEL_NVCC=NVCC)
    assert not (tmp_path / "ran").exists()


@on("cpu")
@pytest.mark.parametrize(
    ("variable", "value", "folder"),
    [("CUDA_PATH", "", "bin"), ("PATH", "/bin:/usr/bin:/bin", "bin")]
    + [("VIRTUAL_ENV", "", "lib/python3.12/site-packages/nvidia/cu13/bin")],
)
def test_where_nvcc_is_found(target, tmp_path, variable, value, folder):
    (tmp_path / folder).mkdir(parents=True)
    (nvcc := tmp_path / folder / "nvcc").touch(0o755)
    assert octave("disp(keel_gateway('nvcc'))", target, **{variable: f"{tmp_path}{value}"}) == f"{nvcc}\n"


ENTRIES = """__global__ void add_all(double *x) { *x = 1; }
__global__ void add(double *x) { *x = 2; }
namespace inner { __global__ void all(double *x) { *x = 3; } }
#if 0
extern "C" __global__ void old(float *x) {}
#else
extern "C" __global__ void old(double *x) {}
#endif
#ifdef SINGLE
extern "C" __global__ void either(float *x) {}
#else
extern "C" __global__ void either(int *x) {}
#endif
"""


@on("cpu", "standin")
def test_a_ptx_entry_is_chosen_by_its_exact_name_and_typed_by_the_compiled_branch(target, tmp_path):
    (tmp_path / "k.cu").write_text(ENTRIES)
    code = """keel.mex('-ptx', 'k.cu'); made = @(name) keel.Kernel('k.ptx', 'k.cu', name);
        assert(made('old').ArgumentTypes, {'inout double vector'});"""
    if target == "cpu":
        code += """assert(cellfun(@(name) gather(feval(made(name), 0)), {'add_all', 'add', 'all'}), 1:3);
            assert(made('either').ArgumentTypes, {'inout int32 vector'})"""
    else:
        code += """assert({made('add').EntryPoint, made('all').EntryPoint}, {'_Z3addPd', '_ZN5inner3allEPd'});
            assert_error(@() made('either'), 'keel:invalid_argument', 'give the prototype')"""
    octave(code, target, cwd=tmp_path, KEEL_NVCC=NVCC)
