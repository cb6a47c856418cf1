"""keel_mex.h and the toolbox, under real Octave."""

import shutil

import pytest
from support import on
from support.abi import ROOT
from support.process import run

OCTAVE = shutil.which("octave")
FOLDERS = ":".join(str(ROOT / folder) for folder in ["matlab", "tests/matlab", "build/mex", "examples"])
everywhere = on("cpu", "cuda", "standin")


def octave(code, target, **variables):
    assert OCTAVE, "Octave is not on the PATH"
    command = [OCTAVE, "--norc", "--no-history", "--quiet", "--path", FOLDERS, "--eval", f"{code}; disp('done')"]
    output = run(command, target, **variables).stdout
    print(output)
    assert output.endswith("done\n")
    return output


def test_the_example(target):
    assert octave("scale_demo", target) == "ok\ndone\n"


@pytest.mark.parametrize("script", ["arrays", "kernels", "survival", "two_mex_files"])
def test_the_toolbox(target, script):
    octave(script, target)


@everywhere
def test_2000_unloads_lose_nothing(target):
    octave("reload_with_linger(2000)", target)


@everywhere
def test_with_no_linger_each_unload_releases_the_context(target):
    octave(f"reload_without_linger(100, {int(target != 'cpu')})", target, KEEL_LINGER_MS=0)


@on("cpu")
def test_a_failed_open_is_an_error_that_can_be_mended(target):
    mend = "setenv('KEEL_DEVICE', 'cpu'); assert(free_memory() > 0)"
    octave(f"assert_error(@free_memory, 'keel:invalid_argument', 'tpu'); {mend}", target, KEEL_DEVICE="tpu")


@everywhere
def test_octave_exits_with_live_variables(target):
    octave("x = keel.Array(ones(500)); holder(1:9)", target)
