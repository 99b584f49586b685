"""A call with overlapping arrays gives what a loop of copies would, or an error."""

import re

import numpy as np
import pytest

import gpucopy
from device import KINDS, get, noise, put, same


def random_slices(rng, shape, lengths):
    slices = []
    for whole, length in zip(shape, lengths, strict=True):
        step = int(rng.integers(1, 4)) if not slices and length * 3 <= whole else 1
        first = int(rng.integers(whole - (length - 1) * step))
        slices.append(slice(first, first + (length - 1) * step + 1, step))
    return tuple(slices)


@pytest.mark.parametrize("shape", [(23, 11), (19, 5, 6)])
def test_two_views_are_refused_exactly_if_they_share_memory(rng, shape):
    refused = 0
    for _ in range(1000):
        grid = noise(rng, shape, np.int16)
        lengths = [int(rng.integers(1, whole // 2 + 2)) for whole in shape]
        dst, src = (grid[random_slices(rng, shape, lengths)] for _ in range(2))
        if dst.ctypes.data == src.ctypes.data:
            continue
        if np.shares_memory(dst, src):
            refused += 1
            with pytest.raises(ValueError, match="dst overlaps its source"):
                gpucopy.copy(dst, src)
        else:
            gpucopy.copy(dst, src)
            assert np.array_equal(dst, src)
    assert 50 < refused < 950


def test_random_lists_give_a_loops_bytes_or_none(rng):
    refused = 0
    for _ in range(300):
        values = noise(rng, (3, 40, 40))
        grids, pairs = put("device", values), []
        for _ in range(rng.choice([2, 4, 30])):
            lengths = rng.choice([1, 1, 2, 13], size=2)
            to, source = (random_slices(rng, (40, 40), lengths) for _ in range(2))
            pairs.append(((int(rng.integers(2)), *to), (int(rng.integers(1, 3)), *source)))
        try:
            gpucopy.copy([grids[to] for to, _ in pairs], [grids[source] for _, source in pairs])
        except ValueError:
            refused += 1
        else:
            for to, source in pairs:
                values[to] = values[source]
        assert same(grids, values)
    assert 30 < refused < 270


@pytest.mark.parametrize("kind", KINDS)
def test_of_two_sources_for_one_destination_the_last_wins(rng, kind):
    values = noise(rng, (2, 40_000))
    dst, src = put("device", np.zeros(40_000, np.uint8)), put(kind, values)
    gpucopy.copy({"emb": dst, "head": dst}, {"head": src[1], "emb": src[0]})
    assert same(dst, values[1])


def test_a_buffer_and_views_of_it_from_the_same_source(rng):
    values = noise(rng, 100)
    dst = put("device", np.zeros_like(values))
    gpucopy.copy([dst, dst[10:30], dst[20:50:3]], [values, values[10:30], values[20:50:3]])
    assert same(dst, values)


@pytest.mark.parametrize(
    ("message", "pairs"),
    [
        ("dst[0] overlaps src[1]", [(np.s_[0], np.s_[1]), (np.s_[1], np.s_[0])]),
        ("dst[0] overlaps src[1]", [(np.s_[1], np.s_[0]), (np.s_[2], np.s_[1])]),
        ("dst[1] overlaps dst[0]", [(np.s_[0, :3], np.s_[1, :3]), (np.s_[0, 2:], np.s_[2, 2:])]),
        ("dst[0] overlaps its source", [(np.s_[:, 1:], np.s_[:, :-1])]),
    ],
)
def test_overlap_is_named(rng, message, pairs):
    values = noise(rng, (3, 5))
    grid = put("device", values)
    with pytest.raises(ValueError, match=re.escape(message)):
        gpucopy.copy([grid[to] for to, _ in pairs], [grid[source] for _, source in pairs])
    assert same(grid, values)


def test_the_columns_of_one_matrix(rng):
    values = noise(rng, (300, 7), np.int32)
    matrix, order = put("device", np.zeros((7, 300), np.int32)), rng.permutation(300)
    columns, rows = [matrix[:, i] for i in order], [values[i] for i in order]
    with pytest.raises(ValueError, match=r"dst\[300\] overlaps dst"):
        gpucopy.copy([*columns, matrix[:2, 8:10]], [*rows, np.ones((2, 2), np.int32)])
    gpucopy.copy(columns, rows)
    assert np.array_equal(get(matrix), values.T)


def test_part_of_each_block_of_a_cache(rng):
    cache, values = np.zeros((2, 5000, 3, 8), np.uint8), noise(rng, (5000, 2, 3, 4))
    heads = [cache[:, block, :, :4] for block in range(len(values))]
    with pytest.raises(ValueError, match=r"dst\[5000\] overlaps dst\[7\]"):
        gpucopy.copy([*heads, cache[:, 7, :, 3:7]], [*values, values[0]])
    gpucopy.copy(heads, list(values))
    assert np.array_equal(cache[..., :4], values.swapaxes(0, 1))
