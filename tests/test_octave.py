"""Loading and clearing MEX files, under real Octave."""

import pytest
from support import in_process, on
from support.octave import octave

everywhere = on("cpu", "cuda", "standin")


def test_the_example(target):
    assert octave("scale_demo", target) == "ok\n"


@pytest.mark.parametrize("script", ["survival", "two_mex_files"])
def test_variables_outlive_clearing(target, script):
    octave(script, target)


@everywhere
def test_2000_unloads_lose_nothing(target):
    octave("reload_with_linger(2000)", target)


@everywhere
@in_process("it asks the driver about the context")
def test_with_no_linger_each_unload_releases_the_context(target):
    octave(f"reload_without_linger(100, {int(target != 'cpu')})", target, KEEL_LINGER_MS=0)


@on("cpu")
def test_a_failed_open_is_an_error_that_can_be_mended(target):
    mend = "setenv('KEEL_DEVICE', 'cpu'); assert(free_memory() > 0)"
    octave(f"assert_error(@free_memory, 'keel:invalid_argument', 'tpu'); {mend}", target, KEEL_DEVICE="tpu")


@everywhere
def test_octave_exits_with_live_variables(target):
    octave("x = keel.Array(ones(500)); holder(1:9)", target)
