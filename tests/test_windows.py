"""The Windows build under Wine, with NVIDIA's NVRTC for Windows and the stand-in for the driver."""

import os
import re
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from support import full, thorough, thoroughly
from support.abi import ROOT, signatures
from support.client import Client
from support.dotnet import QUIET, methods
from support.process import BUILD, run
from support.tour import results_of_every_kernel
from support.wine import BUILT, GCC, RELAY, RUNTIMES, Wine, windows

pytestmark = full
MINGW = "x86_64-w64-mingw32-gcc"
# Those of a file's tests that run there. With KEEL_TEST_ALL_ON_WINE set, all of each file's do, and of tests/ops.
SUITES = {"windows/test_windows_only.py": "", "test_language.py": "direct", "test_wddm.py": "not ends_a_context"}
SUITES |= dict.fromkeys(
    ["test_abi.py", "test_files.py", "test_cache.py", "test_pipelines.py"],
    "not (isolated-cpu or standin or small_frames)",
)
SUITES |= dict.fromkeys(
    ["test_isolation.py", "test_lifetime.py", "test_compiling.py", "test_launching.py"], "not standin"
)
SUITES |= dict.fromkeys(["test_arrays.py", "test_clients.py", "test_transfers.py", "test_mirrors.py"], "not standin")
SLOWEST = ["test_wddm.py", "test_language.py", "test_arrays.py", "test_launching.py"]
if "KEEL_TEST_ALL_ON_WINE" in os.environ:
    SUITES = dict.fromkeys([*SUITES, *(f"ops/{file.name}" for file in (ROOT / "tests/ops").glob("*.py"))], "")


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    wine = Wine(tmp_path_factory.mktemp("wine"))
    yield wine
    wine.close()


@thorough
def test_every_built_in_kernel_gives_linuxs_results(wine, tmp_path):
    with Client("cpu") as gpu:
        np.savez(results := tmp_path / "results.npz", *results_of_every_kernel(gpu))
    assert "2 passed" in wine.pytest("tests/windows/test_every_kernel.py", KEEL_TEST_RESULTS=results)


def test_the_dll_exports_the_header_and_needs_only_the_system():
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", BUILT / "keel.dll"], text=True)
    exports = headers.split("[Ordinal/Name Pointer] Table")[1].split("\n\n")[0]
    assert set(re.findall(r"\] +(\w+)$", exports, re.M)) == set(signatures)
    system = "api-ms-win-.*|kernel32|ntdll|msvcrt|advapi32|bcryptprimitives|ole32|shell32|userenv|ws2_32|combase"
    assert [
        name for name in re.findall(r"dll name: (.*)\.dll", headers.lower()) if not re.fullmatch(system, name)
    ] == []


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_plug_in_reloads_on_one_context_and_the_library_stays(wine, device):
    assert wine.run([BUILD / "windows/host.exe", "reload"], device, KEEL_LINGER_MS=2000).stdout == "1 contexts"


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("scenario", ["live", "working", "lingering"])
def test_exit_is_clean_and_late_calls_return_quietly(wine, device, scenario):
    for _ in range(5):
        assert wine.run([BUILD / "windows/host.exe", scenario], device, timeout=60).stdout == "quiet"


def test_with_no_driver_auto_takes_cpu_and_none_is_taken_from_the_working_folder(wine, tmp_path):
    driver = wine.prefix / "drive_c/windows/system32/nvcuda.dll"
    shutil.copy(shutil.move(driver, tmp_path), tmp_path / "cuda.dll")
    try:
        result = wine.run([BUILD / "windows/scale.exe"], "auto", cwd=tmp_path)
        shown = wine.run(["keel.exe", "info"], "auto", status=1, cwd=tmp_path, KEEL_CXX="no-such-g++").stdout
    finally:
        shutil.move(tmp_path / "nvcuda.dll", driver)
    assert result.stdout == "4 4, 0 handles left\n"
    assert "driver (nvcuda.dll) is not installed, so kernels run on the cpu device" in result.stderr
    assert re.search(r"Compiler  PROBLEM: .*KEEL_CXX is no-such-g\+\+.*Install one of MinGW-w64", shown)


def test_the_script_passes_arguments_and_the_status_on(wine):
    assert wine.run(["cmd", "/c", "echo %KEEL_DEVICE%& exit 7"], "isolated:cpu", status=7).stdout == "isolated:cpu\n"


@pytest.mark.parametrize("suite", [*(suite for suite in SUITES if suite not in SLOWEST), *thoroughly(*SLOWEST)])
def test_the_same_tests_pass_there(wine, suite):
    wine.pytest(f"tests/{suite}", "-k", f"not cuda and ({SUITES[suite] or 'test'})")


def test_the_language_is_the_same_with_mingw(wine, tmp_path):
    chosen = "cpu-direct and not (math or numbers) or (direct and fault and trapped)"
    wine.pytest(
        "tests/test_language.py", "tests/test_launching.py", "-k", chosen, KEEL_CXX=GCC, KEEL_TEST_CACHE=tmp_path
    )


@pytest.mark.parametrize(
    ("name", "when"), [("libkeel.dll", "first"), ("libkeel.dll", "second"), ("keel.dll", "second")]
)
def test_two_copies_of_the_library_are_one_runtime(wine, tmp_path, name, when):
    copy = shutil.copy(BUILT / "keel.dll", tmp_path / name)
    assert wine.run([BUILD / "windows/copies.exe", windows(copy), when]).stdout.endswith("2 clients, 1 contexts")


def test_a_bundle_serves_the_other_system(wine, tmp_path):
    wine.run([BUILD / "windows/scale.exe"], cwd=tmp_path, KEEL_KERNEL_LIST="list")
    wine.run(["keel.exe", "precompile", "list", "-a90", "-o", "from windows"], cwd=tmp_path)
    run([ROOT / "target/release/keel", "precompile", "list", "-a90", "-o", "from linux"], "cpu", cwd=tmp_path)
    alone = {"cwd": tmp_path, "KEEL_NVRTC": "nowhere", "KEEL_CACHE_DIR": "off"}
    wine.run([BUILD / "windows/scale.exe"], status=1, **alone)
    wine.run([BUILD / "windows/scale.exe"], KEEL_BUNDLE=windows(tmp_path / "from linux"), **alone)
    run([BUILD / "examples/scale"], "standin", KEEL_BUNDLE="from windows", **alone)


@pytest.fixture
def tree(tmp_path):
    [archive] = (BUILD / "dist").glob("*-windows-x64.zip")
    zipfile.ZipFile(archive).extractall(tmp_path)
    return tmp_path / archive.stem


def build_with_cmake(tree, project, name, folder):
    cross = ["-DCMAKE_SYSTEM_NAME=Windows", f"-DCMAKE_C_COMPILER={MINGW}"]
    run(["cmake", project, f"-DCMAKE_PREFIX_PATH={tree}", *cross], "cpu", cwd=folder)
    run(["cmake", "--build", ".", "--target", name], "cpu", cwd=folder)


def test_the_archive_builds_a_program_with_cmake(wine, tree, tmp_path):
    build_with_cmake(tree, tree / "share/doc/keel/examples", "scale", tmp_path)
    assert "0 handles left" in wine.run([tmp_path / "scale.exe"], WINEPATH=windows(tree / "bin")).stdout
    only_the_archive = {"WINEPATH": "", "KEEL_CXX": GCC, "RELAY_SCRIPT": RELAY}
    assert (
        "right result on isolated:cpu"
        in wine.run([tree / "bin/keel.exe", "info"], "isolated:cpu", **only_the_archive).stdout
    )
    assert "AppData\\Local\\keel: " in wine.run([tree / "bin/keel.exe", "cache"]).stdout


ON_THE_STANDIN = [
    "Awaiting.FramesComeBackInTheOrderOfTheCalls",
    "Arrays.EveryElementTypeRoundTrips",
    "Lifetime.MainMayEndWithLiveObjects",
]
ON_CPU = ["Kernels.EveryKindOfArgumentArrives", "Kernels.AnIsolatedDeviceSurvivesAFault", "Images.BlobsAreRecords"]
ON_CPU += ["Pipelines.AStreamOfFramesComesBackInOrder"]
if "KEEL_TEST_ALL_ON_WINE" in os.environ:
    ON_CPU = list(methods(is_modern=True))


@pytest.fixture(scope="module")
def run_dotnet(wine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dotnet")
    for file in (BUILD / "dotnet").glob("Keel.*"):
        shutil.copy(file, folder)
    package = zipfile.ZipFile(next((BUILD / "dist").glob("Keel.[0-9]*.nupkg")))
    for name in "libkeel.dll", "keel-worker.exe":
        (folder / name).write_bytes(package.read(f"runtimes/win-x64/native/{name}"))

    def run_method(device, *arguments, **options):
        usual = QUIET | {
            "WINEPATH": "",
            "DOTNET_ROLL_FORWARD": "Major",
            "KEEL_CACHE_DIR": windows(os.environ["KEEL_CACHE_DIR"]),
        }
        command = [RUNTIMES / "dotnet/dotnet.exe", "Keel.Tests.dll", *arguments]
        assert "passed" in wine.run(command, device, cwd=folder, **usual | options).stdout.splitlines()

    return run_method


@pytest.mark.parametrize("method", ON_THE_STANDIN + [f"cpu {method}" for method in ON_CPU])
def test_dotnet_runs_there_on_the_packages_files(run_dotnet, tmp_path, method):
    device, _, method = method.rpartition(" ")
    run_dotnet(device or "cuda", method, windows(tmp_path), STANDIN_WDDM=1)


def test_dotnet_shares_its_runtime_with_a_plug_in(run_dotnet, tree, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.18)
        project(plugin C)
        set(KEEL_DOTNET_HOST ON)
        find_package(Keel REQUIRED)
        add_library(plugin SHARED "{ROOT}/tests/windows/plugin.c")
        target_link_libraries(plugin Keel::keel -static)""")
    build_with_cmake(tree, tmp_path, "plugin", tmp_path)
    run_dotnet("cpu", "Program.SharesItsRuntimeWithAPlugIn", windows(tmp_path / "libplugin.dll"))


def test_the_gateway_and_a_users_mex_file_compile_for_windows(tmp_path):
    """Against Octave's headers, since there is no MATLAB or Octave for Windows here to link with."""
    includes = subprocess.check_output(["mkoctfile", "-p", "INCFLAGS"], text=True).split()
    sources = [*(ROOT / "matlab/gateway").glob("*.c"), ROOT / "examples/free_memory.c"]
    flags = [
        "-c",
        "-Wall",
        "-Wvla",
        "-Werror",
        "-DMX_HAS_INTERLEAVED_COMPLEX=1",
        f"-I{ROOT}/include",
        f"-I{ROOT}/matlab",
    ]
    run([MINGW, *flags, *includes, *sources], "cpu", cwd=tmp_path)


def test_no_two_files_differ_only_in_case():
    for archive in (BUILD / "dist").glob("*.zip"):
        names = [name.lower() for name in zipfile.ZipFile(archive).namelist()]
        assert len(names) == len(set(names)) > 3
