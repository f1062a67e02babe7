"""Eclat: depth-first search that counts a set by intersecting the bit vectors of two of its subsets."""

from gsar.mining.compiled import intersect, signed, step
from gsar.mining.space import LARGEST, Space, allowed, fits
from gsar.mining.trie import add_child
from gsar.mining.workspace import SHORT_OF_NODES, SHORT_OF_WORDS, STOPPED, Workspace


@step
def eclat(space: Space, work: Workspace, used: int, node: int, room: int, size: int) -> int:
    """Find every set below the children of `node`, whose vectors of `size` words are in `work.words`."""
    nodes, words, levels, depth = work.nodes, work.words, work.levels[LARGEST + 2 :], 0
    shifts, level = words[:size], levels[0]
    level.node, level.next, level.room, level.start = node, 1, room, 2 * size
    while depth >= 0:
        level = levels[depth]
        child, children, start = level.next, nodes[level.node].children, level.start
        if child >= children:
            depth -= 1
            continue
        level.next += 1
        first = level.node + nodes[level.node].down
        last = signed(nodes[first + child].item)
        room = level.room - space.cost[last]
        if not fits(room, space.least[last]):
            continue
        free = top = start + children * size
        if work.halt[0]:
            return STOPPED
        if used + child > len(nodes):
            return SHORT_OF_NODES
        own = words[start + child * size :]
        for sibling in range(child):
            item = signed(nodes[first + sibling].item)
            if allowed(space, room, last, item):
                if top + size > len(words):
                    return SHORT_OF_WORDS
                count = intersect(own, words[start + sibling * size :], shifts, words[top:])
                if count >= space.min_count:
                    add_child(nodes, used, first + child, item, count)
                    used += 1
                    top += size
        if top > free + size:
            depth += 1
            level = levels[depth]
            level.node, level.next, level.room, level.start = first + child, 1, room, free
    return used
