"""Time gpucopy against the ways that PyTorch has, in one run, and print Markdown tables.

    python python/benchmarks/pytorch.py [WORD...]    # only the jobs with one of these words

A time runs from the call to the end of torch.cuda.synchronize(). The ways take turns of two calls:
the first finds the caches as another way left them, and the second is "repeated". Each figure is a
median. Every way's result is checked first. It needs 8 GiB on the GPU.
"""

import itertools
import math
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median

import torch
from torch import Tensor

import gpucopy

Way = Callable[[], object]
KIB, MIB = 1 << 10, 1 << 20
SECONDS_A_JOB = 0.4
LEAST_ROUNDS = 7


@dataclass
class Job:
    ours: Way
    theirs: dict[str, Way]
    dst: list[Tensor]
    expected: list[Tensor]
    moved_bytes: int

    def check(self, way: Way) -> None:
        for tensor in self.dst:
            tensor.zero_()
        seconds(way)
        if not torch.equal(joined(self.dst), joined(self.expected)):
            raise SystemExit("a copy gave wrong bytes")

    def plain_copy(self) -> Way:
        """Return one copy of as many pinned bytes, which shows what the link can do."""
        host = torch.ones(self.moved_bytes, dtype=torch.uint8, pin_memory=True)
        dst, src = (host.cuda(), host) if self.dst[0].is_cuda else (host, host.cuda())
        return partial(dst.copy_, src, non_blocking=True)


def joined(tensors: list[Tensor]) -> Tensor:
    return torch.cat([tensor.flatten().view(torch.uint8) for tensor in tensors]).cuda()


def seconds(way: Way) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    way()
    torch.cuda.synchronize()
    return time.perf_counter() - start


def medians(ways: dict[str, Way]) -> tuple[dict[str, float], dict[str, float]]:
    """Return each way's time for the first call of a turn, and for the second."""
    samples: dict[str, list[float]] = {name: [] for name in ways}
    end = time.perf_counter() + SECONDS_A_JOB
    for rounds in itertools.count(1):
        for name, way in ways.items():
            samples[name] += [seconds(way), seconds(way)]
        if rounds >= LEAST_ROUNDS and time.perf_counter() > end:
            break
    first, second = ({name: median(x[i::2]) for name, x in samples.items()} for i in range(2))
    return first, second


def noise(*shape: int) -> Tensor:
    return torch.randint(256, shape, dtype=torch.uint8, device="cuda")


def lists(dst: list[Tensor], src: list[Tensor], ours: Way) -> Job:
    """Return the job of copying tensors of one type between the host and the GPU."""
    upload, sizes = dst[0].is_cuda, [tensor.numel() for tensor in src]
    flat_dst, flat_src = [t.view(-1) for t in dst], [t.view(-1) for t in src]
    stage = torch.empty(sum(sizes), dtype=src[0].dtype, pin_memory=True)

    def loop() -> None:
        for to, source in zip(dst, src, strict=True):
            to.copy_(source, non_blocking=True)

    def packed() -> None:
        if upload:
            crossed = torch.cat(flat_src, out=stage).cuda(non_blocking=True)
        else:
            crossed = stage.copy_(torch.cat(flat_src))
        torch._foreach_copy_(flat_dst, crossed.split(sizes))

    each = partial(torch._foreach_copy_, dst, src, non_blocking=True)
    theirs: dict[str, Way] = {"a loop": loop, "`_foreach_copy_`": each, "`cat`, one copy": packed}
    return Job(ours, theirs, dst, src, stage.nbytes)


def tensors(count: int, size: int, pinned: bool) -> Job:
    src = [row.pin_memory() if pinned else row.clone() for row in noise(count, size).cpu()]
    dst = [torch.empty_like(tensor, device="cuda") for tensor in src]
    return lists(dst, src, partial(gpucopy.copy, dst, src))


def single(dst: Tensor, src: Tensor) -> Job:
    theirs: dict[str, Way] = {"`copy_`": partial(dst.copy_, src, non_blocking=True)}
    return Job(partial(gpucopy.copy, dst, src), theirs, [dst], [src.contiguous()], dst.nbytes)


def small(pinned: bool) -> Job:
    src = noise(4 * KIB).cpu()
    return single(noise(4 * KIB), src.pin_memory() if pinned else src)


def face(axis: int) -> Job:
    grid = torch.rand(512, 512, 512, device="cuda")
    return single(torch.empty(512, 512, pin_memory=True), grid.select(axis, 1))


def rows(gentle: bool, count: int = 8192, size: int = 32 * KIB) -> Job:
    cache = noise(2 * count, size).view(torch.int32)
    pool = torch.empty(cache.shape, dtype=cache.dtype, pin_memory=True).copy_(cache)
    slots, blocks = torch.randperm(2 * count)[:count].cuda(), torch.randperm(2 * count)[:count]
    stage = torch.empty(count, size // 4, dtype=pool.dtype, pin_memory=True)
    expected = torch.zeros_like(cache).index_copy_(0, slots, cache[blocks.cuda()])

    def gathered() -> None:
        torch.index_select(pool, 0, blocks, out=stage)
        cache.index_copy_(0, slots, stage.cuda(non_blocking=True))

    ours = partial(gpucopy.copy_rows, cache, slots, pool, blocks, gentle=gentle)
    return Job(ours, {"`index_select`, one copy": gathered}, [cache], [expected], stage.nbytes)


def state_dict(upload: bool) -> Job:
    """Return the job of moving the weights of an encoder of BERT-base's size."""
    layer = torch.nn.TransformerEncoderLayer(768, 12, 3072, batch_first=True, device="cuda")
    on_gpu = torch.nn.TransformerEncoder(layer, 12).state_dict()
    on_host = {name: tensor.cpu() for name, tensor in on_gpu.items()}
    dst, src = (on_gpu, on_host) if upload else (on_host, on_gpu)
    return lists(list(dst.values()), list(src.values()), partial(gpucopy.copy, dst, src))


def batch(count: int = 192, total_bytes: int = 26_000_000) -> Job:
    """Return the job of moving a nested batch of pageable tensors of mixed sizes to the GPU."""
    shares = torch.rand(count) ** 3
    src = [torch.rand(max(int(n), 1)) for n in shares / shares.sum() * total_bytes / 4]
    tree = [dict(zip("abcdef", src[i : i + 6], strict=True)) for i in range(0, count, 6)]
    dst = [tensor.cuda() for tensor in src]

    def keep(moved: list[dict[str, Tensor]]) -> None:
        dst[:] = [tensor for sample in moved for tensor in sample.values()]

    def loop() -> None:
        keep([{key: tensor.to("cuda") for key, tensor in sample.items()} for sample in tree])

    moved_bytes = sum(tensor.nbytes for tensor in src)
    theirs: dict[str, Way] = {"a loop of `.to()`": loop}
    return Job(lambda: keep(gpucopy.to(tree, "cuda")), theirs, dst, src, moved_bytes)


JOBS: dict[str, Callable[[], Job]] = {
    "2,000 pinned tensors of 4 KiB": partial(tensors, 2000, 4 * KIB, pinned=True),
    "2,000 pageable tensors of 4 KiB": partial(tensors, 2000, 4 * KIB, pinned=False),
    "300 pageable tensors of 1 MiB": partial(tensors, 300, MIB, pinned=False),
    "one pageable tensor of 256 MiB": partial(tensors, 1, 256 * MIB, pinned=False),
    "8,192 rows of 32 KiB from a pinned pool": partial(rows, gentle=False),
    **{
        f"the {x} face of a 512^3 float grid, down": partial(face, 2 - i)
        for i, x in enumerate("xyz")
    },
    "one pinned tensor of 4 KiB": partial(small, pinned=True),
    "one pageable tensor of 4 KiB": partial(small, pinned=False),
    "a pageable `state_dict`": partial(state_dict, upload=True),
    "a pageable `state_dict`, down": partial(state_dict, upload=False),
    "`to`: 192 nested pageable tensors of 26 MB in all": batch,
}


def duration(time_s: float) -> str:
    value, unit = (time_s * 1e3, "ms") if time_s >= 1e-3 else (time_s * 1e6, "us")
    return f"{value:.{max(0, 2 - int(math.log10(value)))}f} {unit}"


def job_table(names: list[str]) -> Iterator[str]:
    yield "| Job | gpucopy | PyTorch's best | Its way | Speed-up | Repeated | Share of the link |"
    yield "|---|--:|--:|---|--:|--:|--:|"
    for name in names:
        job = JOBS[name]()
        ways = {"ours": job.ours, **job.theirs}
        for way in ways.values():
            job.check(way)
        times, again = medians({"plain": job.plain_copy(), **ways})
        ours, best = times["ours"], min(job.theirs, key=times.__getitem__)
        repeated = min(again[way] for way in job.theirs) / again["ours"]
        yield (
            f"| {name} | {duration(ours)} | {duration(times[best])} | {best} "
            f"| {times[best] / ours:.2f} | {repeated:.2f} | {times['plain'] / ours:.2f} |"
        )


def decoder(layers: int = 8, width: int = 4096, batch: int = 16, context: int = 256) -> Way:
    """Return greedy decoding of one token by a transformer with a KV cache and random weights."""
    functional, heads = torch.nn.functional, width // 128

    def weights(*shape: int) -> Tensor:
        return torch.randn(shape, dtype=torch.bfloat16, device="cuda") / shape[-1] ** 0.5

    shapes = [(3 * width, width), (width, width), (6 * width, width), (width, 3 * width)]
    blocks = [[weights(*shape) for shape in shapes] for _ in range(layers)]
    caches = weights(layers, 2, batch, heads, context, 128)
    words, tokens = weights(32000, width), torch.arange(batch, device="cuda")

    def step() -> None:
        x = words[tokens]
        for (qkv, out, up, down), cache in zip(blocks, caches, strict=True):
            new = (functional.rms_norm(x, [width]) @ qkv.T).view(batch, 3, heads, 1, 128)
            cache[:, :, :, -1:] = new[:, 1:].transpose(0, 1)
            attended = functional.scaled_dot_product_attention(new[:, 0], cache[0], cache[1])
            x = x + attended.reshape(batch, width) @ out.T
            gate, value = (functional.rms_norm(x, [width]) @ up.T).chunk(2, dim=1)
            x = x + (functional.silu(gate) * value) @ down.T
        tokens.copy_((x @ words.T).argmax(1))

    return step


def stall_table(tokens: int = 12, rounds: int = 15) -> Iterator[str]:
    """Time a decoding loop, replayed as a graph as servers do, alone and beside each copy."""
    step, graph, side = decoder(), torch.cuda.CUDAGraph(), torch.cuda.Stream(priority=-1)
    seconds(step)
    with torch.cuda.graph(graph):
        step()

    def beside(way: Way) -> tuple[float, float]:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda.synchronize()
        start.record()
        for _ in range(tokens):
            graph.replay()
        end.record()
        began = time.perf_counter()
        with torch.cuda.stream(side):
            way()
        side.synchronize()
        took = time.perf_counter() - began
        end.synchronize()
        return start.elapsed_time(end) / 1e3, took

    soonest, gentle = rows(gentle=False), rows(gentle=True)
    gentle.check(gentle.ours)
    plain = gentle.plain_copy()
    ways = {"one plain copy": plain, "`copy_rows`": soonest.ours, "`gentle=True`": gentle.ours}
    plain_s = medians(ways)[0]["one plain copy"]
    alone: list[float] = []
    stalls: dict[str, list[float]] = {name: [] for name in ways}
    times: dict[str, list[float]] = {name: [] for name in ways}
    for _, (name, way) in itertools.product(range(rounds), ways.items()):
        alone.append(beside(lambda: None)[0])
        loop_s, copy_s = beside(way)
        stalls[name].append(loop_s - alone[-1])
        times[name].append(copy_s)

    yield f"Decoding takes {duration(median(alone))} alone, and a plain copy {duration(plain_s)}.\n"
    yield "| Beside decoding | Time | Stall | Stall over the plain copy's time |"
    yield "|---|--:|--:|--:|"
    for name in ways:
        stall, took = median(stalls[name]), median(times[name])
        yield f"| {name} | {duration(took)} | {stall * 1e3:.2f} ms | {stall / plain_s:.3f} |"


def main(words: list[str]) -> None:
    def wanted(name: str) -> bool:
        return not words or any(word in name for word in words)

    names = list(filter(wanted, JOBS))
    if not names and not wanted("decoding"):
        raise SystemExit("\n  ".join(["the jobs are:", *JOBS, "decoding"]))
    if not torch.cuda.is_available():
        raise SystemExit("PyTorch finds no GPU")
    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    for table in (job_table(names) if names else (), stall_table() if wanted("decoding") else ()):
        print()
        for line in table:
            print(line, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
