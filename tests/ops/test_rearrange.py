"""Taking and putting along an axis, padding, shifts, triangles and diagonals, against NumPy."""

import numpy as np
import pytest
from support.abi import K
from support.client import random_values, refused
from support.layouts import assert_same_bits, in_layouts
from support.ops import counted, operate

PAD_MODES = {"constant": "CONSTANT", "edge": "REPLICATE", "symmetric": "REFLECT", "reflect": "REFLECT_101"}
PAD_MODES |= {"wrap": "WRAP"}
UFUNCS = {"ADD": np.add, "MIN": np.minimum, "MAX": np.maximum}


def positions(length, shape):
    return np.random.default_rng(2).integers(length, size=shape, dtype="i4")


@pytest.mark.parametrize("dtype", ["u1", "c16"])
def test_take_along(gpu, dtype):
    values = random_values(dtype, (5, 7, 11))
    for source in in_layouts(gpu, values):
        for axis, shape in (0, (9, 7, 11)), (1, (5, 2, 1)), (2, (1, 1, 0)), (2, (1, 7, 13)), (1, (3,)), (2, (0,)):
            indices = positions(values.shape[axis], shape)
            expected = (np.take if indices.ndim == 1 else np.take_along_axis)(values, indices, axis)
            assert_same_bits(gpu.download(operate(gpu, "take_along", source, gpu.upload(indices), axis)), expected)


def test_an_index_outside_takes_zero_and_puts_nothing(gpu):
    table, indices = gpu.upload(np.array([[1, 2], [3, 4]], "u1")), gpu.upload(np.array([-1, 2, 1, 2**31 - 1], "i4"))
    assert gpu.download(operate(gpu, "take_along", table, indices, 1)).tolist() == [[0, 0, 2, 0], [0, 0, 4, 0]]
    operate(gpu, "put_along", gpu.upload(np.array(252, "u1")), indices, table, 1, K.PUT_ADD)
    assert gpu.download(table).tolist() == [[1, 254], [3, 255]]


@pytest.mark.parametrize("mode", ["REPLACE", *UFUNCS])
def test_put_along(gpu, mode):
    before = random_values("i4", (5, 7, 11)) >> 8
    for axis, shape, spread in (0, (9, 7, 11), (9, 7, 11)), (1, (5, 40, 1), (40, 11)), (2, (1, 1, 0), (1,)):
        indices, values = positions(before.shape[axis], shape), random_values("i4", spread, 3) >> 8
        expected, places = before.copy(), list(np.indices(before.shape, sparse=True))
        places[axis] = indices
        if mode in UFUNCS:
            UFUNCS[mode].at(expected, tuple(places), values)
        else:
            expected[tuple(places)] = values
        for target in in_layouts(gpu, before):
            operate(gpu, "put_along", gpu.upload(values), gpu.upload(indices), target, axis, getattr(K, f"PUT_{mode}"))
            assert_same_bits(gpu.download(target), expected)


@pytest.mark.parametrize("bins", [1, 255, 256, 70_000])
def test_a_scatter_adds_runs_of_every_length(gpu, bins):
    indices = (bins * np.random.default_rng(0).random(20_011) ** 6).astype("i4")
    values, target = random_values("f4", indices.shape), gpu.zeros("f4", (bins,))
    operate(gpu, "put_along", gpu.upload(values), gpu.upload(indices), target, 0, K.PUT_ADD)
    np.testing.assert_allclose(gpu.download(target), np.bincount(indices, values, bins), 1e-7)


@pytest.mark.parametrize("mode", list(PAD_MODES))
def test_padding_of_any_width(gpu, mode):
    options = {"mode": getattr(K, f"PAD_{PAD_MODES[mode]}"), "value": -7}
    for shape, widths in ((3, 1, 5), [[1, 2], [2, 3], [0, 4]]), ((4,), [[16, 16]]), ((1, 1), [[0, 0], [0, 0]]):
        values = random_values("i2", shape)
        expected = np.pad(values, widths, mode, **({"constant_values": -7} if mode == "constant" else {}))
        for source in in_layouts(gpu, values):
            assert_same_bits(gpu.download(operate(gpu, "pad", source, *counted(widths, "i8"), **options)), expected)


def test_an_empty_array_is_padded_with_zeros(gpu):
    padded = operate(gpu, "pad", gpu.zeros("c8", (0, 2)), *counted([1, 1, 0, 1], "i8"))
    assert_same_bits(gpu.download(padded), np.zeros((2, 3), "c8"))


def test_circular_shifts(gpu):
    for shape, shifts in ((5, 7, 11), (2, -3, 0)), ((5, 1), (-(2**63), 2**63 - 1)), ((0, 3), (1, 1)):
        values = random_values("f8", shape)
        within = [shift % max(length, 1) for shift, length in zip(shifts, shape, strict=True)]
        for source in in_layouts(gpu, values):
            found = gpu.download(operate(gpu, "roll", source, *counted(shifts, "i8")))
            assert_same_bits(found, np.roll(values, within, range(len(shape))))


@pytest.mark.parametrize("shape", [(2, 5, 7), (7, 1), (1, 1), (0, 3)])
def test_triangles_and_diagonals(gpu, shape):
    values = random_values("f8", shape)
    for source in in_layouts(gpu, values):
        for diagonal in -9, -2, 0, 1, 6:
            for side, oracle in (K.TRIANGLE_UPPER, np.triu), (K.TRIANGLE_LOWER, np.tril):
                found = gpu.download(operate(gpu, "triangle", source, side, diagonal))
                assert_same_bits(found, oracle(values, diagonal))
            assert_same_bits(
                gpu.download(operate(gpu, "diagonal", source, diagonal)), values.diagonal(diagonal, -2, -1)
            )
            matrices = gpu.download(operate(gpu, "diagonal_matrix", source, diagonal))
            assert matrices.shape == (*shape[:-1], *[shape[-1] + abs(diagonal)] * 2)
            for row in np.ndindex(shape[:-1]):
                assert_same_bits(matrices[row], np.diag(values[row], diagonal))


def test_bad_arguments_are_named(gpu):
    table, line, column = gpu.zeros("u1", (2, 3)), gpu.zeros("u1", (3,)), gpu.zeros("u1", (2, 1))
    for pattern, name, arguments, options in [
        ("indices is f32.* integer type", "take_along", [table, gpu.zeros("f4", (2,)), 0], {}),
        (r"indices is u8\[4x4\], but source is u8\[2x3\]", "take_along", [table, gpu.zeros("u1", (4, 4)), 0], {}),
        (r"values is u8\[2x1\]; it must be u8\[3x3\]", "put_along", [column, line, table, 0, 0], {}),
        ("more lines along axis 0", "put_along", [line, table, column, 0, 0], {}),
        ("two numbers for each axis", "pad", [table, *counted([1, 1], "i8")], {}),
        ("none can be negative", "pad", [line, *counted([1, -1], "i8")], {}),
        ("the result", "pad", [table, *counted([2**62] * 4, "i8")], {}),
        ("value: 0.5 is not a whole", "pad", [line, *counted([1, 1], "i8")], {"value": 0.5}),
        ("no element to pad with", "pad", [gpu.zeros("u1", (0,)), *counted([1, 1], "i8")], {"mode": K.PAD_WRAP}),
        ("a number for each axis", "roll", [table, *counted([1], "i8")], {}),
        ("a matrix needs two axes", "triangle", [line, K.TRIANGLE_UPPER, 0], {}),
        ("the result", "diagonal_matrix", [line, -(2**63)], {}),
    ]:
        with refused("invalid_argument", pattern):
            operate(gpu, name, *arguments, **options)
