"""Products, solves and factorisations, against NumPy and SciPy."""

import itertools

import numpy as np
import pytest
import scipy.linalg
from support import also_isolated, on
from support.abi import K, counter
from support.client import random_values, refused
from support.layouts import in_layouts
from support.ops import operate, reduce
from support.pipelines import Recording

TYPES = ["f4", "f8", "c8", "c16"]
# A GPU has other functions for each type. The cpu device has one for reals and one for the rest.
in_types = pytest.mark.parametrize(
    ("target", "dtype"), [("cpu", "f4"), ("cpu", "c16"), *(("cuda", dtype) for dtype in TYPES)]
)
# One matrix and several, on both sides of the sizes at which a GPU takes all of a batch at once.
SQUARES = [(1, 1), (5, 5), (2, 3, 4, 4), (2, 32, 32), (3, 33, 33), (2, 257, 257)]
SHAPES = [*SQUARES, (7, 1), (1, 7), (3, 9, 4), (3, 4, 9), (2, 70, 37), (37, 70)]
FORMS = [lambda x: x, lambda x: x.mT, lambda x: x.mT.conj(), np.conj]


def run(gpu, name, *arguments, **options):
    """With NumPy arrays in and out."""
    uploaded = [gpu.upload(value) if isinstance(value, np.ndarray) else value for value in arguments]
    found = operate(gpu, name, *uploaded, **options)
    return [gpu.download(array) for array in found.values()] if isinstance(found, dict) else gpu.download(found)


def assert_near(found, expected, room=1):
    assert found.shape == np.shape(expected)
    tolerance = room * 20 * np.finfo(found.dtype).eps * np.abs(expected).max(initial=0) * max(*found.shape, 1, 1) ** 0.5
    np.testing.assert_allclose(found, expected, 0, tolerance, equal_nan=False)


def wide(values):
    return values.astype(np.result_type(values, "f8"))


def assert_orthonormal(columns):
    gram = columns.mT.conj() @ columns
    assert_near(gram, np.broadcast_to(np.eye(gram.shape[-1]), gram.shape), 2)


def well_conditioned(dtype, shape):
    u, _, vh = np.linalg.svd(wide(random_values(dtype, shape)), full_matrices=False)
    return (u * np.linspace(1, 3, u.shape[-1]) @ vh).astype(dtype)


def positive_definite(dtype, shape):
    root = wide(well_conditioned(dtype, shape))
    return (root @ root.mT.conj()).astype(dtype)


@pytest.mark.parametrize("dtype", TYPES)
def test_products_of_every_form_copy_nothing(gpu, dtype):
    for (first, of_a), (second, of_b), order in itertools.product(enumerate(FORMS), enumerate(FORMS), "CF"):
        a, b = random_values(dtype, (37, 530)), random_values(dtype, (530, 9), 1)
        stored = [gpu.upload(np.array(form(values), order=order)) for form, values in [(of_a, a), (of_b, b)]]
        before = counter("compilations")
        assert_near(run(gpu, "matmul", *stored, source_form=first, other_form=second), wide(a) @ b, 2)
        assert {first, second} == {K.MATRIX_ADJOINT, K.MATRIX_CONJUGATED} or counter("compilations") == before


@in_types
def test_products_of_vectors_and_of_batches_that_broadcast(gpu, dtype):
    pairs = [((5,), (5,)), ((5,), (2, 5, 3)), ((2, 4, 5), (5,)), ((3, 4, 5), (5, 2)), ((2, 1, 4, 5), (3, 5, 1))]
    pairs += [((4, 0), (0, 3)), ((0, 4, 5), (5, 3)), ((1, 1), (1, 1)), ((600, 1), (1, 520)), ((70_000, 2, 2),) * 2]
    for shapes in pairs:
        a, b = (random_values(dtype, shape, seed) for seed, shape in enumerate(shapes))
        assert_near(run(gpu, "matmul", a, b), wide(a) @ b)
    a, b = random_values(dtype, (2, 3, 4, 5)), random_values(dtype, (3, 5, 6), 1)
    for left, right, into in itertools.product(*(list(in_layouts(gpu, x)) for x in (a, b, np.zeros_like(a @ b)))):
        assert_near(run(gpu, "matmul", left, right, into=into), wide(a) @ b)


def test_a_product_keeps_all_bits_unless_it_is_told_otherwise(gpu):
    values, identity = random_values("f4", (256, 256)), np.eye(256, dtype="f4")
    np.testing.assert_array_equal(run(gpu, "matmul", values, identity), values)
    np.testing.assert_allclose(run(gpu, "matmul", values, identity, precision=K.PRECISION_TF32), values, 1e-3)
    values[0, 0], values[1, 1] = np.nan, np.inf
    assert np.isfinite(run(gpu, "matmul", values, identity)).sum(1).tolist() == [0, 0] + [256] * 254


@on("cuda")
@pytest.mark.large
def test_a_product_of_more_than_two_to_the_31_elements(gpu):
    a, b = np.arange(50_000, dtype="f4").reshape(-1, 1) % 7, np.ones((1, 50_000), "f4")
    product = operate(gpu, "matmul", gpu.upload(a), gpu.upload(b))
    np.testing.assert_array_equal(gpu.download(reduce(gpu, product, "sum", (1,))), 50_000 * a[:, 0])


@in_types
def test_solves_are_exact_or_least_squares_or_shortest(gpu, dtype):
    for shape in SHAPES:
        a, b = well_conditioned(dtype, shape), random_values(dtype, (*shape[:-1], 3), 1)
        assert_near(run(gpu, "solve", a, b, 0), np.linalg.pinv(wide(a)) @ b, 3)
    for shape in SQUARES:
        a = well_conditioned(dtype, shape)
        assert_near(run(gpu, "inverse", a, 0), np.linalg.inv(wide(a)), 3)


@in_types
def test_one_large_matrix_with_few_right_sides(gpu, dtype):
    status = gpu.empty("i4", ())
    for side, count in (255, 1), (256, 29), (256, 30), (301, 2):
        a, b = well_conditioned(dtype, (side, side)), random_values(dtype, (side, count), 1)
        assert_near(run(gpu, "solve", a, b, 0), np.linalg.solve(wide(a), b), 3)
    b[7, 0] = np.nan
    found = run(gpu, "solve", a, b, 0)
    assert np.isnan(found[:, 0]).all()
    assert_near(found[:, 1], np.linalg.solve(wide(a), b[:, 1]), 3)
    for column in 0, np.inf, a[:, 0] - a[:, 200] / 3:
        a[:, 100] = column
        run(gpu, "solve", a, b[:, 1].copy(), status)
        assert gpu.download(status) != 0


def test_a_solves_batches_broadcast_in_any_layout(gpu):
    a, vector, sides = well_conditioned("f4", (3, 4, 4)), random_values("f4", (4,)), random_values("f4", (2, 1, 4, 2))
    for source in in_layouts(gpu, a):
        assert_near(run(gpu, "solve", source, vector, 0), np.linalg.solve(wide(a), vector), 3)
    assert_near(run(gpu, "solve", a, sides, 0), np.linalg.solve(wide(a), sides), 3)
    in_place = gpu.upload(a)
    assert_near(run(gpu, "inverse", in_place, 0, into=in_place), np.linalg.inv(wide(a)), 3)


@in_types
@pytest.mark.parametrize("shape", [(2, 2), (3, 3), (10, 10), (90, 90), (12, 5), (5, 12)])
def test_matrices_that_lack_a_rank_are_reported_and_their_neighbours_are_solved(gpu, dtype, shape):
    count, (rows, columns), rank = 100, shape, min(shape) - 1
    a = wide(random_values(dtype, (count, rows, rank))) @ random_values(dtype, (count, rank, columns), 1)
    a[1::2] = well_conditioned(dtype, (count // 2, *shape))
    a, b, status = a.astype(dtype), random_values(dtype, (rows,), 2), gpu.empty("i4", (count,))
    found = run(gpu, "solve", a, b, status)
    assert (gpu.download(status) != 0).tolist() == [True, False] * (count // 2)
    assert_near(found[1::2], np.linalg.pinv(wide(a[1::2])) @ b, 3)


@pytest.mark.parametrize("side", [2, 3, 4, 5])
def test_no_small_singular_matrix_passes_by_chance(gpu, side):
    count = 100_000
    a = random_values("f8", (count, side, side - 1)) @ random_values("f8", (count, side - 1, side), 1)
    run(gpu, "solve", a.astype("f4"), np.ones(side, "f4"), status := gpu.empty("i4", (count,)))
    assert gpu.download(status).all()


def test_a_singular_matrix_is_an_error_that_names_it_and_leaks_nothing(gpu):
    good, counting = np.eye(3), np.arange(1.0, 10).reshape(3, 3) / 10
    for bad in counting, np.zeros((3, 3)), np.ones((3, 3)), good * [1, np.nan, 1], good + np.diag([np.inf, 0], 1):
        stack = gpu.upload(np.array([[good, good, good], [good, good, bad]], "f4"))
        before = counter("handles"), counter("device_bytes")
        with refused("singular", r"the matrix at \[1, 2\] is singular"):
            operate(gpu, "inverse", stack, 0)
        assert (counter("handles"), counter("device_bytes")) == before
    status = gpu.empty("i4", ())
    assert np.isnan(run(gpu, "inverse", np.zeros((3, 3), "f4"), status)).all()
    assert gpu.download(status) == K.MATRIX_SINGULAR


def test_bad_scaling_is_no_fault_and_bad_conditioning_is(gpu):
    a, scales = wide(well_conditioned("f8", (6, 6))), np.logspace(-100, 100, 6)
    assert_near(run(gpu, "inverse", a * scales, 0) * scales[:, None], np.linalg.inv(a), 3)
    assert_near(run(gpu, "inverse", a * scales[:, None], 0) * scales, np.linalg.inv(a), 100)
    np.testing.assert_allclose(run(gpu, "inverse", scipy.linalg.hilbert(9), 0), scipy.linalg.invhilbert(9), 1e-3)
    with refused("singular", "the matrix is singular to working precision"):
        run(gpu, "inverse", scipy.linalg.hilbert(14), 0)
    found = run(gpu, "inverse", scipy.linalg.hilbert(14), status := gpu.empty("i4", ()))
    assert (gpu.download(status), np.isfinite(found).all()) == (K.MATRIX_ILL_CONDITIONED, True)


@also_isolated
def test_a_pipeline_needs_a_status_and_gives_it_for_each_frame(gpu):
    recording = Recording(gpu)
    source, status = recording.input("f4", (2, 2)), gpu.empty("i4", ())
    with refused("unsupported", "cannot be recorded; give it a status array"):
        operate(gpu, "inverse", source, 0)
    pipeline = recording.end({"out": operate(gpu, "inverse", source, status), "status": status})
    for corner, expected in (2, 0), (0, K.MATRIX_SINGULAR), (4, 0):
        with pipeline.submit(np.diag(np.float32([corner, 1]))) as ticket:
            assert ticket.output("status") == expected
            np.testing.assert_array_equal(ticket.output()[0, 0], 1 / corner if corner else np.nan)


def with_hard_cases(dtype, shapes):
    """Also a matrix of zeros, and one with a column of zeros and a repeated column."""
    yield from (random_values(dtype, shape) for shape in shapes)
    for side in 6, 40:
        deficient = random_values(dtype, (2, side, side))
        deficient[0], deficient[1, :, 1], deficient[1, :, 4] = 0, 0, deficient[1, :, 2]
        yield from (deficient, deficient[1])


@in_types
def test_lu_and_determinants(gpu, dtype):
    for a in with_hard_cases(dtype, SHAPES):
        lower, upper, rows = run(gpu, "lu", a)
        assert_near(lower @ upper, np.take_along_axis(a, rows[..., None], -2), 5)
        assert (np.sort(rows) == np.arange(a.shape[-2])).all()
        assert (np.triu(lower) == np.eye(*lower.shape[-2:])).all()
        assert (np.abs(lower).max() < 1.5, np.tril(upper, -1).any()) == (True, False)
    for shape in SQUARES[:-1]:
        a = well_conditioned(dtype, shape)
        assert_near(run(gpu, "determinant", a), np.linalg.det(wide(a)), 10)
    special = np.array([np.diag([1e30, 1e30, 1e-30, -1e-30]), np.ones((4, 4)), np.diag([1, np.nan, 1, 1])], dtype)
    np.testing.assert_allclose(run(gpu, "determinant", special).real, [-1, 0, np.nan], 1e-6)


@in_types
def test_cholesky_reads_one_side_and_reports_the_first_bad_minor(gpu, dtype):
    for shape in SQUARES:
        a = positive_definite(dtype, shape)
        expected, above = np.linalg.cholesky(wide(a)), np.triu(np.full_like(a, np.nan), 1)
        assert_near(run(gpu, "cholesky", a + above, K.TRIANGLE_LOWER, 0), expected)
        assert_near(run(gpu, "cholesky", a + above.mT, K.TRIANGLE_UPPER, 0), expected.mT.conj())
    for side in 5, 300:
        a, status = positive_definite(dtype, (3, side, side)), gpu.empty("i4", (3,))
        a[1, -2, -2], a[2, 3, 1] = -1, np.nan
        found = run(gpu, "cholesky", a, K.TRIANGLE_LOWER, status)
        good, negative, not_a_number = gpu.download(status)
        assert (good, negative, not_a_number >= 4, np.isnan(found[1:]).all()) == (0, side - 1, True, True)
        assert_near(found[0], np.linalg.cholesky(wide(a[0])))
        with refused("singular", f"the matrix is not positive definite: its leading minor of order {side - 1} "):
            run(gpu, "cholesky", a[1], K.TRIANGLE_LOWER, 0)


@in_types
@pytest.mark.parametrize("size", ["reduced", "complete"])
def test_qr_and_svd(gpu, dtype, size):
    is_full = size == "complete"
    for a in with_hard_cases(dtype, SHAPES):
        q, r = run(gpu, "qr", a, int(is_full))
        assert [q.shape, r.shape] == [factor.shape for factor in np.linalg.qr(a, size)]
        assert_near(q @ r, a, 2), assert_orthonormal(q)
        assert not np.tril(r, -1).any()

        (u, values, vh), expected = run(gpu, "svd", a, int(is_full)), np.linalg.svd(wide(a), is_full)
        assert [u.shape, vh.shape] == [expected.U.shape, expected.Vh.shape]
        assert_near(values, expected.S, 2), assert_near(run(gpu, "singular_values", a), expected.S, 2)
        assert_near(u[..., : values.shape[-1]] * values[..., None, :] @ vh[..., : values.shape[-1], :], a, 5)
        assert_orthonormal(u), assert_orthonormal(vh.mT)


@in_types
def test_hermitian_eigenvalues_and_vectors(gpu, dtype):
    for a in *with_hard_cases(dtype, SQUARES), np.ones((40, 40), dtype), np.eye(7, dtype=dtype):
        a = a + a.mT.conj()
        (values, vectors), expected = run(gpu, "hermitian_eigen", np.tril(a)), np.linalg.eigvalsh(wide(a))
        assert_near(values, expected, 2), assert_near(run(gpu, "hermitian_eigenvalues", a), expected, 2)
        assert_near(vectors * values[..., None, :] @ vectors.mT.conj(), a, 5), assert_orthonormal(vectors)


@in_types
def test_general_eigenvalues_and_vectors(gpu, dtype):
    cycle, jordan = np.roll(np.eye(6, dtype=dtype), 1, 0), np.eye(4, dtype=dtype) + np.eye(4, k=1, dtype=dtype)
    for a in *with_hard_cases(dtype, [*SQUARES[:-1], (130, 130)]), cycle, jordan:
        values, vectors = run(gpu, "eigen", a)
        assert_near(vectors * values[..., None, :], wide(a) @ vectors, 20)
        assert_near(np.linalg.norm(vectors, axis=-2), np.ones(values.shape))
        for found in values, run(gpu, "eigenvalues", a):
            distances = np.abs(found[..., None] - np.linalg.eigvals(wide(a))[..., None, :])
            assert max(distances.min(-1).max(), distances.min(-2).max()) < 1e4 * np.finfo(dtype).eps
        if a.dtype.kind == "f":
            np.testing.assert_array_equal(np.sort_complex(values), np.sort_complex(values.conj()))


@in_types
def test_a_matrix_that_is_not_finite_gives_nan_and_an_extreme_one_its_values(gpu, dtype):
    limits, base = np.finfo(dtype), positive_definite(dtype, (4, 4))
    scales = np.array([limits.max / 16, limits.tiny * 1e3, 1, 1], limits.dtype)
    a = base * scales[:, None, None]
    a[2, 1, 0], a[3, 2, 2] = np.nan, np.inf
    for name in "singular_values", "hermitian_eigenvalues", "eigenvalues":
        found = run(gpu, name, a)
        assert_near(np.sort(found[:2].real) / scales[:2, None], [np.linalg.eigvalsh(wide(base))] * 2, 2)
        assert np.isnan(found[2:]).all()
    assert all(np.isnan(factor[2:]).all() for factor in run(gpu, "svd", a, 0) + run(gpu, "eigen", a))


def test_matrices_with_no_elements(gpu):
    def shapes(name, shape, *more):
        found = run(gpu, name, np.zeros(shape, "f4"), *more)
        return [part.shape for part in found] if isinstance(found, list) else found.shape

    assert run(gpu, "determinant", np.zeros((2, 0, 0), "f4")).tolist() == [1, 1]
    assert run(gpu, "solve", np.zeros((0, 2), "f4"), np.zeros(0, "f4"), 0).tolist() == [0, 0]
    assert run(gpu, "qr", np.zeros((2, 0), "f4"), K.FACTOR_FULL)[0].tolist() == [[1, 0], [0, 1]]
    assert run(gpu, "svd", np.zeros((0, 2), "f4"), K.FACTOR_FULL)[2].tolist() == [[1, 0], [0, 1]]
    assert run(gpu, "lu", np.zeros((2, 0), "f4"))[2].tolist() == [0, 1]
    assert [shapes("inverse", (0, 3, 3), 0), shapes("cholesky", (0, 0), 1, 0)] == [(0, 3, 3), (0, 0)]
    assert [shapes("eigen", (0, 2, 2)), shapes("singular_values", (3, 0))] == [[(0, 2), (0, 2, 2)], (0,)]


def test_bad_operands_are_named(gpu):
    square, oblong, stack = (np.zeros(shape, "f4") for shape in [(3, 3), (3, 4), (2, 3, 3)])
    for status, pattern, name, arguments in [
        ("invalid_argument", "the first has 4 columns and the second 3 rows", "matmul", [oblong, square]),
        ("invalid_argument", r"other is f64\[3x3\], but source is f32", "matmul", [square, wide(square)]),
        ("invalid_argument", "do not broadcast", "matmul", [stack, np.zeros((5, 3, 3), "f4")]),
        ("invalid_argument", "must be a vector or have matrices", "matmul", [square, np.zeros((), "f4")]),
        ("unsupported", "convert it to f32 or f64", "matmul", [square.astype("i4")] * 2),
        ("invalid_argument", "for each of the 3 rows", "solve", [square, oblong.T, 0]),
        ("invalid_argument", r"status is i32\[3\], but .* is i32\[2\]", "inverse", [stack, np.zeros(3, "i4")]),
        ("invalid_argument", "must be square", "eigen", [oblong]),
        ("invalid_argument", "a matrix needs two axes", "svd", [square[0], 0]),
    ]:
        with refused(status, pattern):
            run(gpu, name, *arguments)
