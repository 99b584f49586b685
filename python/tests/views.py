"""Seeded random views that a box can describe, as recipes that suit any framework."""

from typing import NamedTuple


class View(NamedTuple):
    whole: tuple  # the shape of a contiguous array
    slices: tuple  # to take of it
    order: tuple  # to put its axes in after that

    def of(self, array):
        part = array[(*self.slices, ...)]
        return part.permute(self.order) if hasattr(part, "permute") else part.transpose(self.order)


def _view(rng, shape, layout, cut, stepped):
    whole, slices = [], []
    for place, axis in enumerate(layout):
        step = int(rng.integers(1, 4)) if place in stepped else 1
        before, after = (int(n) for n in rng.integers(3, size=2)) if place in cut else (0, 0)
        whole.append(before + shape[axis] * step + after)
        slices.append(slice(before, before + shape[axis] * step, step))
    return View(tuple(whole), tuple(slices), tuple(layout.index(a) for a in range(len(shape))))


def random_pair(rng):
    """Return views of one shape for a destination and its source."""
    axes = int(rng.integers(6))
    lengths = (0, 1, 1, 2, 3, 5, 8, 17, 33) if axes < 4 else (1, 2, 3, 4)
    shape = [int(n) for n in rng.choice(lengths, size=axes)]
    layouts = [rng.permutation(axes).tolist()] * 2
    if axes <= 2:  # anything goes
        layouts[1] = rng.permutation(axes).tolist()
        cut = stepped = range(axes)
    else:  # gaps after two of the axes
        cut = (0, *rng.permutation(axes)[:2].tolist())
        stepped = (0,) if 1 in cut else ()
    return [
        _view(rng, shape, layout, *((cut, stepped) if rng.random() < 0.7 else ((), ())))
        for layout in layouts
    ]
