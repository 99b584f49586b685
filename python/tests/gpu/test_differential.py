"""Random sequences of calls, kernels, host reads and writes, and frees, on busy streams.

Each runs with gpucopy's defaults and with PyTorch's own copies, and every read must agree.
SEQUENCES sets how many.
"""

import os
import random

import pytest

import gpucopy
from tensors import KINDS, keep_busy, torch

ROWS, SLOTS, STEPS = 32, 6, 8
WIDTHS = (*[16] * 12, *[300] * 6, 2048, 8192)


class Ours:
    copy, copy_rows, to = map(staticmethod, (gpucopy.copy, gpucopy.copy_rows, gpucopy.to))


class Theirs:
    @staticmethod
    def copy(dst, src):
        for to, source in zip(dst, src, strict=True):
            to.copy_(source)

    @staticmethod
    def copy_rows(dst, dst_index, src, src_index):
        dst[dst_index.to(dst.device)] = src[src_index.to(src.device)].to(dst.device)

    @staticmethod
    def to(tensors, device):
        return [tensor.to(device) for tensor in tensors]


class Sequence:
    def __init__(self, way, seed, values, streams):
        self.way, self.rng, self.values, self.streams = way, random.Random(seed), values, streams
        self.width, self.reads = self.rng.choice(WIDTHS), []

    def new(self, kind):
        """Return a tensor, perhaps in memory that has just been freed, with known values."""
        shape, first = (ROWS, self.width), self.rng.randrange(1000)
        device = "cuda" if kind == "device" else "cpu"
        tensor = torch.empty(shape, dtype=torch.int32, device=device, pin_memory=kind == "pinned")
        return tensor.copy_(self.values[device][first : first + tensor.numel()].view(shape))

    def copy_list(self):
        """Each destination has rows of its own, and no tensor is both read and written."""
        rng, dst, src = self.rng, [], []
        slots = rng.sample(self.slots, SLOTS)
        count = rng.choice((1, 1, 2, 5, 16))
        for part in range(count):
            height, other = rng.randint(1, ROWS // count), rng.randrange(2)
            columns = rng.choice((slice(None), slice(None), slice(1, None), slice(0, None, 2)))
            first = part * (ROWS // count)
            dst.append(slots[rng.randrange(3)][first : first + height, columns])
            src.append(
                slots[rng.randrange(3, SLOTS)].narrow(0, -height * other, height)[:, columns]
            )
        self.way.copy(dst, src)

    def copy_rows(self):
        """The two pools may be one."""
        rng, count = self.rng, self.rng.randint(1, ROWS)
        indices = (rng.sample(range(ROWS), count), rng.choices(range(ROWS), k=count))
        slots, blocks = (torch.tensor(x) for x in indices)
        slots, blocks = (x.cuda() if rng.random() < 0.3 else x for x in (slots, blocks))
        keep_busy(rng.random() / 5)
        self.way.copy_rows(rng.choice(self.slots), slots, rng.choice(self.slots), blocks)

    def move(self):
        moved = self.way.to(self.rng.sample(self.slots, 2), self.rng.choice(("cpu", "cuda")))
        self.reads += [tensor.clone() for tensor in moved]

    def write(self):
        self.rng.choice(self.slots).add_(self.rng.randrange(1, 100))

    def read(self):
        self.reads.append(self.rng.choice(self.slots).clone())

    def free(self):
        slot = self.rng.randrange(SLOTS)
        if self.rng.random() < 0.5:
            self.slots[slot].untyped_storage().resize_(0)
        self.slots[slot] = None
        self.slots[slot] = self.new(KINDS[slot % 3])

    def run(self):
        steps = (*[self.copy_list] * 4, *[self.copy_rows] * 2, self.move)
        others = (self.write, self.read, self.free)
        with torch.cuda.stream(self.rng.choice(self.streams)):
            self.slots = [self.new(KINDS[slot % 3]) for slot in range(SLOTS)]
            for step in range(STEPS):
                if step % 2 == 0:
                    keep_busy(self.rng.random() / 3)
                self.rng.choice(others if step % 2 else steps)()
            self.reads += self.slots
            on_gpu = torch.stack([x for x in self.reads if x.is_cuda]).cpu()
            return torch.cat([on_gpu, torch.stack([x for x in self.reads if not x.is_cuda])])


@pytest.fixture
def one_thread():
    """Spare the time that PyTorch's own threads take to wake for each small operation."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


BLOCKING = []  # PyTorch may use a stream that it has seen until the process ends


@pytest.mark.usefixtures("one_thread")
def test_sequences_match_pytorchs():
    BLOCKING.append(pytest.importorskip("cupy").cuda.Stream())
    streams = [torch.cuda.default_stream(), torch.cuda.Stream(), torch.cuda.Stream(priority=-1)]
    streams.append(torch.cuda.ExternalStream(BLOCKING[0].ptr))
    values = {"cpu": torch.arange(ROWS * max(WIDTHS) + 1000, dtype=torch.int32)}
    values["cuda"] = values["cpu"].cuda()
    different = [
        seed
        for seed in range(int(os.environ.get("SEQUENCES", 10_000)))
        if not torch.equal(*(Sequence(way, seed, values, streams).run() for way in (Ours, Theirs)))
    ]
    assert different == []
