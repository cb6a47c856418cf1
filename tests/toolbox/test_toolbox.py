"""The MATLAB toolbox under real Octave. Each script here runs in a process of its own, with Octave as its oracle."""

import os
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import skimage.data
from support import also_isolated, counts_compiles, in_process, isolated, on
from support.abi import ROOT
from support.octave import FOLDERS, octave

PHOTOGRAPHS = Path(skimage.data.__file__).parent
CLASSES = ["double", "single", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "logical"]
SCRIPTS = "operators indexing assignment shapes special_reductions tracing arrays"
SCRIPTS += " deferral random_programs translation translation_refusals numerics matrices named_images gpuarray_names"
SCRIPTS += " tracing_refusals temporaries kernels textures workspaces pipelines mex_authors"
SCRIPTS += " named_regions inspection formulas"


def test_each_help_text_has_an_example_that_runs(target):
    octave(f"help_examples('{ROOT / 'matlab/toolbox'}')", target)


def test_images(target):
    octave(f"images('{PHOTOGRAPHS / 'astronaut.png'}')", target)


@also_isolated
def test_the_example_measures_what_octave_does(target):
    assert len(octave(f"example('{PHOTOGRAPHS / 'coins.png'}')", target).splitlines()) == 25


def test_a_gpuarray_is_taken_wherever_a_host_array_is(target):
    octave("parallel_toolbox", target, [*FOLDERS, ROOT / "tests/toolbox/parallel"])


def test_an_assignment_to_a_new_variable_keeps_the_class(target):
    code = """for value = {uint8(magic(3)), single(magic(3)) * 1i, magic(3) > 4}
        clear S T; S(:, :, 2) = keel.Array(value{1}); T(:, :, 2) = value{1}; assert_equal(S, T);
        assert_equal(subsasgn([], substruct('()', {':', ':', 2}), keel.Array(value{1})), T); end"""
    octave(code, target)


@on("cpu")
def test_a_shift_for_a_bundle_uses_the_kernels_of_subscripts(target, tmp_path):
    """The first release had fftshift from the host's own code, so its bundles have only those."""
    start = "x = magic(4)(:, 1:3); A = keel.Array(x); "
    octave(start + "gather(A([3, 4, 1, 2], [3, 1, 2]));", target, KEEL_KERNEL_LIST=(first := tmp_path / "first"))
    octave(start + "assert(gather(fftshift(A)), fftshift(x));", target, KEEL_KERNEL_LIST=(now := tmp_path / "now"))
    assert now.read_text() == first.read_text()


def test_a_pipeline_shifts_and_repeats_while_its_kernels_are_listed(target, tmp_path):
    code = """x = magic(5); for f = {@fftshift, @(a) circshift(a, 1), @(a) repmat(a, 2, 1)}
        assert(run(keel.Pipeline(f{1}, x), x), f{1}(x)); end"""
    octave(code, target, KEEL_KERNEL_LIST=tmp_path / "list")


def test_10000_failing_calls_leave_nothing(target):
    octave("failures(10000)", target)


@pytest.mark.parametrize("name", CLASSES)
def test_arithmetic(target, name):
    octave(f"arithmetic('{name}')", target)


@pytest.mark.parametrize("name", ["single", "double"])
def test_math_functions(target, name):
    octave(f"math_functions('{name}')", target)


@pytest.mark.parametrize("name", ["double", "single", "int8", "uint16", "logical"])
def test_reductions(target, name):
    octave(f"reductions('{name}')", target)


@pytest.mark.parametrize("script", SCRIPTS.split())
def test_script(target, script):
    octave(script, target)


@isolated
@pytest.mark.parametrize("script", ["arrays", "kernels", "workspaces", "pipelines", "mex_authors"])
def test_script_on_the_isolated_device(target, script):
    octave(script, target)


@pytest.mark.parametrize("kind", ["real", "complex", "single", "logical"])
def test_transfers_make_no_copy_on_the_host(target, kind):
    octave(f"copies('{kind}')", target)


@pytest.mark.parametrize("dtype", ["i8", "u8"])
def test_64_bit_integers_with_doubles_are_exact(target, tmp_path, dtype):
    """Octave 7 is no oracle here: it makes int64(10) * -0.5 zero."""
    limits = np.iinfo(dtype)
    whole = [0, 1, 3, 10, 2**53 + 1, limits.max // 3, limits.max - 1, limits.max, limits.min]
    whole += [-1, -7, -(2**62) - 1] * (limits.min < 0)
    real = [0.0, 0.5, 1.0, 1.5, 2.5, 0.1, 0.3, 126.5, 1e-30, 3e9, 1e19, 2.0**63, 2.0**64, 2.0**64 + 4096, 1e30, np.inf]
    real += [-value for value in real[1:]] + [np.nan]
    np.save(tmp_path / "a.npy", np.array(whole, dtype)[:, None]), np.save(tmp_path / "b.npy", np.array([real]))
    code = """a = keel.load('a.npy'); b = keel.load('b.npy');
        keel.save('r.npy', cat(3, a + b, a - b, b - a, a .* b, a ./ b, b ./ a));
        keel.save('c.npy', cat(3, a < b, a == b, b <= a, a ~= b))"""
    octave(code, target, cwd=tmp_path)

    def rounded(action, a, b):
        with np.errstate(all="ignore"):
            rough = action(np.float64(a), np.float64(b))
        if not np.isfinite(rough) or not np.isfinite(b):
            return 0 if np.isnan(rough) or rough == 0 else limits.max if rough > 0 else limits.min
        exact = action(Fraction(a), Fraction(b))
        return max(limits.min, min(limits.max, int(abs(exact) + Fraction(1, 2)) * (1 if exact > 0 else -1)))

    actions = [lambda a, b: a + b, lambda a, b: a - b, lambda a, b: b - a]
    actions += [lambda a, b: a * b, lambda a, b: a / b, lambda a, b: b / a]
    expected = [[[rounded(action, a, b) for action in actions] for b in real] for a in whole]
    np.testing.assert_array_equal(np.load(tmp_path / "r.npy"), np.array(expected, dtype))
    assert np.load(tmp_path / "c.npy").tolist() == [[[a < b, a == b, b <= a, a != b] for b in real] for a in whole]


@on("standin")
@counts_compiles
def test_nvrtc_compiles_every_elementwise_function(target):
    octave("every_function(false)", target)


def test_every_elementwise_function(target):
    octave("every_function(true)", target)


@on("cpu")
def test_the_hosts_functions_give_their_answer_or_refuse(target):
    """HOST_CALLS=Inf tries every call, which takes minutes."""
    octave(f"host_functions({os.environ.get('HOST_CALLS', 1)})", target)


def test_the_hosts_questions_about_an_array_have_its_answers(target):
    code = """z = [1i, 2; 3, 4]; Z = keel.Array(z);
        assert([iscomplex(Z), isbool(Z == 2), size_equal(Z, z), ~size_equal(Z, 1)]);
        assert_equal(+(Z == 2), [0, 1; 0, 0]); assert_equal(sind(Z), sind(z), 8); assert(size(z, keel.Array(2)), 2);
        [differ, ~, twos] = common_size(Z, keel.Array(2)); assert(differ, 0); assert_equal(twos, [2, 2; 2, 2]);
        assert(common_size(Z, Z(:)), 1); assert(gather(cond(keel.Array([]))), 0); warning('error', 'keel:host_copy');
        assert_error(@() sinc(Z), 'keel:host_copy', 'sinc runs on the host')"""
    octave(code, target)


ADD = """__global__ void {}(const float *in, /* (out) */ float *out, int n) {{
    out[threadIdx.x] = in[threadIdx.x] + {};
}}
"""
ENTRY = ".visible .entry {}(.param .u64 in, .param .u64 out, .param .u32 n) {{ ret; }}\n"
FILES = {
    "one": (ADD.format("add", 1), ["_Z3addPKfPfi"]),
    "two": (
        f'extern "C" {{ {ADD.format("add", 1)} {ADD.format("add_two", 2)} }}'
        f"namespace ns {{ {ADD.format('add_three', 3)} }}",
        ["add", "add_two", "_ZN2ns9add_threeEPKfPfi"],
    ),
}


@on("cpu", "cuda", "standin")
@also_isolated
def test_the_constructors_of_cudakernel(target, tmp_path):
    for name, (source, symbols) in FILES.items():
        (tmp_path / f"{name}.cu").write_text(source)
        header = "// .entry comment\n.version 7.0\n.target sm_52\n.address_size 64\n"
        (tmp_path / f"{name}.ptx").write_text(header + "".join(map(ENTRY.format, symbols)))
        if target == "cuda":
            nvcc = shutil.which("nvcc", path=f"{os.environ['PATH']}:/usr/local/cuda/bin")
            subprocess.run([nvcc, "-ptx", f"{name}.cu"], cwd=tmp_path, check=True)
    octave(f"ptx_kernels({int(target != 'standin')})", target, cwd=tmp_path)


def test_values_can_be_saved_and_handles_cannot(target, tmp_path):
    octave(
        "A = keel.Array(int16(magic(3))); saved = saveobj(A); id = A.Id; save -v7 kept.mat saved id",
        target,
        cwd=tmp_path,
    )
    code = """load kept.mat; A = keel.Array(1); assert_equal(keel.Array.loadobj(saved), int16(magic(3)));
        assert_error(@() keel.internal.make('adopt', id), 'keel:invalid_handle', 'not a handle of this process');
        assert_equal(keel.Array.loadobj(struct('Version', 1, 'Values', [1i, 2])), [1i, 2]);
        assert_error(@() keel.Array.loadobj(setfield(saved, 'Version', 2)), 'keel:file', 'version 2')"""
    octave(code, target, cwd=tmp_path)


@on("standin")
@in_process("it names its devices")
def test_choosing_a_device(target):
    code = """about = keel.info(); assert({about.Devices.Id}, {'cuda:0', 'cuda:1', 'cpu'}); A = keel.Array(1:3);
        assert_error(@() keel.device(2), 'keel:busy', 'still on cuda:0'); keel.device('cuda'); assert_equal(A, 1:3);
        assert_error(@() keel.device(3), 'keel:no_device', 'cuda:2'); clear A
        second = keel.device(2); other = follower(); cpu = keel.device('cpu');
        assert({second.Id, other, cpu.Id}, {'cuda:1', 'cuda:1', 'cpu'});
        assert_equal(keel.Array(1:3) * 2, 2:2:6); assert(keel.counter('clients'), 2)"""
    octave(code, target, STANDIN_DEVICES=2)


@on("standin")
@pytest.mark.parametrize(
    ("in_use", "body", "setting", "expected"),
    [
        ("distrib_computing_toolbox", "d.Index = 2;", "auto", "cuda:1"),
        ("distrib_computing_toolbox", "d.Index = 2;", "cpu", "cpu"),
        ("distrib_computing_toolbox", "error('no GPU');", "auto", "cuda:0"),
        ("matlab", "disp('a licence was taken'); d.Index = 2;", "auto", "cuda:0"),
    ],
)
def test_gpudevice_is_followed_only_where_its_licence_is_in_use(target, tmp_path, in_use, body, setting, expected):
    held = f"held = struct('feature', '{in_use}'); assert(verb, 'inuse'); held = held(strcmp(feature, held.feature));"
    (tmp_path / "license.m").write_text(f"function held = license(verb, feature)\n{held}\nend\n")
    mock = f"classdef gpuDevice\nproperties\nIndex\nend\nmethods\nfunction d = gpuDevice()\n{body}\nend\nend\nend\n"
    (tmp_path / "gpuDevice.m").write_text(mock)
    output = octave("disp(follower())", target, [*FOLDERS, tmp_path], STANDIN_DEVICES=2, KEEL_DEVICE=setting)
    assert output == f"{expected}\n"


@on("cpu")
def test_setup_builds_the_gateway_in_a_fresh_tree_and_mex_builds_a_users_file(target, tmp_path):
    tree = tmp_path / "with space"
    shutil.copytree(ROOT / "matlab", tree / "matlab", ignore=shutil.ignore_patterns("*.mex"))
    shutil.copytree(ROOT / "include", tree / "include")
    setup = f"cd '{tree}/matlab'; keel_setup; cd '{tmp_path}';"
    assert 'run "make"' in octave(f"try, {setup} catch failure, disp(failure.message); end", target, [])

    (tree / "target").symlink_to(ROOT / "target")
    shutil.copy(ROOT / "tests/matlab/author.c", tmp_path)
    shutil.copy(ROOT / "examples/free_memory.c", tmp_path / "f.cpp")
    code = f"""{setup} keel.mex('author.c'); keel.mex('f.cpp');
        disp(gather(sum(author('', keel.Array(1:3)))) + 0 * f());
        try, keel.mex('absent.c'); catch failure, disp(failure.identifier); end"""
    assert octave(code, target, []) == "12\nkeel:compile\n"

    built = (tree / "matlab/toolbox/keel_gateway.mex").stat().st_mtime_ns
    assert octave(f"{setup} disp(gather(keel.ones(1) + 1))", target, []) == "2\n"
    assert (tree / "matlab/toolbox/keel_gateway.mex").stat().st_mtime_ns == built


@on("cpu")
def test_a_mex_file_says_when_the_toolbox_is_missing(target):
    octave("assert_error(@() author('', 1), 'keel:no_toolbox', 'keel_setup')", target, FOLDERS[1:])
