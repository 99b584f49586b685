"""Order, capture, threads, and how long arrays are kept."""

import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_void_p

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
    forbidden_in_a_capture,
    get,
    made_by,
    noise,
    put,
    same,
    size,
    soon,
    wait,
)


def zeros(kind, count=1, framework=Tabled):
    return [put(kind, np.zeros(100, np.uint8), framework) for _ in range(count)]


class OldStream:
    def __init__(self, name, stream):
        setattr(self, name, stream.handle.value)


@pytest.mark.parametrize(
    "given",
    [
        None,
        lambda stream: stream,
        lambda stream: stream.handle.value,
        lambda stream: OldStream("cuda_stream", stream),
        lambda stream: OldStream("ptr", stream),
    ],
)
def test_the_copy_follows_its_streams_earlier_work(rng, given):
    values = noise(rng, 100)
    first, (middle,), (last,) = put("pinned", values), zeros("device"), zeros("pageable")
    stream = Stream()
    stream.queue(middle, first)
    with Stream() if given else stream:
        gpucopy.copy(last, middle, stream=given and given(stream))
    assert same(last, values)


class Busy(Plain):
    """It works on a stream of its own, and makes the consumer's wait for that, as JAX does."""

    def __dlpack__(self, stream=None, max_version=None):
        event = made_by("cudaEventCreateWithFlags", 2)
        cuda("cudaEventRecord", event, self.stream.handle)
        cuda("cudaStreamWaitEvent", c_void_p(stream), event, 0)
        cuda("cudaEventDestroy", event)
        return super().__dlpack__(max_version=max_version)


@pytest.mark.parametrize("rows", [False, True])
@pytest.mark.parametrize("given", [lambda: None, lambda: 0, Stream])
def test_another_frameworks_work_ends_before_the_copy(rng, given, rows):
    values = noise(rng, (4, 25))
    first, last = put("pinned", values), np.zeros_like(values)
    middle = put("device", last, Busy)
    middle.stream, stream = Stream(), given()
    middle.stream.queue(middle, first)
    if rows:
        gpucopy.copy_rows(last, None, middle, None, stream=stream)
    else:
        gpucopy.copy(last, middle, stream=stream)
    assert same(last, values)


def test_a_pinned_source_among_pageable_ones_is_read_in_stream_order(rng):
    values = noise(rng, 100)
    first, dst, src = put("device", values), zeros("device", 3), zeros("pageable", 2)
    src += zeros("pinned")
    with Stream() as stream:
        stream.queue(src[2], first)
        gpucopy.copy(dst, src, non_blocking=True)
    stream.wait()
    assert same(dst[2], values)


def test_such_a_source_also_follows_the_legacy_stream_where_its_own_stream_must(rng):
    values = noise(rng, 100)
    first, dst = put("device", values), zeros("device", 2)
    src = zeros("pageable") + zeros("pinned")
    cuda("cudaMemcpyAsync", address(src[1]), address(first), size(first), 4, None)
    with Stream(blocking=True) as stream:
        gpucopy.copy(dst, src, non_blocking=True)
    stream.wait()
    assert same(dst[1], values)


def test_frameworks_on_different_streams():
    dst, src = zeros("device"), zeros("device", framework=Plain)
    with Stream(), pytest.raises(ValueError, match=r"src\[0\] is from a framework whose current"):
        gpucopy.copy(dst, src)


@pytest.mark.parametrize("rows", [False, True])
def test_dropped_sources_arrive_intact(rng, rows):
    values = noise(rng, (50, 100))
    dst, reused = put("device", np.zeros_like(values)), []
    for i in range(len(values)):
        memory = put("pinned", values[i : i + 1])
        src = memory.view()
        weakref.finalize(src, lambda memory=memory: reused.append(memory.fill(0)))
        if rows:
            gpucopy.copy_rows(dst, [i], src, None, non_blocking=True)
        else:
            listed = [src]
            gpucopy.copy([dst[i : i + 1]], listed, non_blocking=True)
            listed.clear()
    del src
    gpucopy.synchronize()
    assert same(dst, values)
    assert soon(lambda: len(reused) == len(values))


def test_arrays_are_let_go_without_another_call():
    dst, src = zeros("device"), zeros("pinned")
    watched = [weakref.ref(array) for array in dst + src]
    gpucopy.copy(dst, src, non_blocking=True)
    del dst, src
    assert soon(lambda: all(array() is None for array in watched))


def test_a_download_to_pageable_memory_keeps_nothing():
    src = zeros("device")
    watched = weakref.ref(src[0])
    gpucopy.copy(zeros("pageable"), src)
    del src
    assert watched() is None


def test_a_graph_reads_its_arrays_anew(rng):
    src, middle, back = zeros("pinned", 40), zeros("device", 40), zeros("pinned", 40)
    pool, cache = put("pinned", noise(rng, (9, 32))), put("device", np.zeros((4, 32), np.uint8))
    blocks, stream = put("device", np.zeros(4, int)), Stream()
    with stream.capture() as graph:
        gpucopy.copy(middle, src)
        gpucopy.copy([array[::2] for array in back], [array[:50] for array in middle])
        gpucopy.copy_rows(cache, [3, 2, 1, 0], pool, blocks)
    for _ in range(2):
        for array in src:
            array[:] = noise(rng, 100)
        chosen = rng.integers(9, size=4)
        gpucopy.copy(blocks, chosen)
        wait()
        graph.replay()
        assert all((b[::2] == a[:50]).all() for a, b in zip(src, back, strict=True))
        assert same(cache, pool[chosen[::-1]])


def test_a_graph_keeps_its_arrays_as_long_as_it_lives():
    dst, src = zeros("device"), zeros("pinned")
    watched = weakref.ref(src[0])
    with Stream().capture() as graph:
        gpucopy.copy(dst, src)
    del src
    graph.replay()
    gpucopy.synchronize()
    assert watched() is not None
    graph.destroy()
    assert soon(lambda: watched() is None)


@pytest.mark.parametrize(
    ("to", "source", "message"),
    [
        ("device", "pageable", r"src\[1\] is not pinned"),
        ("pageable", "device", r"dst\[1\] is not pinned"),
        ("pinned", "pinned", r"dst\[1\] and its source are on the host"),
    ],
)
def test_a_route_that_cannot_be_captured_leaves_the_capture_whole(to, source, message):
    ones, (refused, taken) = put("pinned", np.ones(100, np.uint8)), zeros("device", 2)
    dst, src = [refused, *zeros(to)], [ones, *zeros(source)]
    with Stream().capture() as graph:
        with pytest.raises(RuntimeError, match=message):
            gpucopy.copy(dst, src)
        gpucopy.copy(taken, ones)
    graph.replay()
    assert get(taken).all()
    assert not get(refused).any()


def test_synchronize_leaves_another_threads_capture_whole():
    ones, (earlier, captured) = put("pinned", np.ones(100, np.uint8)), zeros("device", 2)
    other = Stream()

    def copy_and_wait():
        gpucopy.copy(earlier, ones, stream=other, non_blocking=True)
        gpucopy.synchronize()

    with Stream().capture() as graph, ThreadPoolExecutor(1) as pool:
        gpucopy.copy(captured, ones)
        pool.submit(copy_and_wait).result()
    graph.replay()
    assert get(earlier).all()
    assert get(captured).all()


def test_letting_go_of_an_array_leaves_a_capture_whole():
    ones, (dst,), dropped = put("pinned", np.ones(100, np.uint8)), zeros("device"), zeros("pinned")
    errors = []
    weakref.finalize(dropped[0], lambda: errors.append(forbidden_in_a_capture()))
    gpucopy.copy(dst, dropped.pop(), non_blocking=True)
    wait()
    with Stream().capture() as graph:
        gpucopy.copy(dst, ones)
        assert soon(lambda: errors)
    graph.replay()
    assert errors == [0]
    assert get(dst).all()


@pytest.mark.parametrize("rows", [False, True])
def test_other_threads_run_while_a_call_works(rows):
    dst, src = np.zeros((4, 1 << 22), np.uint8), np.ones((4, 1 << 22), np.uint8)
    seen, interval = threading.Event(), sys.getswitchinterval()
    calls = []

    def copy_until_seen():
        while not seen.is_set() and len(calls) < 100:
            gpucopy.copy_rows(dst, None, src, None) if rows else gpucopy.copy(dst, src)
            calls.append(None)

    # The thread then keeps the GIL until it gives it up by itself.
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=copy_until_seen)
        thread.start()
        seen.set()
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert 0 < len(calls) < 100


def test_several_threads():
    def round_trips(seed):
        rng = np.random.default_rng(seed)
        middle, back = zeros("device", 8), zeros(KINDS[seed % 2], 8)
        with Stream() as stream:
            for _ in range(25):
                values = noise(rng, (8, 100))
                gpucopy.copy(
                    middle, [put(rng.choice(KINDS), row) for row in values], non_blocking=True
                )
                gpucopy.copy(back, middle, non_blocking=True)
                stream.wait() if seed else gpucopy.synchronize()
                assert np.array_equal(back, values)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(round_trips, range(4)))
