"""What gpucopy.copy moves. Whole arrays are compared, so a byte outside a view counts too."""

import itertools

import ml_dtypes
import numpy as np
import pytest

import gpucopy
from device import (
    KINDS,
    Plain,
    Stream,
    Tabled,
    address,
    cuda,
    get,
    managed,
    noise,
    put,
    same,
    size,
    viewed,
    wait,
)
from views import random_pair

TYPES = (np.bool_, np.uint8, np.int16, np.float16, np.float32, np.int64, np.complex128)
ROUTES = list(itertools.product(KINDS, repeat=2))


@pytest.mark.parametrize("seed", range(8))
def test_lists_of_random_views_on_mixed_routes(seed):
    rng = np.random.default_rng(seed)
    dst, src, expected = [], [], []
    for _ in range(60):
        to, source = random_pair(rng)
        dtype, framework = rng.choice(TYPES), rng.choice([Plain, Tabled])
        before, values = noise(rng, to.whole, dtype), noise(rng, source.whole, dtype)
        whole = put(rng.choice(KINDS), before, framework)
        dst.append(viewed(whole, to.of))
        src.append(viewed(put(rng.choice(KINDS), values, framework), source.of))
        to.of(before)[...] = source.of(values)
        expected.append((whole, before))
    gpucopy.copy(dst, src, gentle=seed % 2 == 1)
    wait()
    assert [i for i, (whole, values) in enumerate(expected) if not same(whole, values)] == []


@pytest.mark.parametrize(("to", "source"), ROUTES)
def test_one_large_array(rng, to, source):
    values = noise(rng, 300_001)
    dst = put(to, np.zeros_like(values))
    gpucopy.copy(dst, put(source, values))
    assert same(dst, values)


@pytest.mark.parametrize("axis", range(3))
def test_halo_within_one_grid(rng, axis):
    values = noise(rng, (6, 7, 8), np.float32)
    grid = put("device", values)
    halo, inner = ((slice(None),) * axis + (layer,) for layer in (0, -2))
    gpucopy.copy(grid[halo], grid[inner])
    values[halo] = values[inner]
    assert same(grid, values)


def test_views_that_both_run_backwards(rng):
    values = noise(rng, (5, 6), np.int32)
    dst = put("device", np.zeros_like(values))
    gpucopy.copy(dst[::-1, ::-1], values[::-1, ::-1])
    assert same(dst, values)


def test_mappings_are_matched_by_key(rng):
    src = {name: noise(rng, 9) for name in "abc"}
    dst = {name: put("device", np.zeros(9, np.uint8)) for name in "cab"}
    gpucopy.copy(dst, src)
    assert all(same(dst[name], src[name]) for name in src)


@pytest.mark.parametrize("source", KINDS)
def test_tied_weights(rng, source):
    values = noise(rng, 5000)
    dst, src = put("device", np.zeros_like(values)), put(source, values)
    gpucopy.copy([dst, dst], [src, src])
    assert same(dst, values)


def test_any_iterable_is_a_list(rng):
    src = {name: noise(rng, 9) for name in "abc"}
    dst = [put("device", np.zeros(9, np.uint8)) for _ in src]
    gpucopy.copy(iter(dst), src.values())
    assert all(map(same, dst, src.values()))


def test_nested_lists_tuples_and_mappings(rng):
    def state(array):
        return {
            "state": {i: {"step": array(i), "moments": (array(i + 2), [])} for i in range(2)},
            "param_groups": [
                {"lr": 0.1, "betas": (0.9, 0.99), "fused": None, "best": float("nan")}
            ],
        }

    values = noise(rng, (4, 9))
    whole = put("device", np.zeros_like(values))
    gpucopy.copy(state(whole.__getitem__), state(values.__getitem__))
    assert same(whole, values)


def test_nothing_to_copy():
    values = np.arange(6)
    gpucopy.copy([], [])
    gpucopy.copy([values[:0], values, values[::2]], [values[:0], values, values[::2]])
    assert values.tolist() == list(range(6))


def test_a_read_only_source(rng):
    values = np.frombuffer(noise(rng, 64).tobytes(), np.float32)
    dst = put("device", np.zeros_like(values))
    gpucopy.copy(dst, values)
    assert same(dst, values)


@pytest.mark.parametrize(
    "dtype",
    [ml_dtypes.bfloat16, ml_dtypes.float8_e5m2, "M8[s]", "U3", ">i4", np.longdouble, "i2,f8"],
)
def test_types_that_numpy_cannot_export(rng, dtype):
    values, before = noise(rng, (4, 6), dtype), noise(rng, (4, 3), dtype)
    gpucopy.copy(before, values[:, ::2])
    assert before.tobytes() == values[:, ::2].tobytes()


def test_numpys_bfloat16_is_dlpacks(rng):
    class Brain(Plain):
        def __dlpack__(self, **options):
            capsule = super().__dlpack__(**options)
            managed(capsule).tensor.dtype = 4 | 16 << 8 | 1 << 16
            return capsule

    values = noise(rng, 50, ml_dtypes.bfloat16)
    dst = put("device", np.zeros(50, np.uint16), Brain)
    gpucopy.copy(dst, values)
    assert same(dst, values)
    with pytest.raises(TypeError, match="dst has type bfloat16, but src has type float16"):
        gpucopy.copy(dst, values.view(np.float16))


def test_a_field_whose_stride_is_no_multiple_of_its_size(rng):
    field = noise(rng, 20, "u1,f4")["f1"]
    dst = put("device", np.zeros(20, np.float32))
    gpucopy.copy(dst, field)
    assert same(dst, field)


def test_an_array_from_before_dlpack_1():
    class Old:
        def __dlpack__(self, stream=None):
            return np.arange(5).__dlpack__()

    dst = put("device", np.zeros(5, int))
    gpucopy.copy(dst, Old())
    assert get(dst).tolist() == [0, 1, 2, 3, 4]


def test_an_array_that_is_registered_in_parts_is_pinned(rng):
    whole = noise(rng, 1 << 18)
    values = whole[-whole.ctypes.data % (1 << 16) :][: 1 << 17]
    parts, dst = np.split(values, 2), put("device", np.zeros_like(values))
    for part in parts:
        cuda("cudaHostRegister", address(part), size(part), 0)
    with Stream().capture() as graph:
        gpucopy.copy(dst, values)
    graph.replay()
    for part in parts:
        cuda("cudaHostUnregister", address(part))
    assert same(dst, values)


def test_an_array_that_is_only_partly_registered(rng):
    values = noise(rng, 40_000)
    cuda("cudaHostRegister", address(values), 8192, 0)
    src = [values[:100], values[100:], values[8000:8192], values[30_000:]]
    dst = [put("device", np.zeros_like(part)) for part in src]
    gpucopy.copy(dst, src)
    wait()
    cuda("cudaHostUnregister", address(values))
    assert all(map(same, dst, src))
