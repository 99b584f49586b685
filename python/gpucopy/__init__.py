"""Copy many arrays between the host and a GPU in one call, at the speed of the link.

    gpucopy.copy(gpu_tensors, cpu_tensors)
    gpucopy.copy_rows(cache, slots, pool, blocks)  # cache[slots] = pool[blocks]

It takes PyTorch, CuPy and NumPy arrays, and any others that support DLPack. Copies are ordered on a
CUDA stream, like `Tensor.copy_(non_blocking=True)`: wait for the stream before the host reads a
pinned destination or changes a pinned source. Arrays may be dropped at any time.
"""

import atexit
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, SupportsIndex, TypeAlias

from gpucopy import _native

__all__ = ["Array", "Arrays", "Index", "Stream", "copy", "copy_rows", "synchronize"]


class Array(Protocol):
    """An array that supports DLPack."""

    def __dlpack__(self) -> object: ...


class _SupportsCudaStream(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...


Arrays: TypeAlias = Array | Iterable[Array] | Mapping[Any, Array]
Index: TypeAlias = Array | Iterable[SupportsIndex] | None
Stream: TypeAlias = _SupportsCudaStream | int | None


def copy(dst: Arrays, src: Arrays, *, stream: Stream = None, gentle: bool = False) -> None:
    """Copy each array of `src` into its place in `dst`, bit for bit.

    Args:
        dst: One array, a list of arrays, or a mapping to arrays such as a `state_dict`.
        src: The same, with the same shapes and types: nothing is converted or broadcast. Each
            array may be pageable, pinned or on the GPU, and may be a strided view. The copies have
            no order, so no destination may overlap a source or another destination.
        stream: A PyTorch or CuPy stream, or a `cudaStream_t` as an integer. The default is the
            current stream of the framework whose arrays are on the GPU.
        gentle: Leave the GPU to the kernels of other streams, even if the copy takes longer.

    Raises:
        TypeError: An item is not an array, or the types of a pair differ.
        ValueError: Lengths, keys or shapes differ, a destination is read-only, or a view cannot be
            expressed. Like TypeError, it names the item and comes before any byte moves.
        RuntimeError: There is no driver or GPU, CUDA failed, or the copy cannot be captured.
    """
    handle = None if stream is None else _handle(stream)
    if _is_array(dst) and _is_array(src):
        _native.copy((dst,), (src,), None, handle, gentle)
    elif _is_list(dst) and _is_list(src):
        items = _items(dst)
        _native.copy(items, _items(src), range(len(items)), handle, gentle)
    elif isinstance(dst, Mapping) and isinstance(src, Mapping):
        keys = _shared_keys(dst, src)
        _native.copy(tuple(dst.values()), tuple(src[key] for key in keys), keys, handle, gentle)
    else:
        raise TypeError(
            "dst and src must be two arrays, two lists or two mappings, "
            f"not {type(dst).__name__} and {type(src).__name__}"
        )


def copy_rows(
    dst: Array,
    dst_index: Index,
    src: Array,
    src_index: Index,
    *,
    stream: Stream = None,
    gentle: bool = False,
) -> None:
    """Do `dst[dst_index] = src[src_index]`, with no array in between.

    Args:
        dst: An array whose first axis counts its rows. There may be gaps between rows, but not
            within one.
        dst_index: Row numbers from 0 up, none of them twice: a list, an array on the host, or an
            int32 or int64 array on the GPU, which is read in stream order. None is every row.
        src: An array with rows of the same shape and type.
        src_index: As many row numbers. They may repeat.
        stream: As for `copy`.
        gentle: As for `copy`.

    Raises:
        IndexError: An index is negative or too large. One on the host is named before any byte
            moves. For one on the GPU the row is left out, and the first `copy_rows` or
            `synchronize` after the copy's end raises.
        TypeError, ValueError, RuntimeError: As for `copy`.
    """
    to_index, from_index = _index("dst_index", dst_index), _index("src_index", src_index)
    handle = None if stream is None else _handle(stream)
    _native.copy_rows(dst, to_index, src, from_index, handle, gentle)


def synchronize() -> None:
    """Wait for every copy made so far, on any stream, and let go of its arrays.

    It does not wait for the replays of a graph.

    Raises:
        IndexError: A `copy_rows` met an index on the GPU that was out of range.
        RuntimeError: CUDA failed.
    """
    _native.synchronize()


def _is_array(argument: object) -> bool:
    return hasattr(argument, "__dlpack__")


def _is_list(argument: object) -> bool:
    if isinstance(argument, (list, tuple)):
        return True
    if _is_array(argument) or isinstance(argument, (Mapping, set, frozenset, str, bytes)):
        return False
    return isinstance(argument, Iterable)


def _items(argument: Any) -> tuple[object, ...]:
    """Return a copy of the list, so that the caller may change theirs."""
    return tuple(argument)


def _shared_keys(dst: Mapping[Any, Array], src: Mapping[Any, Array]) -> list[object]:
    for one, other, name in ((dst, src, "src"), (src, dst, "dst")):
        for key in one:
            if key not in other:
                raise ValueError(f"{name}[{key!r}] is missing")
    return list(dst)


def _index(name: str, index: Index) -> object:
    if index is None or _is_array(index):
        return index
    if _is_list(index):
        return _items(index)
    raise TypeError(f"{name} must be an array, a list or None, not {type(index).__name__}")


def _handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    # PyTorch's and CuPy's names for it, from before that protocol.
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if isinstance(handle, bool) or not isinstance(handle, int):
        raise TypeError(f"stream must be a CUDA stream or its handle, not {type(stream).__name__}")
    if not 0 <= handle < 2**64:
        raise ValueError(f"stream is {handle}, which is no handle")
    return handle


atexit.register(_native.shut_down)
