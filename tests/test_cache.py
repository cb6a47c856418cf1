"""The disk cache: hits, damage, its cap, and processes that share it."""

import json
import os
import subprocess
import sys
import time

import pytest
from support import SCALE, fresh, in_process, linux, on
from support.abi import ROOT, counter, keel
from support.client import Client, refused
from support.process import run

pytestmark = in_process("the host compiles, whatever the device")


@on("cpu", "standin")
@fresh(KEEL_LINGER_MS=0)
@linux("checks modes")
def test_the_disk_cache_hits_and_damage_is_a_miss(target, tmp_path):
    def compilations(**options):
        before = counter("compilations")
        with Client() as client:
            client.compile(tmp_path / "k.cu", **options)
        return counter("compilations") - before

    keel.setting_set("cache_dir", cache := tmp_path / "cache")
    (tmp_path / "k.cu").write_text('#include "a.h"\n' + SCALE)
    (tmp_path / "a.h").write_text('#include "b.h"\n')
    (tmp_path / "b.h").write_text("// first\n")
    assert [compilations(), compilations()] == [1, 0]
    assert cache.stat().st_mode & 0o777 == 0o700

    [entry] = cache.iterdir()
    whole = entry.read_bytes()
    assert whole.startswith(b"KEELKRNL\1\0\0\0")
    for damaged in b"", whole[:-1], whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:], whole[:8] + b"\2" + whole[9:]:
        entry.write_bytes(damaged)
        assert [compilations(), compilations()] == [1, 0]

    (tmp_path / "b.h").write_text("// second\n")
    assert [compilations(), compilations(defines=["A=1"]), compilations(defines=["A=1"])] == [1, 1, 0]

    keel.setting_set("nvrtc", tmp_path / "nothing")
    keel.setting_set("cxx", tmp_path / "nothing")
    assert compilations() == 0
    for setting in "nvrtc", "cxx":
        keel.setting_set(setting, None)

    cache.chmod(0o777)
    assert compilations() == 1, "a folder that others can write to must not be trusted"
    for unusable in "off", tmp_path / "k.cu":
        keel.setting_set("cache_dir", unusable)
        assert [compilations(), compilations()] == [1, 1]


@on("standin")
@fresh(KEEL_LINGER_MS=0)
def test_the_cap_evicts_the_least_recently_used_and_only_keels_files(target, tmp_path):
    def compiled(*numbers):
        before = counter("compilations")
        for number in numbers:
            time.sleep(0.03)
            with Client() as client:
                client.compile(SCALE, "scale", defines=[f"N={number}"])
        return counter("compilations") - before

    keel.setting_set("cache_dir", tmp_path)
    assert compiled(1) == 1
    [size] = [entry.stat().st_size for entry in tmp_path.iterdir()]
    abandoned, precious = tmp_path / f"{'0' * 64}.kernelAb12Cd", tmp_path / "my.kernel"
    for file in abandoned, precious:
        file.write_bytes(bytes(size))
        os.utime(file, (0, 0))
    keel.setting_set("cache_limit", str(size * 7 // 2))
    assert [compiled(2, 3), compiled(1), compiled(4), compiled(1, 3, 4), compiled(2)] == [2, 0, 1, 0, 1]
    assert (len(list(tmp_path.iterdir())), precious.exists(), abandoned.exists()) == (4, True, False)
    with refused("invalid_argument", "cache_limit.*not a size"):
        keel.setting_set("cache_limit", "large")


@linux("mounts a file system")
def test_eight_processes_share_a_folder_that_is_damaged_full_or_read_only(tmp_path):
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", tmp_path]).returncode:
        pytest.skip("needs the right to make a mount namespace")
    command = ["unshare", "-rm", sys.executable, "-m", "support.cache_sharers", tmp_path]
    compilations = json.loads(run(command, "cpu", cwd=ROOT / "tests", KEEL_CACHE_DIR=tmp_path, KEEL_LINGER_MS=0).stdout)
    # Each of the eight asks for two kernels, twice.
    assert compilations.pop("truncated all along") >= 2
    assert compilations.pop("cold") in range(2, 17)
    assert compilations == {
        "warm": 0,
        "read-only": 0,
        "read-only with one cut short": 16,
        "full with one cut short": 16,
    }
