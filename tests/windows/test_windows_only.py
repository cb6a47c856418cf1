"""What differs on Windows. tests/test_windows.py runs this there, with the stand-in for a driver."""

import ctypes as c
import os
import shutil

import numpy as np
from numpy.testing import assert_array_equal
from support import SCALE, fresh, on
from support.abi import K, counter, keel
from support.client import Client, refused
from support.pipelines import Recording


@on("standin")
def test_paths_may_have_spaces_any_letters_either_slash_and_any_length(gpu, tmp_path):
    values = np.arange(6).reshape(2, 3).astype("u1")
    for folder in tmp_path / "Größe 图 [1]", tmp_path.joinpath(*["a long name " * 8 + "x"] * 3):
        os.makedirs(rf"\\?\{folder}")
        for path in folder / "a.npy", (folder / "图.PNG").as_posix():
            gpu.save(gpu.zeros("u1", (1, 1)), path)
            gpu.save(gpu.upload(values), path)
            assert_array_equal(gpu.download(gpu.load(path)), values)

    folder = tmp_path / "Größe 图 [1]"
    (folder / "near.h").write_text('#include "deeper/far.h"\n')
    (folder / "deeper").mkdir()
    (folder / "deeper/far.h").write_text("typedef double Real;\n")
    (folder / "k.cu").write_text('#include "near.h"\n' + SCALE.replace("double", "Real"))
    keel.setting_set("cache_dir", folder / "cache")
    assert gpu.compile(folder / "k.cu")
    assert len(list((folder / "cache").iterdir())) == 1


@on("standin")
@fresh(KEEL_CACHE_DIR="off")
def test_nvrtc_is_found_in_a_toolkit_a_wheel_or_the_path_and_never_the_working_folder(gpu, tmp_path, monkeypatch):
    real = os.environ["KEEL_NVRTC"]
    monkeypatch.delenv("KEEL_NVRTC")
    monkeypatch.chdir(real)
    monkeypatch.setenv("PATH", ".")
    for variable, part in ("CUDA_PATH", "bin/x64"), ("VIRTUAL_ENV", "Lib/site-packages/nvidia/cu13/bin/x86_64"):
        (tmp_path / part).mkdir(parents=True)
        (tmp_path / part / "nvrtc64_130_0.dll").write_text("not a library")
        monkeypatch.setenv(variable, str(tmp_path))
    with refused("no_compiler", r"bin\\x64\\nvrtc64_130_0.dll: .*Toolkit.*cu13\\bin\\x86_64\\nvrtc64_130_0.dll: "):
        gpu.compile(SCALE)
    shutil.rmtree(tmp_path / "bin")
    monkeypatch.setenv("PATH", real)
    assert (bool(gpu.compile(SCALE)), counter("compilations")) == (True, 1)


@on("cpu", "standin")
def test_a_tickets_handle_is_an_event(gpu):
    recording = Recording(gpu)
    pipeline = recording.end({"out": gpu.copy(recording.input("f8", (4,)))})
    ticket = pipeline.submit(np.arange(4.0))
    assert c.windll.kernel32.WaitForSingleObject(c.c_void_p(ticket.os_handle(K.STAGE_DONE)), 10_000) == 0
    assert_array_equal(ticket.output(), np.arange(4.0))


def test_what_windows_lacks_is_said():
    with refused("unsupported", "isolated devices need Linux; use cuda:0"):
        Client("isolated:cuda")
    with Client("cpu") as client, refused("no_compiler", "runs no kernels; use an NVIDIA GPU"):
        client.compile(SCALE)
