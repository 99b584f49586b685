"""What gpucopy.copy_rows moves."""

import itertools

import numpy as np
import pytest

import gpucopy
from device import KINDS, Stream, get, noise, put, same, wait

INDICES = {
    "list": lambda rows: rows.tolist(),
    "numpy scalars": list,
    "uint8": lambda rows: rows.astype(np.uint8),
    "int16 backwards": lambda rows: rows[::-1].astype(np.int16)[::-1],
    "uint32 with gaps": lambda rows: rows.astype(np.uint32).repeat(2)[::2],
    "pinned": lambda rows: put("pinned", rows),
    "device int32": lambda rows: put("device", rows.astype(np.int32)),
    "device int64": lambda rows: put("device", rows),
}


@pytest.mark.parametrize(("to", "source"), list(itertools.product(KINDS, repeat=2)))
def test_random_rows(rng, to, source):
    for to_index, from_index in zip(INDICES, rng.permutation(list(INDICES)), strict=True):
        row = rng.integers(1, 9, size=rng.integers(3)).tolist()
        before, values = noise(rng, (200, *row), np.int16), noise(rng, (90, 2, *row), np.int16)
        slots, blocks = rng.permutation(200)[:30], rng.integers(90, size=30)
        dst, src = put(to, before), put(source, values)[:, 1]
        gentle = rng.random() < 0.5
        gpucopy.copy_rows(
            dst, INDICES[to_index](slots), src, INDICES[from_index](blocks), gentle=gentle
        )
        before[slots] = values[blocks, 1]
        assert same(dst, before), (to_index, from_index)


def test_none_is_every_row(rng):
    values, order = noise(rng, (10, 7)), rng.permutation(10)
    gathered, scattered = (put("device", np.zeros_like(values)) for _ in range(2))
    gpucopy.copy_rows(gathered, None, put("pinned", values), order)
    gpucopy.copy_rows(scattered, order, gathered, range(10))
    assert same(gathered, values[order])
    assert same(scattered, values)


def test_no_rows(rng):
    values = noise(rng, (3, 4))
    dst = put("device", values)
    gpucopy.copy_rows(dst, [], np.zeros((0, 4), np.uint8), None)
    assert same(dst, values)


def test_an_index_on_the_device_is_read_in_stream_order(rng):
    values, order = noise(rng, (10, 16)), rng.permutation(10)
    dst, index = put("device", np.zeros_like(values)), put("device", np.zeros_like(order))
    src, later = put("pinned", values), put("pinned", order)
    with Stream() as stream:
        stream.queue(index, later)
        gpucopy.copy_rows(dst, None, src, index)
    stream.wait()
    assert same(dst, values[order])


@pytest.mark.parametrize("source", ["pinned", "pageable"])
@pytest.mark.parametrize("bad", [-1, 3, 2**40])
def test_a_bad_index_on_the_device_is_left_out_and_reported_once(source, bad):
    dst, src = put("device", [0, 0, 0]), put(source, [7, 8, 9])

    def copy_and_wait():
        gpucopy.copy_rows(dst, None, src, put("device", [2, bad, 0]))
        gpucopy.synchronize()

    with pytest.raises(IndexError, match="an index on the GPU"):
        copy_and_wait()
    gpucopy.synchronize()
    assert get(dst).tolist() == [9, 0, 7]


def test_the_next_copy_of_rows_reports_it_too():
    dst, src = put("device", [0, 0, 0]), put("pinned", [7, 8, 9])

    def copy_twice():
        gpucopy.copy_rows(dst, [0], src, put("device", [3]))
        wait()
        gpucopy.copy_rows(dst, [1], src, [1])

    with pytest.raises(IndexError, match="an index on the GPU"):
        copy_twice()
