"""Copy many arrays between the host and a GPU in one call, at PCIe speed.

    batch = gpucopy.to(batch, "cuda")
    gpucopy.copy(gpu_tensors, cpu_tensors)
    gpucopy.copy_rows(cache, slots, pool, blocks)  # cache[slots] = pool[blocks]

It takes PyTorch, CuPy and NumPy arrays, and any others that support DLPack. A call either copies
the same bytes as `Tensor.copy_` would, or raises. As with `copy_`, a copy to or from the host is
complete when the call returns, unless you pass `non_blocking=True`. A device-to-device copy is
asynchronous, and ordered on the current CUDA stream.
"""

import atexit
import os
import sys
import traceback
from collections.abc import Iterable, Mapping
from functools import cache, partial
from typing import Any, Protocol, SupportsIndex, TypeAlias, TypeVar, cast

from gpucopy import _native, _torch, _trees
from gpucopy._arrays import NotAnArrayError
from gpucopy._trees import is_array, is_list

__all__ = ["Array", "Arrays", "Index", "Stream", "copy", "copy_rows", "synchronize", "to"]

_Tree = TypeVar("_Tree")


class Array(Protocol):
    """An array that supports DLPack."""

    def __dlpack__(self) -> object: ...


class _SupportsCudaStream(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...


Arrays: TypeAlias = Array | Iterable[Any] | Mapping[Any, Any]
Index: TypeAlias = Array | Iterable[SupportsIndex] | None
Stream: TypeAlias = _SupportsCudaStream | int | None


def copy(
    dst: Arrays,
    src: Arrays,
    *,
    stream: Stream = None,
    gentle: bool = False,
    non_blocking: bool = False,
) -> None:
    """Copy each array of `src` into its place in `dst`, bit for bit.

    Args:
        dst: One array, or lists, tuples and mappings of arrays, nested to any depth: a model's or
            an optimizer's `state_dict`, for example.
        src: The same structure, with the same shapes and types: nothing is converted or broadcast.
            Each array may be pageable, pinned or on the GPU, and may be a strided view. Leaves
            that are not arrays must equal those of `dst`.
        stream: A PyTorch or CuPy stream, or a `cudaStream_t` as an integer. The default is the
            framework's current stream. Any other stream first waits for the current one, unless
            `non_blocking` is set.
        gentle: Stall kernels on other streams as little as possible, even if the copy is slower.
        non_blocking: Return once the copies are queued. Synchronize the stream before the host
            reads a pinned destination or changes a pinned source. Pinned arrays are kept alive
            until about 5 ms after their copy, so for many small ones the default is faster.

    Raises:
        TypeError: An item is not an array, or the types of a pair differ.
        ValueError: Lengths, keys or shapes differ, a destination is read-only or overlaps another
            array, a gradient would be lost, or a view's strides are not supported. Like TypeError,
            it names the item and is raised before anything is copied.
        IndexError: An earlier `copy_rows` found a bad index in an index array on the GPU.
        RuntimeError: There is no driver or GPU, CUDA failed, or the copy cannot be captured.
    """
    handle = None if stream is None else _handle(stream)
    if hasattr(dst, "__dlpack__") and hasattr(src, "__dlpack__"):
        _native.copy(None, (dst,), (src,), handle, gentle, non_blocking)
        return
    both_mappings = isinstance(dst, Mapping) and isinstance(src, Mapping)
    if not (both_mappings or (is_list(dst) and is_list(src))):
        raise TypeError(
            "dst and src must be two arrays, two lists or two mappings, "
            f"not {type(dst).__name__} and {type(src).__name__}"
        )
    level = _trees.matched(dst, src)
    try:  # as if it were flat, since looking at each item here would slow a long list
        _native.copy(*level, handle, gentle, non_blocking)
        return
    except NotAnArrayError:
        pass
    _native.copy(*_trees.flattened(level), handle, gentle, non_blocking)


def to(tree: _Tree, device: Any, *, gentle: bool = False, non_blocking: bool = False) -> _Tree:
    """Move every PyTorch tensor in `tree`, like `.to(device)`, and return the same structure.

    Args:
        tree: A tensor, or lists, tuples and mappings nested to any depth. Other leaves, NumPy's and
            CuPy's arrays too, are passed through. A tensor that occurs twice is moved once.
        device: A `torch.device`, or its name, such as "cuda" or "cpu".
        gentle: As for `copy`.
        non_blocking: As for `copy`. Tensors that are moved to the host are then pinned.

    Raises:
        IndexError, RuntimeError: As for `copy`.
    """
    if torch := sys.modules.get("torch"):
        tensors: dict[int, Any] = {}
        # A packed sequence is a tuple, but keeps one of its tensors on the host.
        leaf_classes = (torch.Tensor, torch.nn.utils.rnn.PackedSequence)
        rebuild = _trees.take_apart([tree], leaf_classes, tensors)
        copier = partial(copy, gentle=gentle, non_blocking=non_blocking)
        (tree,) = rebuild(_torch.moved(tensors, device, non_blocking, copier))
    _native.copy(None, (), (), None, False, False)  # reports a bad index, even if nothing moved
    return tree


def copy_rows(
    dst: Array,
    dst_index: Index,
    src: Array,
    src_index: Index,
    *,
    stream: Stream = None,
    gentle: bool = False,
    non_blocking: bool = False,
) -> None:
    """Do `dst[dst_index] = src[src_index]`, with no temporary array unless the two overlap.

    Args:
        dst: An array whose first axis counts its rows. There may be gaps between rows, but not
            within one.
        dst_index: Row numbers from 0 up, none of them twice: a list, an array on the host, or an
            int32 or int64 array on the GPU, which is read in stream order. None is every row.
        src: An array with rows of the same shape and type.
        src_index: As many row numbers as in `dst_index`. They may repeat.
        stream: As for `copy`.
        gentle: As for `copy`.
        non_blocking: As for `copy`.

    Raises:
        IndexError: An index is negative or too large, or `dst_index` repeats a row. Indices on
            the host are checked before anything is copied. Indices on the GPU are checked as the
            copy runs, so after an asynchronous call the error is raised by the first call made
            after the copy has finished, or at exit.
        TypeError, ValueError, RuntimeError: As for `copy`.
    """
    to_index, from_index = _index("dst_index", dst_index), _index("src_index", src_index)
    handle = None if stream is None else _handle(stream)
    _watch_exit(os.getpid())
    _native.copy_rows(dst, to_index, src, from_index, handle, gentle, non_blocking)


def synchronize() -> None:
    """Wait for every copy made so far, on any stream, and release the arrays it kept alive.

    It does not wait for the replays of a graph.

    Raises:
        IndexError: A `copy_rows` found a bad index in an index array on the GPU.
        RuntimeError: CUDA failed.
    """
    _native.synchronize()


@cache
def _watch_exit(_process: int) -> None:
    """Have a `multiprocessing` worker report a bad index too: a forked one skips `atexit`."""
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing and multiprocessing.parent_process():
        # Its finalizers run from the highest priority down, and its queues' must come first.
        sys.modules["multiprocessing.util"].Finalize(None, _end_worker, exitpriority=-sys.maxsize)


def _end_worker() -> None:
    try:
        synchronize()
    except IndexError:  # what a finalizer raises does not change the exit code
        traceback.print_exc()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(1)


def _index(name: str, index: Index) -> object:
    if index is None or is_array(index):
        return index
    if is_list(index):
        return tuple(cast(Iterable[SupportsIndex], index))
    raise TypeError(f"{name} must be an array, a list or None, not {type(index).__name__}")


def _handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    # PyTorch's and CuPy's names for it, from before that protocol.
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if isinstance(handle, bool) or not isinstance(handle, int):
        raise TypeError(f"stream must be a CUDA stream or its handle, not {type(stream).__name__}")
    if not 0 <= handle < 2**64:
        raise ValueError(f"stream is {handle}, which is not a stream handle")
    return handle


atexit.register(_native.shut_down)
