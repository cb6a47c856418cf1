"""Textures, against NumPy."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import SLOW_FILL, also_isolated, fresh, on
from support.abi import K, counter, keel, returned, struct
from support.client import Client, cover, exact, random_values, refused
from support.pipelines import Recording

pytestmark = also_isolated
SAMPLE = """template <class T, int Rank>
__global__ void sample(T *out, cudaTextureObject_t texture, const float3 *at, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const float3 p = at[i];
    if (Rank == 0) out[i] = tex1Dfetch<T>(texture, (int)p.x);
    else if (Rank == 1) out[i] = tex1D<T>(texture, p.x);
    else if (Rank == 2) tex2D(out + i, texture, p.x, p.y);
    else out[i] = tex3D<T>(texture, p.x, p.y, p.z);
}"""
PADDINGS = {
    K.ADDRESS_CLAMP: "edge",
    K.ADDRESS_WRAP: "wrap",
    K.ADDRESS_MIRROR: "symmetric",
    K.ADDRESS_BORDER: "constant",
}


def texture(gpu, values, flags=0, modes=(0, 0, 0), **options):
    array = gpu.upload(values) if isinstance(values, np.ndarray) else values
    options = struct("texture_options", flags=flags, address_modes=tuple(modes), **options)
    return returned(keel.texture_create, gpu.handle, array, options)


def sample(gpu, made, rank, points, element="float", dtype="f4", channels=()):
    """`points` have x first."""
    at, out = np.zeros((len(points), 3), "f4"), np.zeros((len(points), *channels), dtype)
    at[:, : max(rank, 1)] = np.reshape(points, (len(points), -1))
    gpu.launch(
        gpu.compile(SAMPLE, f"sample<{element}, {rank}>"), cover(len(at)), out, keel.arg_texture(made), at, len(at)
    )
    return out


def expected(values, modes, points, is_linear):
    margin, values = 40, values.T.astype("f8")
    for axis, mode in enumerate(modes[: values.ndim]):
        values = np.pad(values, [(margin * (axis == each),) * 2 for each in range(values.ndim)], PADDINGS[mode])
    at = points + margin - 0.5 * is_linear
    first, part = np.floor(at).astype(int), (at % 1) * is_linear
    corners = np.array(list(itertools.product([0, 1], repeat=values.ndim)))
    return sum(np.where(corner, part, 1 - part).prod(1) * values[tuple((first + corner).T)] for corner in corners)


@pytest.mark.parametrize("shape", [(16,), (8, 16), (4, 8, 16), (5, 13), (1, 7), (3, 1, 6)])
def test_every_filter_and_address_mode(gpu, shape):
    generator, rank = np.random.default_rng(0), len(shape)
    values, sides = generator.random(shape, "f4"), np.array(shape[::-1])
    # A GPU's weights have 8 bits, and no point is near a texel's edge.
    points = (2 * generator.integers(-3 * sides, 6 * sides, (300, rank)) + 1) / 8
    mixed = (K.ADDRESS_BORDER, K.ADDRESS_MIRROR, K.ADDRESS_WRAP)
    for is_linear, is_normalized, modes in itertools.product(
        [0, 1], [0, 1], [mixed, *[(mode,) * 3 for mode in PADDINGS]]
    ):
        if is_normalized or not {K.ADDRESS_WRAP, K.ADDRESS_MIRROR} & set(modes):
            made = texture(
                gpu, values, is_linear * K.TEXTURE_LINEAR | is_normalized * K.TEXTURE_NORMALIZED_COORDINATES, modes
            )
            found = sample(gpu, made, rank, points / sides if is_normalized else points)
            assert_allclose(
                found, expected(values, modes, points, is_linear), atol=0.012 * is_linear, err_msg=str(modes)
            )


@pytest.mark.parametrize(
    ("dtype", "element", "channels"),
    [
        ("u1", "uchar4", (4,)),
        ("i1", "signed char", ()),
        ("i2", "short2", (2,)),
        ("u4", "unsigned", ()),
        ("i4", "int", ()),
    ]
    + [("f4", "float4", (4,)), ("c8", "float2", ())],
)
def test_each_type_comes_back_exactly(gpu, dtype, element, channels):
    values, options = random_values(dtype, (3, 5, *channels)), {"channels": sum(channels)}
    points = [(x + 0.5, y + 0.5) for y in range(3) for x in range(5)]
    flat = values.reshape(15, *channels)
    assert_array_equal(sample(gpu, texture(gpu, values, **options), 2, points, element, dtype, channels), flat)
    fetched = sample(
        gpu, texture(gpu, values, K.TEXTURE_INDEXED, **options), 0, np.arange(15), element, dtype, channels
    )
    assert_array_equal(fetched, flat)


def test_halves_and_normalized_integers_are_read_as_floats(gpu):
    at = np.arange(3) + 0.5
    assert_array_equal(sample(gpu, texture(gpu, np.float16([0.5, -3, 6e-6])), 1, at), np.float16([0.5, -3, 6e-6]))
    for values, floats in [(np.uint8([0, 51, 255]), [0, 0.2, 1]), (np.int16([-32768, -32767, 32767]), [-1, -1, 1])]:
        assert_allclose(sample(gpu, texture(gpu, values, K.TEXTURE_NORMALIZED_VALUES), 1, at), floats, 1e-6)
    made = texture(gpu, np.uint8([0, 255]), K.TEXTURE_NORMALIZED_VALUES | K.TEXTURE_LINEAR)
    assert_allclose(sample(gpu, made, 1, [0.75]), 0.25, 1e-3)


def test_it_is_a_copy_of_any_view_in_either_order(gpu):
    values = random_values("f4", (6, 10))
    view = gpu.view(array := gpu.upload(values), np.s_[::-2], np.s_[1:8])
    by_rows, by_columns = texture(gpu, view), texture(gpu, view, order=K.COLUMN_MAJOR)
    gpu.fill(array, 0)
    keel.release(array), keel.release(view)
    assert sample(gpu, by_rows, 2, [(4.5, 1.5)]) == sample(gpu, by_columns, 2, [(1.5, 4.5)]) == values[3, 5]


def test_a_release_waits_for_the_kernel_and_frees_everything(gpu):
    out, array, at = gpu.zeros("f4", (1,)), gpu.upload(np.float32([7])), gpu.zeros("f4", (3,))
    kernel, slow, busy = gpu.compile(SAMPLE, "sample<float, 1>"), gpu.compile(SLOW_FILL), gpu.zeros("i4", (1,))
    before, made = counter("device_bytes"), texture(gpu, array)
    gpu.launch(slow, exact(1, 1), busy, 1, 10**7)
    gpu.launch(kernel, cover(1), out, keel.arg_texture(made), at, 1)
    keel.release(made)
    assert (counter("device_bytes"), texture(gpu, np.float32([8])) != 0, gpu.download(out)) == (before, True, 7)


@on("cuda", "standin")
@fresh(KEEL_LINGER_MS=0)
def test_it_survives_a_neighbours_reset(target, driver):
    with Client() as gpu:
        made = texture(gpu, np.float32([[1, 2], [3, 4]]), K.TEXTURE_LINEAR)
        for _ in range(2):
            found = sample(gpu, made, 2, [(1, 1)])
            assert found == 2.5 if target == "cuda" else driver.ledger()["allocations"] >= 2
            driver.reset()
    assert counter("context_resets") == 2
    assert target == "cuda" or driver.ledger() == {}


def test_what_a_gpu_would_quietly_get_wrong_is_refused(gpu):
    floats = np.zeros((2, 3), "f4")
    for cause, values, options in [
        ("need normalized coordinates", floats, {"modes": (0, K.ADDRESS_WRAP, 0)}),
        ("needs normalized values", np.zeros(3, "u1"), {"flags": K.TEXTURE_LINEAR}),
        ("8 or 16 bits", floats, {"flags": K.TEXTURE_NORMALIZED_VALUES}),
        ("whole positions", floats, {"flags": K.TEXTURE_INDEXED | K.TEXTURE_LINEAR}),
        ("not f64", np.zeros(3), {}),
        ("1, 2 or 4 channels", floats, {"channels": 3}),
        ("last axis", floats, {"channels": 2}),
        ("1 to 3 axes", np.zeros((1, 1, 1, 1), "f4"), {}),
        ("not empty", np.zeros(0, "f4"), {}),
        ("65536 texels", np.zeros(65537, "u1"), {}),
        ("not an address mode", floats, {"modes": (-1, 0, 0)}),
        ("unknown bits", floats, {"flags": 16}),
    ]:
        with refused("invalid_argument", cause):
            texture(gpu, values, **options)
    made, kernel = keel.arg_texture(texture(gpu, floats)), gpu.compile(SAMPLE, "sample<float, 2>")
    array = gpu.zeros("f4", (3,))
    with refused("invalid_argument", "argument 4.*not a cudaTextureObject_t"):
        gpu.launch(kernel, cover(1), array, made, array, made)
    Recording(gpu)
    with refused(r"\w+", "argument 2.*a texture"):
        gpu.launch(kernel, cover(1), gpu.zeros("f4", (3,)), made, array, 1)


@on("cpu")
def test_cpu_tells_of_a_read_of_the_wrong_kind(gpu, is_isolated):
    with refused("kernel_fault", "read floats from a texture of integers"):
        sample(gpu, texture(gpu, np.uint8([1])), 1, [0.5])
