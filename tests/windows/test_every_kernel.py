"""The built-in kernels give on Windows what they give on Linux, where tests/ops checks them against the oracles."""

import os

import numpy as np
from support import also_isolated, on
from support.images import assert_close
from support.tour import examples, results_of


@on("cpu")
@also_isolated
def test_the_results_are_linuxs(gpu):
    expected, listed = dict(np.load(os.environ["KEEL_TEST_RESULTS"])), examples(gpu)
    chosen = [listed[number] for number in expected.pop("examples")]
    for name, found in zip(expected, results_of(gpu, chosen), strict=True):
        assert_close(found, expected[name], int(found.dtype.kind == "f"), name)
