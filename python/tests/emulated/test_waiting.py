"""When a call waits, and what it keeps alive when it does not."""

import sys
import types
import weakref

import numpy as np
import pytest

import gpucopy
from device import KINDS, Plain, Stream, get, put, stalled, wait


def by_copy(dst, src, **options):
    gpucopy.copy(dst, src, **options)


def by_rows(dst, src, **options):
    gpucopy.copy_rows(dst, None, src, None, **options)


@pytest.mark.parametrize("copy", [by_copy, by_rows])
@pytest.mark.parametrize("kind", ["pinned", "pageable"])
def test_a_copy_with_the_host_has_ended_on_return(copy, kind):
    host, gpu, back = put(kind, [1, 2]), put("device", [0, 0]), put(kind, [0, 0])
    with Stream():
        copy(gpu, host)
    host[:] = 9
    assert get(gpu).tolist() == [1, 2]
    with Stream():
        copy(back, gpu)
    assert back.tolist() == [1, 2]


@pytest.mark.parametrize("copy", [by_copy, by_rows])
@pytest.mark.parametrize(
    ("to", "source", "non_blocking"),
    [
        ("device", "device", False),
        ("device", "pinned", True),
        ("device", "pageable", True),
        ("pinned", "device", True),
    ],
)
def test_other_copies_are_only_queued(copy, to, source, non_blocking):
    dst, src = put(to, [0, 0]), put(source, [1, 2])
    with stalled():
        copy(dst, src, non_blocking=non_blocking)
    wait()
    assert get(dst).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("to", "source", "non_blocking"),
    [("pageable", "pageable", False), ("pinned", "pageable", True), ("pageable", "pinned", True)],
)
def test_arrays_within_the_host_do_not_hold_up_a_list(to, source, non_blocking):
    dst = [put("pinned" if non_blocking else "device", [0]), put(to, [0, 0, 0, 0])[::2]]
    src = [put("device", [1]), put(source, [2, 3])]
    with stalled():
        for _ in range(2):
            gpucopy.copy(dst, src, non_blocking=non_blocking)
        assert dst[1].tolist() == [2, 3]


def test_such_an_array_still_follows_a_copy_that_is_under_way():
    ones, pinned, out = put("device", [1]), put("pinned", [0]), np.zeros(1, int)
    other = put("device", [0])
    gpucopy.copy(pinned, ones, non_blocking=True)
    gpucopy.copy([other, out], [ones, pinned], non_blocking=True)
    assert out.tolist() == [1]


@pytest.mark.parametrize("framework", ["torch", "cupy"])
@pytest.mark.parametrize("given", [lambda: None, Stream])
def test_a_copy_within_the_host_follows_the_current_stream(monkeypatch, framework, given):
    ones, pinned, out, stream = put("device", [1]), put("pinned", [0]), np.zeros(1, int), Stream()
    current = types.SimpleNamespace(cuda_stream=stream.handle.value, ptr=stream.handle.value)
    cuda = types.SimpleNamespace(
        is_initialized=lambda: True,
        current_stream=lambda: current,
        get_current_stream=lambda: current,
    )
    monkeypatch.setitem(sys.modules, framework, types.SimpleNamespace(cuda=cuda))
    stream.queue(pinned, ones)
    gpucopy.copy(out, pinned, stream=given())
    assert out.tolist() == [1]


def test_a_given_stream_follows_the_current_one_unless_it_must_not_block():
    ones, middle, out = put("pinned", [1]), put("device", [0]), put("pinned", [0])
    with Stream() as current:
        current.queue(middle, ones)
        with stalled(current):
            gpucopy.copy(out, middle, stream=(side := Stream()), non_blocking=True)
            side.wait()
        assert out.tolist() == [0]
        gpucopy.copy(out, middle, stream=side)
    assert out.tolist() == [1]


@pytest.mark.parametrize("copy", [by_copy, by_rows])
@pytest.mark.parametrize("source", KINDS)
def test_only_pinned_arrays_are_kept_on_the_frameworks_stream(copy, source):
    dst, src = put("device", [0]), put(source, [1])
    watched = [weakref.ref(dst), weakref.ref(src)]
    with stalled():
        copy(dst, src, non_blocking=True)
        del dst, src
        assert [array() is not None for array in watched] == [False, source == "pinned"]


@pytest.mark.parametrize("copy", [by_copy, by_rows])
@pytest.mark.parametrize("given", [False, True])
def test_gpu_arrays_are_kept_where_their_framework_does_not_know_the_stream(copy, given):
    dst, src = put("pinned", [0]), put("device", [1]) if given else put("device", [1], Plain)
    stream, memory = Stream() if given else None, weakref.ref(src.view)
    with stalled(stream):
        copy(dst, src, stream=stream, non_blocking=True)
        del src
        assert memory() is not None
    gpucopy.synchronize()
    assert dst.tolist() == [1]


def test_a_graph_keeps_no_gpu_array():
    dst, src = put("pinned", [0]), put("device", [1])
    watched, memory = weakref.ref(src), src.view
    with Stream().capture() as graph:
        gpucopy.copy(dst, src)
    del src
    assert watched() is None
    graph.replay()
    assert dst.tolist() == [1] * len(memory)
