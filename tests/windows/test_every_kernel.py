"""Every built-in kernel gives on Windows what it gives on Linux, where tests/ops checks it against the oracles."""

import os

import numpy as np
from support import also_isolated, on
from support.images import assert_close
from support.tour import results_of_every_kernel


@on("cpu")
@also_isolated
def test_the_results_are_linuxs(gpu):
    expected = np.load(os.environ["KEEL_TEST_RESULTS"])
    for name, found in zip(expected, results_of_every_kernel(gpu), strict=True):
        assert_close(found, expected[name], int(found.dtype.kind == "f"), name)
