"""No driver, no GPU, no NVRTC, no C++ compiler: each says what to do."""

import os
from ctypes.util import find_library
from pathlib import Path

import numpy as np
import pytest
from support import SCALE, fresh, on
from support.abi import counter, keel
from support.client import Client, refused

NVRTC = os.environ.get("KEEL_NVRTC", "")
HAS_TOOLKIT = bool(find_library("nvrtc") or [*Path("/usr/local").glob("cuda*"), *Path("/opt").glob("cuda")])


@pytest.mark.skipif(find_library("cuda") is not None, reason="needs a machine with no driver")
@fresh(KEEL_DEVICE="auto")
def test_with_no_driver_auto_takes_cpu_and_warns_once():
    with refused("no_device", "driver .libcuda.so.1. is not installed.*use the device cpu"):
        Client("cuda")
    with Client() as first, Client() as second:
        [warning] = first.warnings("cpu_fallback")
        assert (first.id, "not installed" in warning, second.warnings()) == ("cpu", True, [])


@on("standin")
@fresh(STANDIN_DEVICES=0, KEEL_CACHE_DIR="off")
def test_with_no_gpu_and_no_compiler(target, tmp_path, monkeypatch):
    with Client("auto") as client:
        assert (client.id, "sees no GPU" in client.warnings("cpu_fallback")[0]) == ("cpu", True)
    monkeypatch.setenv("PATH", str(tmp_path))
    with refused("no_device", r"sees no GPU.*, and the cpu device needs a C\+\+ compiler.*install g\+\+"):
        Client("auto")
    with Client("cpu") as client:
        assert client.download(client.upload(np.array(1.5))) == 1.5
        with refused("no_compiler", r"tried g\+\+, c\+\+.*KEEL_CXX"):
            client.compile(SCALE)


@on("standin")
@pytest.mark.parametrize(
    ("variable", "value", "pattern"),
    [("STANDIN_INIT_ERROR", "803", "does not start .check nvidia-smi"), ("STANDIN_VERSION", "11080", "12.0 or later")],
)
@fresh
def test_a_broken_gpu_is_an_error_and_never_a_silent_fallback(target, monkeypatch, variable, value, pattern):
    monkeypatch.setenv(variable, value)
    with refused("driver", pattern):
        Client("auto")
    assert counter("contexts_created") == 0
    monkeypatch.delenv(variable)
    with Client("auto") as client:
        assert client.id == "cuda:0"


@on("standin")
@fresh(KEEL_CACHE_DIR="off")
def test_a_bad_nvrtc_setting_is_named(gpu, tmp_path):
    keel.setting_set("nvrtc", tmp_path)
    with refused("no_compiler", f"pip install.*tried only:\n  {tmp_path}: not there"):
        gpu.compile(SCALE)
    (tmp_path / "libnvrtc.so.13").write_text("not a library")
    with refused("no_compiler", "libnvrtc.so.13: .*(too short|invalid ELF)"):
        gpu.compile(SCALE)
    assert not gpu.download(gpu.copy(gpu.zeros("f8", (4,)))).any()


@on("standin")
@pytest.mark.skipif(not NVRTC or HAS_TOOLKIT, reason="needs a machine whose only NVRTC is KEEL_NVRTC")
@fresh(KEEL_CACHE_DIR="off")
def test_the_search_for_nvrtc_lists_its_places_and_finds_a_wheel(gpu, tmp_path, monkeypatch):
    monkeypatch.delenv("KEEL_NVRTC")
    for variable in "CUDA_PATH", "VIRTUAL_ENV", "HOME", "PATH":
        monkeypatch.setenv(variable, str(tmp_path))
    with refused(
        "no_compiler",
        f"Keel tried:.*{tmp_path}/lib64: not there.*/usr/local/cuda/lib64.*packages/nvidia.*libnvrtc.so.13",
    ):
        gpu.compile(SCALE)
    wheel = tmp_path / "lib/python3.12/site-packages/nvidia/cu13"
    wheel.mkdir(parents=True)
    (wheel / "lib").symlink_to(NVRTC)
    assert gpu.compile(SCALE)


@on("standin")
@pytest.mark.parametrize(
    ("variable", "value", "pattern"),
    [
        ("STANDIN_VERSION", "12040", "cu12.*newer than the CUDA 12 driver"),
        ("STANDIN_ARCHITECTURE", "61", "no longer compiles for sm_61"),
    ],
)
@pytest.mark.skipif("cu13" not in NVRTC, reason="needs KEEL_NVRTC to be NVRTC 13")
@fresh(KEEL_CACHE_DIR="off")
def test_an_nvrtc_that_does_not_suit_the_gpu_is_passed_over(target, monkeypatch, variable, value, pattern):
    monkeypatch.setenv(variable, value)
    with Client() as client, refused("no_compiler", pattern):
        client.compile(SCALE)
