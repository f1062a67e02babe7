"""The data that the scripts of a report or a map work on."""

from typing import Any

import numpy as np

from gsar.display import wording
from gsar.display.membership import renumbering, used_items
from gsar.display.palette import COLOURS
from gsar.display.scene import Scene
from gsar.display.selection import Selection


def payload(selection: Selection, scene: Scene | None, columns: object) -> dict[str, Any]:
    """Only the items that the rules use are named, and they are numbered afresh."""
    rules, featured = selection.listed, selection.featured
    catalog, arrays = rules.data.catalog, rules.arrays
    items = used_items(arrays, len(catalog))
    numbers = renumbering(items, len(catalog))
    verdicts, one_address = wording.verdicts(rules), wording.on_one_address(rules)
    rows = np.flatnonzero(np.isin(rules.ids, featured.ids))
    verdicts[rows], one_address[rows] = wording.verdicts(featured), wording.on_one_address(featured)
    counts = {"both": arrays.both_count, "condition": arrays.condition_count}
    return {
        "noun": rules.data.noun,
        "total": rules.data.total,
        "by": selection.by,
        "avoiding": rules.search.max_lift is not None,
        "labels": [catalog.labels[item] for item in items],
        "idSteps": np.diff(rules.ids, prepend=0),
        "conditions": [numbers[column] + 1 for column in arrays.conditions.T],
        "predictions": [numbers[column] + 1 for column in arrays.predictions.T],
        "counts": counts | {"prediction": arrays.prediction_count},
        "extra": None if selection.by in wording.CRITERIA else rules.measure(selection.by).astype(float),
        "distinct": np.isin(rules.ids, selection.distinct),
        "verdicts": verdicts,
        "oneAddress": one_address,
        "flags": {"verdicts": wording.VERDICTS, "oneAddress": wording.ADDRESS_FLAG},
        "cards": {card.id: [card.sentence, card.evidence, card.test] for card in selection.cards},
        "first": selection.findings[0].id if selection.findings else None,
        "colours": COLOURS,
        "scene": scene and scene.packed(arrays, columns),
    }
