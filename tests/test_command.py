"""`keel info` and `keel cache`."""

import re
from ctypes.util import find_library

import pytest
from support import in_process, on
from support.abi import ROOT, K
from support.process import BUILD, COMMAND, device_for, run


def info(target, *arguments, **options):
    return dict(
        re.findall(r"^(\w+) +(.*(?:\n +.*)*)", run([COMMAND, "info", *arguments], target, **options).stdout, re.M)
    )


def test_info_lists_the_tools_and_runs_a_kernel(target):
    rows = info(target, KEEL_BUNDLE=ROOT / "tests/stored/format1.bundle")
    assert " ".join(rows) == "Keel Driver Devices NVRTC cuFFT cuBLAS cuSOLVER Compiler Worker Cache Bundles Test"
    assert rows["Keel"] == f"{K.VERSION // 10**6}.{K.VERSION // 1000 % 1000}.{K.VERSION % 1000}"
    assert rows["Test"].startswith(f"a kernel compiled from source gave the right result on {device_for(target)}")
    assert "1 kernel for compute_75, sm_90" in rows["Bundles"]
    assert [title for title, text in rows.items() if "PROBLEM" in text and (title, target) != ("Driver", "cpu")] == []


@on("cuda")
def test_a_machine_with_only_a_driver_is_tested_with_ptx(target):
    rows = info(target, KEEL_NVRTC="nowhere")
    assert ("pip install" in rows["NVRTC"], "from PTX, for lack of NVRTC, gave the right" in rows["Test"]) == (
        True,
        True,
    )


@on("standin")
@in_process("it is about the driver")
def test_info_notices_a_wrong_result_and_a_broken_driver(target):
    rows = info(target, status=1, STANDIN_DEVICES=2)
    assert (rows["Driver"], "cuda:1  Stand-in 1, sm_90, 1.0 GiB" in rows["Devices"]) == ("CUDA 13.0", True)
    assert "PROBLEM: a kernel compiled from source gave a wrong result on cuda:0" in rows["Test"]
    assert "nvidia-smi" in info(target, status=1, STANDIN_INIT_ERROR=803)["Driver"]
    assert "right result on cpu" in info(target, "--device", "cpu", STANDIN_INIT_ERROR=803)["Test"]


@pytest.mark.skipif(find_library("cuda") is not None, reason="needs a machine with no driver")
def test_info_says_what_to_do_about_everything_that_is_missing(tmp_path):
    tmp_path.chmod(0o777)
    absent = dict.fromkeys(["KEEL_NVRTC", "KEEL_CXX", "KEEL_WORKER", "KEEL_BUNDLE"], "nowhere")
    rows = info("cpu", status=1, KEEL_DEVICE="auto", KEEL_CACHE_DIR=tmp_path, **absent)
    remedies = {"Driver": "install NVIDIA's driver", "NVRTC": "pip install", "Compiler": "install g++"}
    remedies |= {"Worker": "KEEL_WORKER", "Cache": "KEEL_CACHE_DIR", "Bundles": "KEEL_BUNDLE", "Test": "no device"}
    assert [title for title, remedy in remedies.items() if remedy not in rows[title]] == []
    assert "KEEL_LINGER_MS" in run([COMMAND, "info"], "cpu", status=1, KEEL_LINGER_MS="soon").stderr
    assert "'gpu'" in run([COMMAND, "info", "--device", "gpu"], "cpu", status=1).stderr


def test_cache_shows_and_clears_only_keels_files(tmp_path):
    def cache(*arguments, **variables):
        return run([COMMAND, "cache", *arguments], "cpu", **({"KEEL_CACHE_DIR": tmp_path} | variables)).stdout

    (tmp_path / "notes.kernel").write_text("mine")
    run([BUILD / "examples/scale"], "cpu", KEEL_CACHE_DIR=tmp_path)
    assert re.fullmatch(rf"{tmp_path}: 1 kernel, \d+\.\d KiB, limit 1.0 GiB\n", cache())
    assert cache("clear", KEEL_CACHE_LIMIT=0) == f"{tmp_path}: 0 kernels, 0 bytes, no limit\n"
    assert [file.name for file in tmp_path.iterdir()] == ["notes.kernel"]
    assert cache("clear", KEEL_CACHE_DIR="off").startswith("off")
