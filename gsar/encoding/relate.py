"""`relate` and `table`: rows with or without surroundings, to `Transactions`."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

from gsar.base.errors import GsarError
from gsar.base.names import unknown
from gsar.encoding.accounting import open_account
from gsar.encoding.encoder import Encoder, rows_of
from gsar.encoding.fitting import fit
from gsar.encoding.layers import Keyed, Layer, Names, ReadOptions, check_layers
from gsar.encoding.options import Options
from gsar.encoding.partitions import TOTAL, Partitions, first_rows, is_partitioned
from gsar.encoding.plan import Plan
from gsar.encoding.surroundings import key_counts
from gsar.encoding.survey import survey_of
from gsar.encoding.transactions import Transactions


class _Rarer(TypedDict, total=False):
    date_order: str | None
    hours: Mapping[str, Any] | None
    same: Mapping[str, Sequence[str]] | Sequence[Sequence[str]] | None
    incident: Names | None
    weights: str | None
    separators: Mapping[str, str] | None
    titles: Mapping[str, str] | None


class FurtherOptions(_Rarer, ReadOptions, total=False):
    """See `relate`."""


def relate(
    events: Any,
    *layers: Layer,
    fields: Names | None = None,
    bins: Any = 5,
    scheme: str | Mapping[str, str] = "quantiles",
    times: Names | Mapping[str, Names] = (),
    timezone: str | None = None,
    taxonomy: Any = None,
    placed_by: Keyed | None = None,
    **options: Unpack[FurtherOptions],
) -> Transactions:
    """Join events to their surroundings, and bin the attributes: one row of items for each event.

    events: a path or a (Geo)DataFrame, a list of them to stack, or a Dask frame.
    layers: from `within`, `close_to`, `nearest`, `count` and `context`.
    fields: the events' columns to use. None takes all but coordinates, ids, constants, times and free text.
    bins: a count, or by field a count, cut points or None (a category); "*" is every other field.
    scheme: "quantiles", "equal_interval" or a mapclassify scheme; also by field.
    times: columns of times, or by name a column or a (start, end) window. Clock times are taken as written
        unless `timezone` asks for a conversion. `date_order` ("DMY", "MDY") settles 03/04/2015, and `hours`
        sets the bands: {"night": (22, 6), ...}.
    taxonomy: by field a mapping, a table, or the name of the wider column. False stops the search for
        columns that nest.
    placed_by: `keyed(map, key=...)`, for events that have a key in place of coordinates.
    same: {"name": [field, field]} treats two fields as one.
    incident: the column whose rows are one event.
    weights: the column that says how many events a row stands for.
    separators: {column: ";"} for text that lists several values.
    titles: {field: "words"} for sentences.
    crs, layer, encoding, x, y: how to read the events.
    """
    check_layers(layers)
    if placed_by is not None and not isinstance(placed_by, Keyed):
        raise GsarError("placed_by= takes gsar.keyed(map, key=..., map_key=...).")
    own = {"fields": fields, "bins": bins, "scheme": scheme, "times": times, "timezone": timezone}
    return _build(events, layers, placed_by, {**own, "taxonomy": taxonomy, **options})


def table(
    source: Any,
    *,
    fields: Names | None = None,
    bins: Any = 5,
    scheme: str | Mapping[str, str] = "quantiles",
    times: Names | Mapping[str, Names] = (),
    timezone: str | None = None,
    taxonomy: Any = None,
    **options: Unpack[FurtherOptions],
) -> Transactions:
    """Attribute-value rows with no geometry, as `Transactions`. The options are those of `relate`."""
    own = {"fields": fields, "bins": bins, "scheme": scheme, "times": times, "timezone": timezone}
    return _build(source, None, None, {**own, "taxonomy": taxonomy, **options})


def split_options(given: Mapping[str, Any]) -> tuple[Options, dict[str, Any]]:
    """The options of encoding, and those of reading."""
    known = [*Options.__dataclass_fields__, *ReadOptions.__annotations__]
    for option in given.keys() - set(known):
        raise unknown(option, known, "option")
    reading = {name: given[name] for name in ReadOptions.__annotations__ if given.get(name) is not None}
    return Options(**{name: given[name] for name in given.keys() - ReadOptions.__annotations__}), reading


def _build(
    source: Any, layers: Sequence[Layer] | None, placed_by: Keyed | None, given: Mapping[str, Any]
) -> Transactions:
    options, reading = split_options(given)
    partitioned = is_partitioned(source)
    plan = Plan(layers, placed_by, options)
    first = plan.settle(first_rows(source) if partitioned else source, reading)
    batch, events = plan.observe(first)
    if partitioned:
        partitions = Partitions(source, plan, reading)
        survey = partitions.survey()
        total = survey.counters[TOTAL]
    else:
        survey, total = survey_of(batch, key_counts(plan.layers)), batch.total
    account = open_account(plan, survey.counters, total, events.shapes)
    account.paths.extend(each.path for each in first.tables if each.path)
    names = ", ".join(repr(each.name) if each.path else "<frame>" for each in first.tables)
    account.settings["events" if plan.spatial else "table"] = "<Dask frame>" if partitioned else names
    account.settings.update({f"layer {layer.name}": repr(layer) for layer in layers or ()})
    account.settings.update({"placed_by": repr(placed_by)} if placed_by else {})
    account.settings.update(options.settings() | {name: str(value) for name, value in reading.items()})
    fitted = fit(survey, plan.layers, options, account)
    encoder = Encoder(plan, fitted, {name: reading[name] for name in ("x", "y") if name in reading})
    if partitioned:
        return partitions.transactions(encoder, survey, account)
    return encoder.transactions(rows_of(fitted, batch), events, account)
