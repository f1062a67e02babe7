"""Items and rules in plain words."""

from collections.abc import Sequence

from gsar.base.arrays import Array
from gsar.encoding.items import Catalog

_ORDER = ("event", "basket", "count", "distance", "identity", "attribute", "presence", "absence", "time")


def _phrases(catalog: Catalog, items: Array) -> list[tuple[str, str]]:
    """(lead, words) for the items. Those that surely describe one thing share their lead.

    Two attributes of a layer may come from two features, unless no event matched more than one.
    """
    groups: dict[tuple[str, int], list[str]] = {}
    for item in sorted(items[items >= 0], key=lambda item: _ORDER.index(catalog.field(item).kind)):
        field = catalog.field(item)
        shared = field.lead == "with" or (field.kind == "attribute" and field.single)
        groups.setdefault((field.lead, -1 if shared else item), []).append(catalog.words[item])
    return [(lead, and_list(words)) for (lead, _), words in groups.items()]


def and_list(words: Sequence[str]) -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} and {words[-1]}"


def describe(catalog: Catalog, items: Array) -> str:
    """What follows "events": "in a tract with very high density and near Freya St"."""
    return and_list([f"{lead} {words}".strip() for lead, words in _phrases(catalog, items)])


def predicate(catalog: Catalog, items: Array, noun: str) -> str:
    """What those events do: "are Vehicle Theft", "are near Freya St", "have whole milk"."""
    items = items[items >= 0]
    if len(items) == 1 and noun == "event" and _is_a_name(catalog, items[0]):
        return f"are {catalog.values[items[0]]}"
    phrases = _phrases(catalog, items)
    return and_list(
        [f"have {words}" if lead == "with" else "are " + f"{lead} {words}".strip() for lead, words in phrases]
    )


def _is_a_name(catalog: Catalog, item: int) -> bool:
    """Whether the value can stand without its field, as "Vehicle Theft" can and "3" or "yes" cannot."""
    field, value = catalog.field(item), catalog.values[item]
    plain = catalog.words[item].endswith(f" {value}") and value.casefold() not in ("yes", "true", "false")
    return field.kind == "event" and field.single and plain and len(value) > 2 and value[0].isalpha()


def percent(share: float) -> str:
    """To a tenth of a percent, or finer where that would show a small share as none."""
    return f"{share:.1%}" if share == 0 or share >= 0.001 else f"{share * 100:.2g}%"


def sentence(
    catalog: Catalog, sides: tuple[Array, Array], counts: Sequence[int], total: int, noun: str
) -> str:
    """A rule with its counts, n(A,C), n(A) and n(C), and its base rate."""
    both, condition, prediction = counts
    verb, rest = predicate(catalog, sides[1], noun).split(" ", 1)
    if both == 1:
        verb = {"are": "is", "have": "has"}[verb]
    return (
        f"Of the {condition:,} {noun}{'' if condition == 1 else 's'} {describe(catalog, sides[0])}, "
        f"{both:,} ({percent(both / max(condition, 1))}) {verb} {rest}, "
        f"against {percent(prediction / total)} of all {noun}s."
    )
