"""From the survey of all rows to a catalog and a codebook."""

from dataclasses import dataclass, replace
from math import log

import numpy as np

from gsar.base.errors import GsarError
from gsar.base.names import fold
from gsar.encoding.codebook import Codebook, write_codebook
from gsar.encoding.coders import Categories
from gsar.encoding.decisions import Decision, decide
from gsar.encoding.events import LayerView
from gsar.encoding.items import Catalog, CatalogBuilder
from gsar.encoding.options import Options
from gsar.encoding.surroundings import Surroundings, key_counts
from gsar.encoding.survey import Survey, Variable, survey_of
from gsar.encoding.times import WIDER
from gsar.encoding.transactions import Account
from gsar.encoding.values import Values, text_values

_BY_CHANCE = 0.01  # columns count as nested only if unrelated ones would do so less often than this


@dataclass(frozen=True)
class Fitted:
    catalog: Catalog
    codebook: Codebook
    views: tuple[LayerView, ...]


def fit(survey: Survey, layers: list[Surroundings], options: Options, account: Account) -> Fitted:
    """Decide every field, and write the decisions into `account`."""
    variables = list(survey.tallies)
    survey = _with_features(survey, layers)
    decisions = decide(survey, options, account)
    builder = CatalogBuilder()
    book, views = write_codebook(variables, layers, decisions, survey, builder)
    own = {each.field.name: each for each in variables if each in decisions and each.field.layer is None}
    for narrow, wide in _nested(own, decisions, survey, found=options.taxonomy is not False):
        names = decisions[narrow].field.name, decisions[wide].field.name
        builder.nested.append(names)
        if narrow.field.covered_by != wide.field.covered_by or narrow.field.kind != "time":
            account.transformations.append((names[0], "taxonomy", f"nests in {names[1]}"))
        parents = survey.nests[narrow.field.name, wide.field.name] or {}
        if all(isinstance(decisions[each].coder, Categories) for each in (narrow, wide)):
            sides = []
            for each, keys in (narrow, parents), (wide, parents.values()):
                places = decisions[each].coder.code(text_values(list(keys), None))
                sides.append(np.append(book.own_items(each), -1)[places])
            builder.imply(*sides)
    return Fitted(builder.build(), book, tuple(views))


def _with_features(survey: Survey, layers: list[Surroundings]) -> Survey:
    """Add the layers' own values, counted over the features that some row matched, each once."""
    for layer in layers:
        if layer.name in survey.matched:
            matched = survey.matched[layer.name].reshape(-1, layer.length).any(axis=0)
            batch = replace(layer.batch, weights=np.asarray(matched, np.int64))
            inner = survey_of(batch, key_counts(layer.layers), nests=False)
            survey = _with_features(survey + inner, layer.layers)
    return survey


def _nested(
    own: dict[str, Variable], decisions: dict[Variable, Decision], survey: Survey, *, found: bool
) -> list[tuple[Variable, Variable]]:
    """The (narrower, wider) fields: those declared, those of one time, and those `found` in the data."""
    pairs = []
    for narrow, decision in decisions.items():
        if decision.inside is not None:
            wide = next(
                (each for each in own.values() if fold(decision.inside) in map(fold, each.names)), None
            )
            if wide is None or survey.nests.get((narrow.field.name, wide.field.name)) is None:
                raise GsarError(
                    f"{narrow.field.name!r} does not nest in {decision.inside!r}: both must be fields of the "
                    "events, with one value a row, and each value of the first under one of the second."
                )
            pairs.append((narrow, wide))
    for (narrow_name, wide_name), parents in survey.nests.items():
        if parents is None or narrow_name not in own or wide_name not in own:
            continue
        narrow, wide = own[narrow_name], own[wide_name]
        time, _, part = narrow_name.rpartition(".")
        by_calendar = narrow.field.kind == "time" and wide_name == f"{time}.{WIDER.get(part)}"
        new = (narrow, wide) not in pairs and (wide, narrow) not in pairs
        distinct = decisions[narrow].field.name != decisions[wide].field.name
        if new and distinct and (by_calendar or (found and _is_no_accident(narrow, wide, parents, survey))):
            pairs.append((narrow, wide))
    return pairs


def _is_no_accident(narrow: Variable, wide: Variable, parents: dict[str, str], survey: Survey) -> bool:
    if narrow.asked and wide.asked and len(set(parents.values())) == len(parents):
        return False  # two named fields that agree throughout may be the very finding that is sought
    tally = survey.tallies[wide]
    rows = min(tally.rows, survey.tallies[narrow].rows)
    shares: dict[str, float] = {}
    for text, count in zip(Values(tally.values).texts(), tally.counts / tally.counts.sum(), strict=True):
        shares[text.casefold()] = shares.get(text.casefold(), 0) + count
    # The first row of each narrower value may have any wider one. Every later row must repeat it.
    free = {parent: rows * shares[parent] for parent in parents.values()}
    for parent in parents.values():
        free[parent] -= 1
    chance = sum(max(repeats, 0) * log(min(shares[parent], 1)) for parent, repeats in free.items())
    return len(free) > 1 and chance < log(_BY_CHANCE)
