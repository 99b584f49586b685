"""What the tests on a GPU share. Importing it skips them if there is none."""

import numpy as np
import pytest

torch = pytest.importorskip("torch")
if not torch.cuda.is_available():
    pytest.skip("no GPU", allow_module_level=True)

KINDS = ("pageable", "pinned", "device")


def noise(rng, shape, dtype=torch.uint8):
    raw = rng.integers(256, size=max(int(np.prod(shape)), 1) * dtype.itemsize, dtype=np.uint8)
    return torch.from_numpy(raw).view(dtype)[: int(np.prod(shape))].reshape(shape)


def put(kind, values):
    return {"pageable": values.clone, "pinned": values.pin_memory, "device": values.cuda}[kind]()


def same(a, b):
    a, b = (torch.cat([x.cpu().flatten(), x.new_zeros(1, device="cpu")]) for x in (a, b))
    return torch.equal(a.view(torch.uint8), b.view(torch.uint8))


def keep_busy(milliseconds):
    torch.cuda._sleep(int(milliseconds * 2_000_000))
