"""FP-growth: depth-first search that merges each conditional database into a prefix tree of its own.

The search can hand any conditional database over to Eclat. It does so always for "eclat", never for
"fpgrowth", and for "auto" wherever bit vectors are the cheaper way to finish.
"""

import numpy as np

from gsar.base.arrays import Array
from gsar.mining.bit_vectors import fill, lay_out
from gsar.mining.compiled import lean, signed
from gsar.mining.eclat import eclat
from gsar.mining.prefix_tree import SLOTS, SPARE, PrefixTree, file_by_item, plant
from gsar.mining.space import ANY, Space, fits
from gsar.mining.trie import add_child
from gsar.mining.workspace import SHORT_OF_NODES, SHORT_OF_TREE, SHORT_OF_WORDS, STOPPED, Workspace, extend

# Eclat takes over where a vector has at most so many words, and where intersecting every pair of
# vectors takes at most so many words for each item in the rows.
HANDOVER = {"eclat": (np.inf, np.inf), "fpgrowth": (0.0, 0.0), "auto": (256.0, 20.0)}


@lean
def depth_first(
    space: Space,
    work: Workspace,
    tree: PrefixTree,
    ranks: Array,
    handover: tuple[float, float],
    roots: Array,
    ends: Array,
) -> int:
    """Find the family of each rank in `roots`, and put the node where it ends in `ends`."""
    nodes, levels, slots, used = work.nodes, work.levels, work.slots, signed(0)
    for number in range(len(roots)):
        if used == len(nodes):
            return SHORT_OF_NODES
        root, node, depth = roots[number], used, 0
        add_child(nodes, node, node, root, space.counts[root])
        used += 1
        room = space.room - space.cost[root]
        paths, base, names = tree.paths, tree.branches[tree.heads[root] : tree.heads[root + 1]], ranks
        level = levels[0]  # stands for the whole tree, and takes nothing from the stacks
        level.node, level.start, level.paths, level.branches = node, 0, 0, 0
        while True:
            if work.halt[0]:
                return STOPPED
            if fits(room, space.least[nodes[node].item]):
                used = extend(space, work, used, node, room, paths, base, names)
                if used < 0:
                    return used
            children = signed(nodes[node].children)
            if children > 1 and fits(room, 2 * ANY):
                size, length = lay_out(base, work.planes), 0
                for row in range(len(base)):
                    length += signed(base[row].stop) - base[row].start
                for child in range(children):
                    slots[work.kept[child]] = child
                below = levels[depth]
                start, end, top = below.start, below.paths, below.branches
                if size <= handover[0] and 0.5 * children * children * size <= handover[1] * length:
                    if (children + 2) * size > len(work.words):
                        return SHORT_OF_WORDS
                    fill(paths, base, slots, work.planes, size, work.words[: (children + 2) * size])
                    used = eclat(space, work, used, node, room, size)
                    if used < 0:
                        return used
                else:
                    if max(start, end, top) + max(length, SLOTS * len(base)) + SPARE > len(work.paths):
                        return SHORT_OF_TREE
                    heads = work.heads[start : start + children]
                    for child in range(children):
                        heads[child] = 0
                        work.names[start + child] = nodes[used - children + child].item
                    made, end = plant(paths, base, slots, work.paths, end, work.twigs, work.table, heads)
                    for child in range(children):
                        heads[child], top = top, top + heads[child]
                    file_by_item(work.twigs[:made], heads, work.branches)  # heads are now ends
                    depth += 1
                    level = levels[depth]
                    level.node, level.next, level.room = node, 1, room
                    level.start, level.paths, level.branches = start + children, end, top
                for child in range(children):
                    slots[work.kept[child]] = -1
            while depth and levels[depth].next == nodes[levels[depth].node].children:
                depth -= 1
            if not depth:
                break
            level, start = levels[depth], levels[depth - 1].start
            node = level.node + nodes[level.node].down + level.next
            room = level.room - space.cost[nodes[node].item]
            base = work.branches[work.heads[start + level.next - 1] : work.heads[start + level.next]]
            paths, names = work.paths, work.names[start:]
            level.next += 1
        ends[number] = used
    return used
