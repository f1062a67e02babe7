"""Apriori: at each level, join frequent sets, drop the candidates with a rare subset, and count the rest."""

from gsar.base.arrays import Array
from gsar.mining.compiled import lean, signed, step
from gsar.mining.prefix_tree import PrefixTree
from gsar.mining.space import Space, allowed, fits
from gsar.mining.trie import add_child, seek
from gsar.mining.workspace import HOPELESS, SHORT_OF_NODES, SHORT_OF_WORDS, STOPPED, Workspace, extend


@step
def tally(nodes: Array, root: int, row: Array, weight: int, floor: int, levels: Array, totals: Array) -> None:
    """Add `weight` to the total of each set below `root` that the row holds, if its count reaches `floor`."""
    depth, level = 0, levels[0]
    level.next = root + nodes[root].down
    level.node, level.start, level.room = level.next + nodes[root].children, 0, len(row)
    while depth >= 0:
        # The siblings from `next` to `node` are matched against the row from `start` to `room`.
        level = levels[depth]
        child, stop, place, limit = level.next, level.node, level.start, level.room
        depth -= 1
        while place < limit and child < stop:
            item = signed(row[place])
            if nodes[child].item < item:
                child = seek(nodes, child + 1, stop, item)
                continue
            place += 1
            if nodes[child].item == item:
                found = nodes[child]
                child += 1
                if found.count >= floor:
                    totals[child - 1] += weight
                    if found.children and place > 1:
                        level.next, level.start = child, place
                        depth += 2
                        level = levels[depth]
                        level.next = child - 1 + found.down
                        level.node, level.start, level.room = level.next + found.children, 0, place - 1
                        break


@step
def _child(nodes: Array, node: int, item: int) -> int:
    """The child of `node` with this item, or -1."""
    first = node + nodes[node].down
    stop = first + nodes[node].children
    found = seek(nodes, first, stop, item)
    return found if found < stop and nodes[found].item == item else -1


@step
def _join(space: Space, work: Workspace, used: int, root: int, node: int) -> int:
    """Give `node` a candidate child for each earlier sibling, unless a subset is known to be rare."""
    nodes, items, subsets = work.nodes, work.kept, work.planes
    size, above, room = 0, node, space.room - space.cost[nodes[root].item]
    while above != root:
        items[size] = nodes[above].item
        room -= space.cost[items[size]]
        above -= nodes[above].up
        size += 1
    last, parent = signed(items[0]), node - nodes[node].up
    if not fits(room, space.least[last]):
        return used
    for left_out in range(1, size):
        subset = root
        for place in range(size - 1, -1, -1):
            if place != left_out:
                subset = _child(nodes, subset, signed(items[place]))
        subsets[left_out] = subset
    for sibling in range(parent + nodes[parent].down, node):
        item = signed(nodes[sibling].item)
        possible = allowed(space, room, last, item)
        for left_out in range(1, size):
            possible = possible and _child(nodes, subsets[left_out], item) >= 0
        if possible:
            if used == len(nodes):
                return SHORT_OF_NODES
            add_child(nodes, used, node, item, signed(0))
            used += 1
    return used


@step
def _levels(space: Space, work: Workspace, used: int, root: int, paths: Array, base: Array) -> int:
    """Find every set below the children of `root`."""
    nodes, totals, first = work.nodes, work.words, root + 1
    while used - first > 1:
        stop = end = used
        for node in range(first, stop):
            end = _join(space, work, end, root, node)
            if end < 0 or work.halt[0]:
                return end if end < 0 else STOPPED
        if end > len(totals):
            return SHORT_OF_WORDS
        for node in range(root, end):
            totals[node] = 0
        for number in range(len(base) if end > stop else 0):
            if work.halt[0]:
                return STOPPED
            branch = base[number]
            tally(
                nodes,
                root,
                paths[branch.start : branch.stop],
                branch.weight,
                signed(0),
                work.levels,
                totals,
            )
        for node in range(first, stop):
            nodes[node].children = 0
        for node in range(stop, end):
            if totals[node] >= space.min_count:
                add_child(nodes, used, node - nodes[node].up, signed(nodes[node].item), totals[node])
                used += 1
        if used > work.most:
            return HOPELESS
        first = stop
    return used


@lean
def breadth_first(
    space: Space, work: Workspace, tree: PrefixTree, ranks: Array, roots: Array, ends: Array
) -> int:
    """Find the family of each rank in `roots`, and put the node where it ends in `ends`."""
    used = signed(0)
    for number in range(len(roots)):
        if used == len(work.nodes):
            return SHORT_OF_NODES
        root, node = roots[number], used
        add_child(work.nodes, node, node, root, space.counts[root])
        base = tree.branches[tree.heads[root] : tree.heads[root + 1]]
        used = extend(space, work, used + 1, node, space.room - space.cost[root], tree.paths, base, ranks)
        if used >= 0:
            used = _levels(space, work, used, node, tree.paths, base)
        if used < 0:
            return used
        ends[number] = used
    return used
