"""Operations along an axis of more than 2³² elements, whose indices do not fit 32 bits."""

import numpy as np
import pytest
from support import on
from support.abi import K
from support.ops import counted, operate, reduce

COUNT = 2**32 + 1000
pytestmark = pytest.mark.large


@pytest.fixture
def source(gpu):
    """Zeros, then 3, 1, 2."""
    if gpu.free_bytes() < 14 * COUNT:
        pytest.skip("needs 56 GiB of memory")
    array = gpu.zeros("u1", (COUNT,))
    gpu.upload_into(np.array([3, 1, 2], "u1"), gpu.view(array, np.s_[-3:]))
    return array


@on("cuda")
def test_each_operation_reaches_the_end(gpu, source):
    far = gpu.upload(np.array([COUNT - 3, COUNT - 1], "i8"))
    operate(gpu, "put_along", gpu.upload(np.array(5, "u1")), gpu.view(far, np.s_[1:]), source, 0, K.PUT_ADD)
    for name, arguments, options, end in [
        ("accumulate", [K.REDUCE_SUM, 0], {"dtype": "u1"}, [0, 3, 4, 11]),
        ("accumulate", [K.REDUCE_MAX_POSITION, 0], {}, [0, COUNT - 3, COUNT - 3, COUNT - 1]),
        ("sort", [0], {}, [0, 1, 3, 7]),
        ("sort_positions", [0], {}, [COUNT - 4, COUNT - 2, COUNT - 3, COUNT - 1]),
        ("quantiles", [*counted([0.5, 1]), 0], {}, [0, 7]),
        ("take_along", [far, 0], {}, [3, 7]),
        ("roll", counted([-1], "i8"), {}, [3, 1, 7, 0]),
        ("pad", counted([1, 2], "i8"), {"mode": K.PAD_REFLECT}, [1, 7, 7, 1]),
        ("correlate_axis", [*counted([1, 1, 0]), 0], {}, [0, 3, 4, 8]),
        ("interpolate", [gpu.upload(np.array([[COUNT - 1.5]]))], {}, [4]),
    ]:
        with gpu.releasing():
            result = operate(gpu, name, source, *arguments, **options)
            assert gpu.download(gpu.view(result, np.s_[-4:])).tolist() == end, name
    operate(gpu, "random_integers", gpu.upload(np.array([1, 0], "u8")), source, 8, 9)
    assert gpu.download(reduce(gpu, source, "min")) == 8
