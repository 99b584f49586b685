"""On a GPU, against PyTorch's and CuPy's own copies: pytest python/tests/gpu"""

import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpucopy
from tensors import KINDS, keep_busy, noise, put, same, torch
from views import random_pair

TYPES = (
    *(torch.uint8, torch.int16, torch.int64, torch.float8_e4m3fn, torch.float16, torch.bfloat16),
    *(torch.float32, torch.float64, torch.complex64, torch.complex128),
)
BITS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64, 16: torch.complex128}


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


def test_the_first_call_may_be_captured():
    src = [torch.zeros(1000).pin_memory() for _ in range(100)]
    middle, back = [t.cuda() for t in src], [t.pin_memory() for t in torch.zeros(100, 500)]
    pool, cache = torch.rand(50, 256).pin_memory(), torch.zeros(8, 256, device="cuda")
    blocks, graph = torch.zeros(8, dtype=torch.int32, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        gpucopy.copy(middle, src)
        torch._foreach_mul_(middle, 2)
        gpucopy.copy(back, [t[::2] for t in middle])
        with pytest.raises(RuntimeError, match="src is not pinned"):
            gpucopy.copy(middle[0], torch.zeros(1000))
        gpucopy.copy_rows(cache, range(8), pool, blocks)
    for _ in range(3):
        for tensor in src:
            tensor.normal_()
        gpucopy.copy(blocks, torch.randint(50, (8,), dtype=torch.int32))
        graph.replay()
        torch.cuda.synchronize()
        assert all(torch.equal(b, 2 * a[::2]) for a, b in zip(src, back, strict=True))
        assert same(cache, pool[blocks.cpu()])

    watched = weakref.ref(pool)
    del pool
    assert watched() is not None
    del graph
    time.sleep(0.2)
    assert watched() is None


def test_copies_under_way_do_not_spoil_a_capture():
    src, dst = torch.ones(1000).pin_memory(), torch.zeros(1000, device="cuda")
    total, graph, side = torch.zeros_like(dst), torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with torch.cuda.graph(graph):
        total += 1
        with ThreadPoolExecutor(1) as pool:
            pool.submit(gpucopy.copy, dst, src, stream=side, non_blocking=True).result()
        time.sleep(0.03)
    graph.replay()
    gpucopy.synchronize()
    assert same(total, src)
    assert same(dst, src)


@pytest.mark.parametrize("seed", range(10))
def test_random_views_equal_pytorchs(seed):
    rng = np.random.default_rng(seed)
    dst, src, expected = [], [], []
    for _ in range(100):
        (to, source), dtype = random_pair(rng), TYPES[rng.integers(len(TYPES))]
        before, kind = noise(rng, to.whole, dtype), rng.choice(KINDS)
        ours, theirs = put(kind, before), put(kind, before)
        dst.append(to.of(ours))
        src.append(source.of(put(rng.choice(KINDS), noise(rng, source.whole, dtype))))
        # As integers where it can be, since PyTorch's own copy may change a NaN's bits.
        to.of(theirs).view(BITS[dtype.itemsize]).copy_(src[-1].view(BITS[dtype.itemsize]))
        expected.append((ours, theirs))
    gpucopy.copy(dst, src, gentle=seed % 2 == 1)
    torch.cuda.synchronize()
    assert [i for i, pair in enumerate(expected) if not same(*pair)] == []


@pytest.mark.parametrize("seed", range(4))
def test_random_views_equal_cupys(cupy, seed):
    rng = np.random.default_rng(seed)
    dst, src, expected = [], [], []
    for _ in range(100):
        (to, source), dtype = random_pair(rng), (torch.uint8, torch.int64)[rng.integers(2)]
        before, values = noise(rng, to.whole, dtype), noise(rng, source.whole, dtype)
        ours, values = (put(rng.choice(KINDS), x) for x in (before, values))
        ours, values = (cupy.asarray(x).copy() if x.is_cuda else x.numpy() for x in (ours, values))
        theirs = cupy.asarray(before.numpy())
        cupy.copyto(to.of(theirs), source.of(cupy.asarray(values)))
        dst.append(to.of(ours))
        src.append(source.of(values))
        expected.append((ours, theirs))
    gpucopy.copy(dst, src)
    gpucopy.synchronize()
    wrong = [cupy.asnumpy(a).tobytes() != b.get().tobytes() for a, b in expected]
    assert np.flatnonzero(wrong).tolist() == []


def test_cupys_backward_views_and_bfloat16(cupy):
    values = np.arange(12, dtype=np.float32).reshape(3, 4)
    dst = cupy.zeros_like(cupy.asarray(values))
    gpucopy.copy(dst[::-1], values[::-1])
    assert np.array_equal(dst.get(), values)

    values = values.astype(pytest.importorskip("ml_dtypes").bfloat16)
    middle, back = cupy.empty((3, 4), values.dtype), torch.zeros(3, 4, dtype=torch.bfloat16)
    gpucopy.copy(middle, values)
    gpucopy.copy(back, middle)
    assert back.flatten().tolist() == list(range(12))


@pytest.mark.parametrize("to", KINDS)
@pytest.mark.parametrize("source", KINDS)
def test_random_rows_equal_pytorchs(to, source):
    rng = np.random.default_rng(1)
    for place in range(8):
        row = rng.integers(1, 70, size=rng.integers(3)).tolist()
        before, values = (noise(rng, (300, *row), torch.int16) for _ in range(2))
        slots, blocks = torch.tensor(rng.permutation(300)[:99]), torch.tensor(rng.choice(300, 99))
        dst, src = put(to, before), put(source, values)
        gpucopy.copy_rows(
            dst.view(torch.bfloat16),
            slots.cuda() if place & 1 else slots,
            src.view(torch.bfloat16),
            blocks.int().cuda() if place & 2 else blocks.tolist(),
            gentle=place >= 4,
        )
        torch.cuda.synchronize()
        before[slots] = values[blocks]
        assert same(dst, before)


def test_pytorchs_current_stream():
    src, back = torch.zeros(1000, device="cuda"), torch.zeros(1000).pin_memory()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        keep_busy(50)
        src.fill_(1)
        gpucopy.copy(back, src, non_blocking=True)
    stream.synchronize()
    assert back.all()


def test_cupys_current_stream(cupy):
    src, back = cupy.zeros(1000), np.zeros(1000)
    src.fill(0)  # compiles the kernel
    torch.cuda.synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            keep_busy(50)
        src.fill(1)
        gpucopy.copy(back, src)
    assert back.all()


def test_a_pinned_source_among_pageable_ones_follows_a_blocking_stream(cupy):
    ones, src = torch.ones(100, device="cuda"), [torch.zeros(100), torch.zeros(100).pin_memory()]
    dst, blocking = [t.cuda() for t in src], cupy.cuda.Stream()
    gpucopy.copy(dst, src)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.ExternalStream(blocking.ptr)):
        keep_busy(50)
        src[1].copy_(ones, non_blocking=True)
    gpucopy.copy(dst, src)
    gpucopy.synchronize()
    del src  # PyTorch records an event on `blocking` as it frees this, so that must still exist
    assert dst[1].all()


@pytest.mark.parametrize("parameters", [False, True])
def test_dropped_sources_arrive_intact(parameters):
    def pinned(values):
        return [torch.empty(1024, pin_memory=True).fill_(value) for value in values]

    dst = list(torch.zeros(200, 1024, device="cuda"))
    gpucopy.copy(dst, pinned([0] * 200))
    pinned([0] * 400)  # fills PyTorch's cache, so that no allocation below waits for the GPU
    gpucopy.synchronize()
    src = pinned(range(200))
    if parameters:
        src = [torch.nn.Parameter(tensor, requires_grad=False) for tensor in src]
    keep_busy(200)
    gpucopy.copy(dst, src, non_blocking=True)
    for tensor in src[::2]:
        tensor.data = torch.empty(0)
    del tensor
    del src
    others = pinned([-1] * 200)
    assert not torch.cuda.current_stream().query(), "the copy was to be still waiting"
    assert torch.stack(dst).mean(1).tolist() == list(range(len(others)))


def test_registered_memory_and_its_neighbours():
    values = torch.randint(256, (1 << 20,), dtype=torch.uint8)
    assert torch.cuda.cudart().cudaHostRegister(values[5000:].data_ptr(), 100_000, 0) == 0
    src = [values[5000:6000], values[4990:4999], values[105_000:105_010], values[500_000:]]
    dst = [torch.zeros_like(part, device="cuda") for part in src]
    gpucopy.copy(dst, src)
    gpucopy.synchronize()
    assert torch.cuda.cudart().cudaHostUnregister(values[5000:].data_ptr()) == 0
    assert all(map(same, dst, src))


def test_several_threads():
    def round_trips(seed):
        rng = np.random.default_rng(seed)
        with torch.cuda.stream(stream := torch.cuda.Stream()):
            middle = list(torch.zeros(50, 5000, dtype=torch.uint8, device="cuda"))
            back = put(KINDS[seed % 2], torch.zeros(50, 5000, dtype=torch.uint8))
            for _ in range(30):
                values = noise(rng, (50, 5000))
                gpucopy.copy(middle, [put(KINDS[rng.integers(2)], row) for row in values])
                gpucopy.copy(list(back), middle)
                stream.synchronize()
                assert torch.equal(back, values)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(round_trips, range(6)))


def test_other_threads_run_while_a_call_waits():
    src, back, ticks = torch.ones(1000, device="cuda"), torch.zeros(1000), 0
    keep_busy(200)
    thread = threading.Thread(target=gpucopy.copy, args=(back, src))
    thread.start()
    while thread.is_alive():
        time.sleep(0.001)
        ticks += 1
    assert ticks > 30
    assert back.all()


def test_a_bad_index_on_the_gpu():
    dst, src = torch.zeros(3, device="cuda"), torch.tensor([7.0, 8, 9]).pin_memory()

    with pytest.raises(IndexError):
        gpucopy.copy_rows(dst, None, src, torch.tensor([2, 3, 0]).cuda())
    assert dst.tolist() == [9, 0, 7]


@pytest.mark.parametrize(
    ("error", "change"),
    [
        (ValueError, lambda t: t.conj()),
        (ValueError, lambda t: t.conj().imag),
        (ValueError, lambda t: t.conj().imag[:, None]),
        (ValueError, lambda t: t[:1].expand(4)),
        (TypeError, lambda t: t.to_sparse()),
        (TypeError, lambda t: t.to("meta")),
    ],
)
def test_tensors_whose_memory_is_not_their_values(error, change):
    src = change(torch.ones(4, dtype=torch.complex64))
    with pytest.raises(error, match=r"src\[0\]"):
        gpucopy.copy([torch.zeros(src.shape, dtype=src.dtype, device="cuda")], [src])
