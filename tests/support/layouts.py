"""Arrays of any shape, laid out in the ways that give kernels different work."""

import numpy as np


def in_layouts(gpu, values):
    """Row-major, column-major, and backwards with gaps."""
    yield gpu.upload(np.ascontiguousarray(values))
    if values.ndim > 1:
        yield gpu.upload(np.asfortranarray(values))
    backwards = [np.s_[::-1]] * (values.ndim - 1)
    yield gpu.view(gpu.upload(np.ascontiguousarray(np.flip(values).repeat(2, -1))), *backwards, np.s_[::-2])


def with_special_values(values, share=0.02):
    """A copy with NaN, infinities and both zeros among its elements, if its type has them."""
    values = values.copy()
    if values.dtype.kind == "f" and values.size:
        generator, special = np.random.default_rng(1), [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0]
        count = max(int(values.size * share), 1)
        values.flat[generator.integers(values.size, size=count)] = generator.choice(special, count)
    return values


def assert_same_bits(found, expected):
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(*(np.ascontiguousarray(side).view("u1") for side in (found, expected)))
