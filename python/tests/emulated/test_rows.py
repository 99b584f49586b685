"""What gpucopy.copy_rows moves."""

import itertools

import numpy as np
import pytest

import gpucopy
from device import KINDS, Stream, get, noise, put, same, stalled, wait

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

    with pytest.raises(IndexError, match="an index on the GPU was out of range"):
        gpucopy.copy_rows(dst, None, src, put("device", [2, bad, 0]))
    gpucopy.synchronize()
    assert get(dst).tolist() == [9, 0, 7]


@pytest.mark.parametrize(
    "next_call",
    [
        lambda: gpucopy.copy_rows(np.zeros(1), None, np.ones(1), None),
        lambda: gpucopy.copy(put("device", [0]), put("device", [1])),
        lambda: gpucopy.copy([], []),
        lambda: gpucopy.to([], "cpu"),
        gpucopy.synchronize,
    ],
)
def test_the_next_call_of_any_kind_reports_it_if_its_own_did_not_wait(next_call):
    dst, src, index = put("device", [0, 0, 0]), put("device", [7, 8, 9]), put("device", [3])
    with stalled():
        gpucopy.copy_rows(dst, [0], src, index)
    wait()
    with pytest.raises(IndexError, match="an index on the GPU"):
        next_call()


@pytest.mark.parametrize("index", ["list", "pinned", "device int32"])
@pytest.mark.parametrize("source", ["pinned", "pageable"])
def test_a_row_that_is_named_twice(source, index):
    dst, src = put("device", [0, 0, 0]), put(source, [7, 8, 9])
    with pytest.raises(IndexError, match=r"row (2 )?twice"):
        gpucopy.copy_rows(dst, INDICES[index](np.array([2, 0, 2])), src, None)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("to", "source"), list(itertools.product(["list", "device int64"], repeat=2))
)
@pytest.mark.parametrize("shift", [0, 1])
def test_rows_within_one_pool_are_all_read_first(rng, kind, to, source, shift):
    values, slots, blocks = noise(rng, (41, 24)), rng.permutation(40), rng.integers(40, size=40)
    pool = put(kind, values)
    gpucopy.copy_rows(pool, INDICES[to](slots), pool[shift:], INDICES[source](blocks))
    values[slots] = values[shift:][blocks]
    assert same(pool, values)


def test_a_bad_index_within_one_pool_leaves_its_row_alone():
    pool = put("pinned", [7, 8, 9])
    with pytest.raises(IndexError):
        gpucopy.copy_rows(pool, None, pool, put("device", [2, 3, 0]))
    assert pool.tolist() == [9, 8, 7]


def test_rows_of_one_pool_that_do_not_meet_need_no_buffer():
    pool, layers = put("device", [7, 8, 9]), put("device", [[1, 2], [3, 4]])
    with Stream().capture() as graph:  # in which the emulated device cannot allocate
        gpucopy.copy_rows(pool, [0, 2], pool, [1, 1])
        gpucopy.copy_rows(layers[:, 0], None, layers[:, 1], [1, 0])
    graph.replay()
    assert get(pool).tolist() == [8, 8, 8]
    assert get(layers).tolist() == [[4, 2], [2, 4]]


def test_a_pinned_index_is_read_after_the_streams_earlier_work():
    dst, index, later = put("device", [0, 0]), put("pinned", [0, 0]), put("device", [1, 0])
    with Stream() as stream:
        stream.queue(index, later)
        gpucopy.copy_rows(dst, None, np.array([7, 8]), index)
    assert get(dst).tolist() == [8, 7]


def test_such_an_index_follows_this_packages_download_even_without_blocking():
    dst, index, later = put("device", [0, 0]), put("pinned", [0, 0]), put("device", [1, 0])
    gpucopy.copy(index, later, non_blocking=True)
    gpucopy.copy_rows(dst, None, np.array([7, 8]), index, non_blocking=True)
    assert get(dst).tolist() == [8, 7]


def test_an_index_on_the_device_must_not_be_written():
    dst, src = put("device", [1, 0]), put("device", [7, 8])
    for name, indices in (("dst_index", (dst, None)), ("src_index", (None, dst))):
        with pytest.raises(ValueError, match=f"{name} overlaps dst"):
            gpucopy.copy_rows(dst, indices[0], src, indices[1])


def test_the_call_that_reports_an_earlier_bad_index_still_copies():
    dst, src, index = put("device", [0, 0]), put("device", [7, 8]), put("device", [3])
    with stalled():
        gpucopy.copy_rows(dst, [0], src, index)
    wait()
    with pytest.raises(IndexError):
        gpucopy.copy_rows(dst, None, src, np.array([1, 0]))
    assert get(dst).tolist() == [8, 7]
