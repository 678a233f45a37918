"""Names for the kinds of array that search computes with, and the few moves that it makes on them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

_SAMPLE = 10_000
# Any smaller, and two threads spend their time handing each other the interpreter's lock.
_BLOCK = 1 << 17


def blocks(size: int) -> list[slice]:
    """Slices of a long array that are short enough for several steps on each to stay in the processor's cache."""
    return [slice(start, start + _BLOCK) for start in range(0, size, _BLOCK)]


def gathered(values: NDArray[Any], places: Ints) -> NDArray[Any]:
    """`values[places]`. For millions of 32-bit places this is quicker, since numpy first copies them to 64 bits."""
    result = np.empty(len(places), values.dtype)
    for part in blocks(len(places)):
        values.take(places[part], out=result[part], mode="clip")
    return result


def totals(places: Ints, size: int, amounts: Ints | int = 1) -> Ints:
    """The sum of the amounts at each place. Unlike `np.bincount` it makes no 64-bit copies, which cost more."""
    sums = np.zeros(size, np.int32)
    np.add.at(sums, places, np.asarray(amounts, np.int32))
    return sums


def unit(vectors: NDArray[Any]) -> Floats:
    """Each vector at length one; a zero vector stays as it is."""
    floats = vectors.astype(np.float32)
    lengths = np.sqrt(np.einsum("...i,...i->...", floats, floats))
    floats /= np.maximum(lengths, 1e-12)[..., None]
    return floats


def find(haystack: Ints, needles: Ints) -> tuple[Ints, Mask]:
    """For each needle, its place in the sorted `haystack` and whether it is there at all."""
    if not len(haystack):
        return np.zeros(len(needles), np.intp), np.zeros(len(needles), bool)
    places = np.minimum(np.searchsorted(haystack, needles), len(haystack) - 1)
    return places, haystack[places] == needles


def runs(ordered: Ints) -> Ints:
    """Where each run of equal values starts."""
    starts = np.ones(len(ordered), bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(starts)


def distinct(values: Ints) -> Ints:
    """Sorted, each once. Several times faster than `np.unique`, which hashes."""
    ordered = np.sort(values)
    return ordered[runs(ordered)]


def firsts(values: Ints) -> Ints:
    """The place where each value first occurs, in order."""
    return np.sort(np.unique(values, return_index=True)[1])


def about_highest(values: NDArray[Any], allowed: Mask, count: int, above: float) -> Ints:
    """The allowed places whose value is `above`: all of the `count` highest, and few others.

    A sample shows how high a value must be, which spares gathering and sorting them all.
    """
    step = len(values) // _SAMPLE + 1
    sample = np.sort(values[::step][allowed[::step]])[::-1][2 * count // step + 10 :]
    if len(sample) and sample[0] > above and len(places := np.flatnonzero((values >= sample[0]) & allowed)) >= count:
        return places
    return np.flatnonzero((values > above) & allowed)


def keep_freed_memory() -> None:
    """glibc holds on to twice the largest block yet freed. Else each search pays for thousands of fresh pages."""
    np.empty(30 << 20, np.uint8)
