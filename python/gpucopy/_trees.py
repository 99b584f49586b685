"""Nested lists, tuples and mappings."""

import copy
import operator
from collections import UserDict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any


class Path(tuple[object, ...]):
    """The keys that lead to an item of a nested argument."""


def item_name(argument: str, key: object) -> str:
    return argument + "".join(f"[{step!r}]" for step in (key if isinstance(key, Path) else (key,)))


def is_array(item: object) -> bool:
    return hasattr(item, "__dlpack__")


def is_list(item: object) -> bool:
    """Return whether an argument can stand for a list, as any ordered iterable can."""
    if isinstance(item, (list, tuple)):
        return True
    if is_array(item) or isinstance(item, (Mapping, set, frozenset, str, bytes)):
        return False
    return isinstance(item, Iterable)


Level = tuple[Sequence[object], tuple[object, ...], tuple[object, ...]]


def matched(dst: Any, src: Any, path: tuple[object, ...] = ()) -> Level:
    """Return the keys of two mappings or two lists, and the items of each in that order."""
    if isinstance(dst, Mapping):
        for one, other, name in ((dst, src, "src"), (src, dst, "dst")):
            for key in one:
                if key not in other:
                    raise ValueError(f"{item_name(name, Path((*path, key)))} is missing")
        return list(dst), tuple(dst.values()), tuple(src[key] for key in dst)
    to, source = tuple(dst), tuple(src)
    if len(to) != len(source):
        dst_name, src_name = (item_name(name, Path(path)) for name in ("dst", "src"))
        raise ValueError(
            f"{dst_name} has length {len(to)}, but {src_name} has length {len(source)}"
        )
    return range(len(to)), to, source


def _pairs(level: Level, path: tuple[object, ...]) -> Iterator[tuple[Path, object, object]]:
    for key, to, source in zip(*level, strict=True):
        place = Path((*path, key))
        if is_array(to) or is_array(source):
            yield place, to, source
        elif any(isinstance(to, k) and isinstance(source, k) for k in (Mapping, (list, tuple))):
            yield from _pairs(matched(to, source, place), place)
        elif to != source and (to == to or source == source):  # two NaNs are alike
            raise ValueError(
                f"{item_name('dst', place)} is {to!r:.60}, but {item_name('src', place)} is "
                f"{source!r:.60}: only arrays are copied, so all else must be equal or left out"
            )


def flattened(level: Level) -> Level:
    """Return the paths of all pairs of arrays at or below a level, and the arrays of each side."""
    pairs = list(_pairs(level, ()))
    return [pair[0] for pair in pairs], tuple(p[1] for p in pairs), tuple(p[2] for p in pairs)


Rebuild = Callable[[dict[int, Any]], Any]


def _sequence_like(tree: Any, values: list[Any]) -> Any:
    if isinstance(tree, tuple):
        return type(tree)(*values) if hasattr(tree, "_fields") else type(tree)(values)
    result = copy.copy(tree)
    result[:] = values
    return result


def _mapping_like(tree: Any, items: dict[object, Any]) -> Any:
    if type(tree) is dict:
        return items
    if isinstance(tree, (dict, UserDict)):
        result: Any = copy.copy(tree)  # with its attributes, such as a state_dict's _metadata
        if getattr(tree, "__dict__", None) is tree:  # its keys are its attributes
            result.__dict__ = result
        for key, item in items.items():
            result[key] = item
        return result
    result = type(tree)(items)
    if any(result.get(key) is not item for key, item in items.items()):
        raise TypeError(f"a {type(tree).__name__} cannot be built from its items: pass a dict")
    return result


def take_apart(tree: Any, leaf_classes: tuple[type, ...], leaves: dict[int, Any]) -> Rebuild:
    """Add the leaves of those classes below a list, tuple or mapping to `leaves`, by their ids.

    Return what builds the tree again, from other leaves for those ids. The tree is read only once,
    since a mapping may load its values anew each time.
    """
    keys = None if isinstance(tree, (list, tuple)) else list(tree)
    items = list(tree if keys is None else tree.values())
    below: dict[int, Rebuild] = {}
    for item in items:
        if isinstance(item, leaf_classes):
            leaves[id(item)] = item
        elif isinstance(item, (list, tuple, dict, Mapping)):
            below[id(item)] = take_apart(item, leaf_classes, leaves)

    def rebuild(new: dict[int, Any]) -> Any:
        values = [below[id(x)](new) if id(x) in below else new.get(id(x), x) for x in items]
        if all(map(operator.is_, values, items)):
            return tree
        if keys is None:
            return _sequence_like(tree, values)
        return _mapping_like(tree, dict(zip(keys, values, strict=True)))

    return rebuild
