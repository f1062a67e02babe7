"""One thread's memory for a search, and the step that begins every strategy: counting a conditional database.

Kernels allocate nothing. One that runs out of room says which part was short, and is run again.
"""

from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array
from gsar.base.runtime import unsigned
from gsar.mining.compiled import prefetch, record, signed, sort, step
from gsar.mining.prefix_tree import BRANCH, TWIG
from gsar.mining.space import CONDITION, LARGEST, PREDICTION, Space, allowed
from gsar.mining.trie import NODE, add_child

# A strategy returns the number of nodes in use, or else one of these.
SHORT_OF_NODES, SHORT_OF_TREE, SHORT_OF_WORDS, HOPELESS, STOPPED = -1, -2, -3, -4, -5

# One level of a depth-first search: the children of `node` from `next` on are still to be visited.
LEVEL = record(node=np.int64, next=np.int64, room=np.int64, start=np.int64, paths=np.int64, branches=np.int64)


class Workspace(NamedTuple):
    nodes: Array
    levels: Array
    halt: Array  # shared by all threads: halt[0] is set to stop them
    most: float  # sets that the whole search may find
    # by item of the conditional database in hand
    totals: Array  # 0 between uses
    kept: Array
    slots: Array  # which child of the node in hand the item gave; -1 between uses
    # conditional trees, as stacks
    paths: Array
    branches: Array
    heads: Array
    names: Array
    twigs: Array
    table: Array
    # bit vectors
    words: Array
    planes: Array


def make_workspace(width: int, capacity: dict[int, int], halt: Array, most: float) -> Workspace:
    tree = capacity[SHORT_OF_TREE]
    return Workspace(
        np.empty(capacity[SHORT_OF_NODES], NODE),
        np.empty(2 * LARGEST + 4, LEVEL),
        halt,
        float(most),
        np.zeros(width, np.int64),
        np.empty(width + 1, np.uint32),
        np.full(width, -1, np.int32),
        np.empty(tree, np.uint32),
        np.empty(tree, BRANCH),
        np.empty(tree, np.int64),
        np.empty(tree, np.int32),
        np.empty(tree, TWIG),
        np.empty(tree, np.int64),
        np.empty(capacity[SHORT_OF_WORDS], np.int64),
        np.empty(64, np.int64),
    )


def workspace_bytes(capacity: dict[int, int]) -> int:
    tree = BRANCH.itemsize + TWIG.itemsize + 4 + 8 + 4 + 8
    return (
        capacity[SHORT_OF_NODES] * NODE.itemsize
        + capacity[SHORT_OF_TREE] * tree
        + capacity[SHORT_OF_WORDS] * 8
    )


@step
def extend(
    space: Space, work: Workspace, used: int, node: int, room: int, paths: Array, base: Array, names: Array
) -> int:
    """Count the node's conditional database `base`, and give it a child for each frequent, allowed item.

    `names` holds the rank of each item of `paths`. The children's items there are left in `work.kept`.
    """
    nodes, totals, kept, seen = work.nodes, work.totals, work.kept, 0
    for number in range(len(base)):
        prefetch(paths, base[min(number + 12, len(base) - 1)].start)
        weight = base[number].weight
        for place in range(signed(base[number].start), signed(base[number].stop)):
            item = paths[place]
            total = totals[item]
            kept[unsigned(seen)] = item
            seen += total == 0
            totals[item] = total + weight
    children, last, full = 0, signed(nodes[node].item), used + seen > len(nodes)
    for place in range(seen):
        item = kept[place]
        if totals[item] >= space.min_count and not full and allowed(space, room, last, signed(names[item])):
            kept[children] = item
            children += 1
        else:
            totals[item] = 0
    sort(kept[:children])
    certain = 0
    for child in range(children):
        item = kept[child]
        rank = signed(names[item])
        add_child(nodes, used + child, node, rank, totals[item])
        certain += (totals[item] == nodes[node].count) & space.loose[rank] & (space.cost[rank] < PREDICTION)
        totals[item] = 0
    # Items that every one of these rows holds are frequent in any combination.
    combinations = 1.0
    for chosen in range(min(room & 127, room // CONDITION & 127, certain // 2)):
        combinations *= (certain - chosen) / (chosen + 1)
    if combinations > work.most + 1:
        return HOPELESS
    return SHORT_OF_NODES if full else used + children
