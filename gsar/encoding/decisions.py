"""From a survey and the options to a decision about each field, with an account of it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any

from gsar.base.errors import GsarError
from gsar.base.names import fold, tidy, unknown
from gsar.encoding.coders import Bins, Coder, fit_coder, reason_to_drop
from gsar.encoding.items import Field
from gsar.encoding.options import ByField, Options, mapping_of, names_in
from gsar.encoding.survey import Survey, Variable
from gsar.encoding.taxonomy import Taxonomy, read_taxonomy
from gsar.encoding.times import IRREGULAR
from gsar.encoding.transactions import Account

_VALUES_SHOWN = 12


@dataclass(frozen=True)
class Decision:
    field: Field
    coder: Coder
    title: str
    words: list[str]
    taxonomy: Taxonomy | None = None
    inside: str | None = None  # the wider field that the user said this one nests in


def decide(survey: Survey, options: Options, account: Account) -> dict[Variable, Decision]:
    """A decision for each variable that is kept."""
    new_names = _same(options.same, list(survey.tallies))
    known = [*(name for variable in survey.tallies for name in variable.names), *new_names.values()]
    known += [name for name, _ in account.excluded]
    bins: ByField[Any] = ByField("bins", options.bins, 5, known)
    schemes = ByField("scheme", options.scheme, "quantiles", known)
    titles: ByField[str | None] = ByField("titles", mapping_of(options.titles, "titles"), None, known)
    taxonomies: ByField[Any] = ByField("taxonomy", _by_field(options.taxonomy), None, known)
    decisions = {}
    for variable, tally in survey.tallies.items():
        field, names = variable.field, variable.names
        field = replace(field, single=variable not in survey.several)
        if variable in new_names:
            names = [new_names[variable], *names]
            field = replace(field, name=names[0], alias=field.name, single=False)
            alike = [each for each in new_names if new_names[each] == names[0]]
            tally = reduce(add, (survey.tallies[each] for each in alike))
            variable_to_fit = replace(alike[0], asked=True)
        else:
            variable_to_fit = variable
        chosen_bins, chosen = bins.get(names)
        scheme, scheme_chosen = schemes.get(names)
        if (tally.overflowed or not chosen) and (reason := reason_to_drop(variable_to_fit, tally)):
            account.excluded.append((field.name + field.band, reason))
            continue
        coder = fit_coder(variable_to_fit, tally, chosen_bins, str(scheme), chosen=chosen or scheme_chosen)
        title = titles.get(names)[0] or new_names.get(variable, variable.column)
        decision = Decision(field, coder, title, _words(variable, coder, variable.prefix + title))
        # A layer's name covers all its fields, but its taxonomy is that of its identity.
        source, _ = taxonomies.get(name for name in names if name not in field.covered_by)
        if isinstance(source, str) and fold(source) in map(fold, known):
            decision = replace(decision, inside=source)
        elif source is not None and field.kind not in ("presence", "absence"):
            decision = replace(decision, taxonomy=read_taxonomy(source, field.name))
        decisions[variable] = decision
        _record(account, variable, decision, tally.census_codes)
    _check_names(decisions, new_names)
    return decisions


def _by_field(taxonomy: Any) -> Mapping[str, Any]:
    if taxonomy is None or taxonomy is False:
        return {}
    if not isinstance(taxonomy, Mapping):
        raise GsarError("taxonomy= must say which field it is for, as in taxonomy={'Offense': 'groups.csv'}.")
    return taxonomy


def _same(same: Any, variables: list[Variable]) -> dict[Variable, str]:
    """The new name of each variable that is to count as one with another."""
    if not isinstance(same, Mapping):
        groups = [same] if same and all(isinstance(name, str) for name in same) else same or []
        same = {names_in(group)[0]: group for group in groups}
    new_names = {}
    for new_name, group in same.items():
        for name in names_in(group):
            found = [
                variable
                for variable in variables
                if fold(name) in (fold(variable.field.name), fold(variable.field.alias))
                and variable.field.kind != "absence"
            ]
            if not found:
                raise unknown(name, [variable.field.name for variable in variables], "field", "same=")
            new_names.update(dict.fromkeys(found, tidy(new_name)))
    return new_names


def _words(variable: Variable, coder: Coder, title: str) -> list[str]:
    if variable.wording is not None:
        words = [variable.wording.format(value) for value in coder.values]
        return [IRREGULAR.get(each, each) for each in words] if variable.field.kind == "time" else words
    if variable.field.kind == "identity":  # "near Freya St", but "in tract 31"
        return [value if sum(map(str.isalpha, value)) > 2 else f"{title} {value}" for value in coder.values]
    counted = variable.field.kind == "count" and not isinstance(coder, Bins)
    return coder.words(f"{title} =" if counted else title)


def _record(account: Account, variable: Variable, decision: Decision, census_codes: int) -> None:
    field, coder = decision.field, decision.coder
    name, values = field.name + field.band, coder.values
    # Names are not listed: the summary goes into reports, and a value that no rule uses may be private.
    listed = isinstance(coder, Bins) or field.kind in ("time", "presence", "absence", "count")
    shown = "; ".join(values) if listed and len(values) <= _VALUES_SHOWN else f"{len(values):,} values"
    row = (name, f"{variable.prefix}{'then ' * bool(variable.prefix)}{coder.treatment}", shown)
    if row not in account.transformations:
        account.transformations.append(row)
    if census_codes:
        account.notes.append(
            f"{name}: {census_codes:,} values are US census codes for no estimate, such as -666666666, "
            "and count as missing."
        )
    if decision.taxonomy is not None:
        lacking = int((decision.taxonomy.find(values) < 0).sum())
        if lacking == len(values):
            raise GsarError(f"The taxonomy of {field.name!r} holds none of its values, such as {values[:3]}.")
        account.transformations.append((name, "taxonomy", f"{lacking:,} of its values are not in it"))
        account.paths.extend(filter(None, [decision.taxonomy.path]))


def _check_names(decisions: dict[Variable, Decision], new_names: dict[Variable, str]) -> None:
    seen: dict[tuple[str, str], Variable] = {}
    for variable, decision in decisions.items():
        if decision.field.kind != "absence":
            other = seen.setdefault((decision.field.name, decision.field.band), variable)
            if other != variable and not (other in new_names and variable in new_names):
                raise GsarError(
                    f"Two fields are called {decision.field.name!r}, so their items would be confused. Give "
                    "the layer or time another name, or leave the column out with fields=."
                )
