"""What a copy means to PyTorch: autograd, its allocator, and `Tensor.to`.

Everything here is called with tensors in hand, so PyTorch has been imported.
"""

import sys
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from types import MethodType
from typing import Any

Copy = Callable[[list[Any], list[Any]], None]

# PyTorch's own, by device and handle. It never destroys them, and is slow to name the current one.
_streams: dict[tuple[int, int], Any] = {}

# The cudaMallocAsync backend warns of a needless call, and only it can know that a call is.
warnings.filterwarnings("ignore", "Called record_stream on tensor whose", module=__name__)


def lazy_fault(tensor: Any) -> str | None:
    if tensor.is_conj() or tensor.is_neg():
        return "is a conjugate or negative view: call resolve_conj() or resolve_neg() on it"
    return None


def forward_ad() -> Any:
    return sys.modules["torch"].autograd.forward_ad


def is_grad_enabled() -> bool:
    return bool(sys.modules["torch"].is_grad_enabled())


def gradient_fault(tensor: Any, written: bool) -> str | None:
    """Return why autograd would go wrong if it did not see the copy.

    A leaf may be written, as under `no_grad`: its gradient does not depend on where it came from.
    """
    if forward_ad().unpack_dual(tensor).tangent is not None:
        return "has a tangent, which the copy would not carry: use copy_"
    if not (tensor.requires_grad and is_grad_enabled()):
        return None
    remedy = "use copy_, or detach it, or call under torch.no_grad()"
    if not written:
        return f"requires grad, and no gradient would flow back through the copy: {remedy}"
    whole = tensor if tensor._base is None else tensor._base
    if whole.is_leaf:
        return None
    return f"was computed with autograd, which would still follow its old values: {remedy}"


def mark_written(arrays: Sequence[Any], all_tensors: bool) -> None:
    """Raise the tensors' versions, so that a backward pass notices if it had saved one."""
    torch = sys.modules["torch"]
    tensors = arrays if all_tensors else [x for x in arrays if isinstance(x, torch.Tensor)]
    try:
        torch.autograd.graph.increment_version(tensors)
    except (TypeError, RuntimeError):  # it takes one at a time before PyTorch 2.5
        for tensor in tensors:
            if not tensor.is_inference():
                torch.autograd.graph.increment_version(tensor)


def _resize_after_copies(storage: Any, size: int) -> Any:
    sys.modules["gpucopy"].synchronize()
    return type(storage).resize_(storage, size)


class KeptStorages:
    """Keeps the tensors' memory alive after `tensor.data = other` or `set_`.

    A storage's `resize_` would hand that memory to the next tensor, since only PyTorch's own copies
    can tell its pinned allocator of their stream. So meanwhile that method first waits for ours.
    """

    # Copies on different streams end in any order, and any thread may release them. So each
    # storage counts its copies, and the last one to end restores the method.
    lock = threading.RLock()
    storages: Sequence[Any] = ()

    def __init__(self, tensors: list[Any]) -> None:
        self.storages = [tensor.untyped_storage() for tensor in tensors]
        with self.lock:
            for storage in self.storages:
                members = vars(storage)
                members["_gpucopy_copies"] = members.get("_gpucopy_copies", 0) + 1
                members["resize_"] = MethodType(_resize_after_copies, storage)

    def __del__(self) -> None:
        with self.lock:
            for storage in self.storages:
                members = vars(storage)
                members["_gpucopy_copies"] -= 1
                if not members["_gpucopy_copies"]:
                    del members["_gpucopy_copies"], members["resize_"]


def record_stream(tensors: list[Any], device: int, handle: int) -> None:
    """Keep the allocator from reusing a tensor from another stream before the current one is done.

    It costs no memory for a tensor that was allocated on the current stream.
    """
    stream = _streams.get((device, handle))
    if stream is None:
        stream = sys.modules["torch"].cuda.current_stream(device)
        if stream.stream_id == handle:
            return  # an external stream, which may be gone by the time that a tensor is freed
        _streams[device, handle] = stream
    for tensor in tensors:
        try:  # noqa: SIM105, since suppress() would take longer than the call
            tensor.record_stream(stream)
        except RuntimeError:  # the cudaMallocAsync backend's answer for memory that is not its own
            pass


def _fill(dst: list[Any], src: list[Any], copy: Copy, move: Callable[[Any], Any]) -> list[Any]:
    """Return `dst` once it is filled, but with what `move` gives for a tensor that `copy` refuses.

    Those are rare, and halving the list finds them sooner than questions to every tensor would.
    """
    try:
        copy(dst, src)
    except (TypeError, ValueError):
        if len(src) == 1:
            return [move(src[0])]
        half = len(src) // 2
        return _fill(dst[:half], src[:half], copy, move) + _fill(dst[half:], src[half:], copy, move)
    return dst


def moved(tensors: dict[int, Any], device: Any, non_blocking: bool, copy: Copy) -> dict[int, Any]:
    """Return what `Tensor.to` gives for each tensor, with one call of `copy` for each GPU."""
    torch = sys.modules["torch"]
    device = torch.device(device)
    uploads, downloads = device.type == "cuda", device.type == "cpu"
    plain_classes, tracks_gradients = (torch.Tensor, torch.nn.Parameter), torch.is_grad_enabled()

    def move(tensor: Any) -> Any:
        return tensor.to(device, non_blocking=non_blocking)

    results = {}
    by_gpu: defaultdict[int, dict[int, Any]] = defaultdict(dict)
    for key, tensor in tensors.items():
        if (
            type(tensor) in plain_classes
            and (tensor.is_cpu if uploads else downloads and tensor.is_cuda)
            and not (tracks_gradients and tensor.requires_grad)
        ):
            by_gpu[0 if uploads else tensor.get_device()][key] = tensor
        else:
            results[key] = move(tensor)

    empty_like, pinned = torch.empty_like, downloads and non_blocking
    for group in by_gpu.values():
        src = list(group.values())
        try:
            dst = [empty_like(tensor, device=device, pin_memory=pinned) for tensor in src]
        except RuntimeError:  # not every layout can be allocated so
            results.update(zip(group, map(move, src), strict=True))
        else:
            results.update(zip(group, _fill(dst, src, copy, move), strict=True))
    return results
