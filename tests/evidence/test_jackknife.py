"""The jackknife, against leaving each cluster out and counting again."""

import numpy as np
import pytest

from gsar.base.arrays import Ragged, Rows
from gsar.evidence.jackknife import Clusters, contrast
from gsar.mining.covers import columns_of


def difference(exposed, outcome, worth):
    return np.average(outcome, weights=worth * exposed) - np.average(outcome, weights=worth * ~exposed)


def mantel_haenszel(exposed, outcome, weights, labels):
    """Each cluster's own difference in rates, and its weight."""
    mixed = [each for each in set(labels) if len(set(exposed[labels == each])) == 2]
    parts = [weights * (labels == each) for each in mixed]
    differences = [difference(exposed, outcome, part) for part in parts]
    return np.array(differences), np.array(
        [1 / (1 / (part @ exposed) + 1 / (part @ ~exposed)) for part in parts]
    )


@pytest.mark.parametrize("likeness", [0, 0.2])
@pytest.mark.parametrize(("clusters", "heaviest", "tolerance"), [(7, 1, 1e-9), (40, 4, 1e-9), (300, 1, 0.01)])
def test_contrast_equals_brute_force(clusters, heaviest, tolerance, likeness):
    rng = np.random.default_rng(clusters)
    labels = np.sort((rng.random(1500) ** 2 * clusters).astype(int))
    held = rng.random((1500, 6)) < rng.uniform(0.1, 0.9, (clusters, 6))[labels]
    held[:, 0] &= labels % 3 > 0
    weights = rng.integers(1, heaviest + 1, 1500)
    rows = Rows(Ragged.of(map(np.flatnonzero, held)), weights, 6)
    exposed = np.array([[0, -1], [0, 1], [1, 2], [0, -1], [2, -1]], np.int32)
    outcomes = np.array([[3, -1], [3, -1], [4, 5], [4, -1], [3, -1]], np.int32)
    columns = columns_of(rows, np.hstack([exposed, outcomes]))
    found, local = contrast(columns, Clusters.of(labels, weights, likeness), exposed, outcomes, local=True)

    worth = weights / (1 + likeness * (np.bincount(labels, weights)[labels] - 1))
    for rule, sides in enumerate(zip(exposed, outcomes, strict=True)):
        inside, outcome = (held[:, side[side >= 0]].all(axis=1) for side in sides)
        whole = difference(inside, outcome, worth)
        without = np.array([difference(inside, outcome, worth * (labels != each)) for each in set(labels)])
        shares = [np.bincount(labels, worth * part) / (worth @ part) for part in (inside, ~inside)]
        assert found.difference[rule] == pytest.approx(whole)
        assert found.variance[rule] == pytest.approx(((without - whole) ** 2).sum(), rel=tolerance)
        assert found.clusters[rule] == pytest.approx(min(1 / (each**2).sum() for each in shares))

        own, sizes = mantel_haenszel(inside, outcome, weights, labels)
        whole = np.average(own, weights=sizes)
        without = np.array(
            [np.average(np.delete(own, k), weights=np.delete(sizes, k)) for k in range(len(own))]
        )
        assert local.difference[rule] == pytest.approx(whole)
        assert local.variance[rule] == pytest.approx(((without - whole) ** 2).sum())
        assert local.clusters[rule] == pytest.approx(sizes.sum() ** 2 / (sizes**2).sum())
