"""`make install` and the archives of `make dist`, used from outside the checkout as a new user would."""

import hashlib
import os
import re
import shutil
import tarfile

import pytest
from PIL import Image
from skimage import data
from support import full, thorough
from support.abi import ROOT
from support.octave import octave
from support.process import BUILD, NVCC, run

pytestmark = full
DIST = BUILD / "dist"
needs_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")


def shell(script, folder, **options):
    return run(
        ["bash", "-ec", script], "cpu", cwd=folder, **({"LD_LIBRARY_PATH": "", "MAKEFLAGS": ""} | options)
    ).stdout


def only(pattern):
    [archive] = DIST.glob(pattern)
    return archive


def check_tree(prefix, folder, lib="lib"):
    """Builds both ways, and runs the inspection in process and isolated."""
    Image.fromarray(data.coins()).save(folder / "in.png")
    shutil.copytree(prefix / "share/doc/keel/examples", folder / "examples")
    script = f"""export PKG_CONFIG_PATH='{prefix}/{lib}/pkgconfig'
        cc examples/scale.c $(pkg-config --cflags --libs keel) -Wl,-rpath,$(pkg-config --variable=libdir keel) -o scale
        cmake -S examples -B build -DKeel_DIR='{prefix}/{lib}/cmake/Keel' >/dev/null && cmake --build build >/dev/null
        ./scale && build/scale"""
    assert shell(script, folder) == "4 4, 0 handles left\n" * 2
    needed = shell("ldd scale build/inspect", folder)
    assert len(re.findall(rf"libkeel\.so\.0 => {prefix}/", needed)) == 2
    for device in "cpu", "isolated:cpu":
        assert len(shell("build/inspect in.png out.png", folder, KEEL_DEVICE=device).splitlines()) > 20
        assert f"right result on {device}" in shell(
            "keel info", folder, KEEL_DEVICE=device, PATH=f"{prefix}/bin:{os.environ['PATH']}"
        )


def test_a_staged_install_can_be_moved_and_repeated(tmp_path):
    for _ in range(2):
        shell(f"make -s install DESTDIR='{tmp_path}/a stage' PREFIX=/usr LIBDIR=lib/x86_64-linux-gnu", ROOT)
    prefix = (tmp_path / "a stage/usr").rename(tmp_path / "moved")
    check_tree(prefix, tmp_path, "lib/x86_64-linux-gnu")
    symbols = shell("nm -D --defined-only --format=just-symbols moved/lib/*/libkeel.so", tmp_path).split()
    assert {symbol.split("_")[0] for symbol in symbols} == {"keel"}

    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(T C)\nfind_package(Keel 99 REQUIRED)"
    )
    assert "not accepted" in shell("cmake -B newer -DCMAKE_PREFIX_PATH=$PWD/moved 2>&1", tmp_path, status=1)


def test_a_plug_in_builds_with_the_cmake_target(tmp_path):
    shell(f"make -s install PREFIX='{tmp_path}/keel'", ROOT)
    (tmp_path / "k.cu").write_text(
        "__global__ void k() {}\nint make(void **p) { return k<<<1, 1>>>(), cudaMalloc(p, 8); }"
    )
    (tmp_path / "reset.cpp").write_text("#include <cuda_runtime.h>\nint reset() { return cudaDeviceReset(); }")
    (tmp_path / "CMakeLists.txt").write_text(
        """cmake_minimum_required(VERSION 3.18)
        project(P CXX CUDA)
        find_package(Keel REQUIRED)
        add_library(p MODULE k.cu reset.cpp)
        target_include_directories(p SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
        target_link_libraries(p Keel::cuda)"""
    )
    script = """cmake -B build -DCMAKE_PREFIX_PATH=$PWD/keel -DCMAKE_CUDA_ARCHITECTURES=90 && cmake --build build
        nm -uA $(find build/CMakeFiles/p.dir -name '*.o')"""
    needed = shell(script, tmp_path, CUDACXX=NVCC / "bin/nvcc", LIBRARY_PATH=NVCC / "lib")
    assert re.search(r"k\.cu\.o: +U keel_plugin", needed)
    assert re.search(r"reset\.cpp\.o: +U keel_plugin", needed)


def install_quickly(source, prefix):
    """Builds Keel itself unoptimised, on a copy of the dependencies that the checkout has compiled."""
    shell(f"mkdir target .cargo && cp -a '{ROOT}/target/release' target", source)
    (source / ".cargo/config.toml").write_text("[profile.release.package.keel-cuda]\nopt-level = 0\ncodegen-units = 16")
    shell(f"cargo clean --release -p keel-cuda && make install PREFIX='{prefix}'", source, timeout=1200)


@pytest.fixture
def source(tmp_path):
    archive = only("keel-*[0-9].[0-9].tar.gz")
    with tarfile.open(archive) as files:
        files.extractall(tmp_path, filter="data")
    return tmp_path / archive.name.removesuffix(".tar.gz")


@needs_git
@thorough
def test_the_demo_runs_in_a_fresh_tree_and_leaves_nothing_unoptimised_to_install(source):
    assert "1280 x 960" in shell("make demo", source, timeout=1200)
    assert (source / "build/demo.png").read_bytes().startswith(b"\x89PNG")
    assert not (source / "target/release").exists()


@needs_git
@thorough
def test_the_source_archive_installs(source, tmp_path):
    install_quickly(source, tmp_path / "prefix")
    shutil.rmtree(source)
    check_tree(tmp_path / "prefix", tmp_path)


def test_the_linux_archive_works_where_it_is_unpacked(tmp_path):
    shell(f"mkdir prefix && tar -xf {only('*-linux-x64.tar.gz')} -C prefix --strip-components 1", tmp_path)
    check_tree(tmp_path / "prefix", tmp_path)
    assert "parking_lot" in (tmp_path / "prefix/share/doc/keel/THIRD-PARTY-NOTICES.txt").read_text()


MEASURE = """imwrite(uint8(kron(diag([0 200 0 200 0 200 0]), ones(30))), 'in.png');
    evalc('objects = measure_objects(''in.png'');'); disp(numel(objects));
    keel.mex(fullfile(examples, 'free_memory.c')); disp(free_memory() > 0)"""


@pytest.mark.parametrize("device", ["cpu", "isolated:cpu"])
def test_the_toolbox_archive_sets_itself_up(tmp_path, device):
    # Like MATLAB's unzip, Python's keeps neither links nor modes.
    shutil.unpack_archive(archive := only("*-matlab.zip"), tmp_path / "my tools")
    toolbox = tmp_path / "my tools" / archive.stem
    code = f"run('{toolbox}/keel_setup.m'); examples = '{toolbox}/examples'; addpath(examples); {MEASURE}"
    assert octave(code, "cpu", [], cwd=tmp_path, KEEL_DEVICE=device).split() == ["3", "1"]


def test_the_toolbox_archive_is_an_octave_package(tmp_path):
    home = {"HOME": tmp_path, "XDG_DATA_HOME": tmp_path, "XDG_CONFIG_HOME": tmp_path, "cwd": tmp_path}
    octave(f"pkg install -local {only('*-matlab.zip')}", "cpu", [], **home)
    code = f"pkg load keel; examples = fullfile(pkg('list', 'keel'){{1}}.dir, 'examples'); addpath(examples); {MEASURE}"
    assert octave(code, "cpu", [], **home).split() == ["3", "1"]
    octave("pkg uninstall -local keel", "cpu", [], **home)
    assert list(tmp_path.rglob("keel_gateway*")) == []


def test_every_archive_has_its_checksum():
    listed = {name: digest for digest, name in map(str.split, (DIST / "SHA256SUMS").read_text().splitlines())}
    files = [file for file in DIST.iterdir() if file.name != "SHA256SUMS"]
    assert listed == {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
