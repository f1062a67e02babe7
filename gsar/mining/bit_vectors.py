"""Weighted rows as bit vectors, one for each item.

A row gets one bit for each power of two in its weight. Bits of one power fill whole words, a plane,
so a count is the sum over words of a popcount and a shift.
"""

from gsar.base.arrays import Array
from gsar.base.runtime import unsigned
from gsar.mining.compiled import lowest_bit, signed, step


@step
def lay_out(rows: Array, planes: Array) -> int:
    """Put the first bit of each plane in `planes`, and return the number of words in a vector."""
    for plane in range(64):
        planes[plane] = 0
    for row in range(len(rows)):
        weight = rows[row].weight
        while weight:
            planes[lowest_bit(weight)] += 1
            weight &= weight - 1
    size = 0
    for plane in range(64):
        planes[plane], size = 64 * size, size + (planes[plane] + 63 >> 6)
    return size


@step
def fill(source: Array, rows: Array, slots: Array, planes: Array, size: int, words: Array) -> None:
    """Write vectors of `size` words: first each word's shift, then a spare, then one for each slot."""
    for word in range(len(words)):
        words[word] = 0
    for row in range(len(rows)):
        weight = rows[row].weight
        while weight:
            plane = lowest_bit(weight)
            word, bit = planes[plane] >> 6, 1 << (planes[plane] & 63)
            planes[plane] += 1
            words[word] = plane
            for place in range(signed(rows[row].start), signed(rows[row].stop)):
                words[unsigned((slots[source[place]] + 2) * size + word)] |= bit  # slot -1 is the spare
            weight &= weight - 1
