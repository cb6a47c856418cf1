"""Random numbers, against Philox's published answers and against their distributions."""

import numpy as np
import pytest
from scipy import stats
from support import also_isolated
from support.abi import keel
from support.client import refused
from support.layouts import assert_same_bits
from support.ops import evaluate, operate
from support.pipelines import Recording

SEED, COUNT = 0x0123456789ABCDEF, 200_003
# The seeds are fixed, so a test that passes always passes.
UNLIKELY = 1e-3


def philox(key, counter):
    a, b, c, d, keys = counter % 2**32, counter >> 32, 0, 0, [key % 2**32, key >> 32]
    for _ in range(10):
        (high_a, low_a), (high_c, low_c) = divmod(0xD2511F53 * a, 2**32), divmod(0xCD9E8D57 * c, 2**32)
        a, b, c, d = high_c ^ b ^ keys[0], low_c, high_a ^ d ^ keys[1], low_a
        keys = [(keys[0] + 0x9E3779B9) % 2**32, (keys[1] + 0xBB67AE85) % 2**32]
    return a, b, c, d


def generator(gpu, seed=SEED, counter=0):
    return gpu.upload(np.array([seed, counter], "u8"))


def draw(gpu, kind, dtype, count, *numbers, source=None):
    target = gpu.empty(dtype, (count,))
    return gpu.download(operate(gpu, f"random_{kind}", source or generator(gpu), target, *numbers))


@also_isolated
def test_a_seed_gives_these_numbers_on_every_device(gpu):
    assert philox(0, 0) == (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8), "Random123's known answer"
    start = 2**32 - 2
    words = np.array([philox(SEED, start + counter) for counter in range(6)], "u4").ravel()
    halves = words.view("u8")
    for kind, dtype, numbers, expected in [
        ("uniform", "f4", (0, 1), ((words[:23] >> 9) + 0.5) / 2**23),
        ("uniform", "f8", (0, 1), ((halves[:11] >> np.uint64(12)) + 0.5) / 2**52),
        ("integers", "i1", (-3, 96), [(int(half) * 100 >> 64) - 3 for half in halves]),
        ("integers", "i8", (-(2**63), 2**63 - 1), [int(half) - 2**63 for half in halves[::2]]),
    ]:
        source = generator(gpu, counter=start)
        assert_same_bits(draw(gpu, kind, dtype, len(expected), *numbers, source=source), np.array(expected, dtype))
        assert gpu.download(source).tolist() == [SEED, start + 6]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    ("kind", "numbers", "law"), [("uniform", (-1, 3), stats.uniform(-1, 4)), ("normal", (5, 2), stats.norm(5, 2))]
)
def test_floats_follow_their_law_and_are_independent(gpu, dtype, kind, numbers, law):
    shares, other_seed = (
        law.cdf(draw(gpu, kind, dtype, COUNT, *numbers, source=generator(gpu, seed))) for seed in (1, 2)
    )
    assert stats.kstest(shares, "uniform").pvalue > UNLIKELY
    assert stats.binomtest(int((np.abs(shares - 0.5) > 0.4995).sum()), COUNT, 0.001).pvalue > UNLIKELY
    for other in [other_seed, *(np.roll(shares, lag) for lag in (1, 2, 3, 4, 1024))]:
        counts, *_ = np.histogram2d(shares, other, 16, [[0, 1]] * 2)
        assert stats.chisquare(counts.ravel()).pvalue > UNLIKELY


@pytest.mark.parametrize(("dtype", "unit"), [("u1", 1), ("f8", 1), ("u8", 2**60)])
def test_integers_are_even(gpu, dtype, unit):
    counts = np.bincount((draw(gpu, "integers", dtype, COUNT, unit, 7 * unit - 1) // unit).astype(int))
    assert (counts[0], counts.size) == (0, 7)
    assert stats.chisquare(counts[1:]).pvalue > UNLIKELY


def test_a_view_gets_the_numbers_in_the_order_of_its_axes_in_memory(gpu):
    expected, whole = np.zeros((7, 9), "f4", "F"), gpu.zeros("f4", (7, 9), "F")
    operate(gpu, "random_uniform", generator(gpu), gpu.view(whole, np.s_[1:6], np.s_[::2]), 0, 1)
    expected[1:6, ::2] = draw(gpu, "uniform", "f4", 25, 0, 1).reshape(5, 5, order="F")
    assert_same_bits(gpu.download(whole), expected)


@also_isolated
def test_each_frame_of_a_pipeline_draws_the_next_numbers(gpu):
    source, recording = generator(gpu), Recording(gpu)
    frame = recording.input("f4", (64,))
    noise = operate(gpu, "random_uniform", source, gpu.empty("f4", (64,)), 0, 1)
    pipeline = recording.end({"out": evaluate(gpu, "a + b", "f4", a=frame, b=noise)}, slots=3)
    tickets = [pipeline.submit(np.zeros(64, "f4")) for _ in range(3)]
    assert_same_bits(np.concatenate([ticket.output() for ticket in tickets]), draw(gpu, "uniform", "f4", 192, 0, 1))
    assert gpu.download(source).tolist() == [SEED, 48]


def test_bad_arguments_are_named_and_draw_nothing(gpu):
    source, floats, bytes_ = generator(gpu), gpu.zeros("f4", (3,)), gpu.zeros("u1", (3,))
    keel.array_freeze(frozen := generator(gpu))
    for status, pattern, kind, arguments in [
        ("invalid_argument", r"generator is u8\[3\], but must be u64\[2\]", "uniform", [bytes_, floats, 0, 1]),
        ("invalid_argument", "generator: the array is constant", "uniform", [frozen, floats, 0, 1]),
        ("invalid_argument", "target overlaps generator", "integers", [source, source, 0, 1]),
        ("unsupported", "must be f32 or f64", "normal", [source, bytes_, 0, 1]),
        ("invalid_argument", "low cannot be the greater", "uniform", [source, floats, 2, 1]),
        ("invalid_argument", "high - low is 6e38", "uniform", [source, floats, -3e38, 3e38]),
        ("invalid_argument", "deviation is -1", "normal", [source, floats, 0, -1]),
        ("invalid_argument", "mean is NaN", "normal", [source, floats, np.nan, 1]),
        ("invalid_argument", "high: .*256", "integers", [source, bytes_, 0, 256]),
        ("invalid_argument", "only up to 16777216", "integers", [source, floats, 0, 2**30]),
    ]:
        with refused(status, pattern):
            operate(gpu, f"random_{kind}", *arguments)
    assert gpu.download(source).tolist() == [SEED, 0]
