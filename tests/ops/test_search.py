"""Binary search against NumPy."""

import numpy as np
import pytest
from support.abi import K
from support.client import random_values, refused
from support.ops import operate


@pytest.mark.parametrize("dtype", ["u1", "i8", "f2", "f8"])
@pytest.mark.parametrize(("side", "code"), [("left", K.SEARCH_LEFT), ("right", K.SEARCH_RIGHT)])
def test_positions_are_numpys(gpu, dtype, side, code):
    values = random_values(dtype, (7, 5, 30))
    if values.dtype.kind == "f":
        values[0, 0, :4] = np.nan, np.inf, -np.inf, -0.0
    for length in 0, 1, 300:
        rising = np.sort(values.ravel()[:length].repeat(2))
        found = operate(gpu, "search_sorted", gpu.upload(values.T), gpu.upload(rising), side=code)
        np.testing.assert_array_equal(gpu.download(found), np.searchsorted(rising, values.T, side), strict=True)


def test_what_has_no_order_or_another_type_is_refused(gpu):
    with refused("unsupported", "complex values have no order"):
        operate(gpu, "search_sorted", gpu.zeros("c8", (3,)), gpu.zeros("c8", (3,)))
    with refused("invalid_argument", r"sorted is f64\[3\], but must have one axis and the source's type, f32"):
        operate(gpu, "search_sorted", gpu.zeros("f4", (3,)), gpu.zeros("f8", (3,)))
