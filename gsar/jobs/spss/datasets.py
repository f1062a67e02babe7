"""/DATASET, /AUTOBINNING and /AGGREGATION: the sources of a job, their fields and the fields' roles."""

from typing import NamedTuple

from gsar.base.names import fold, unknown
from gsar.jobs.schema import CATEGORY, Settings
from gsar.jobs.spss.mapspec import Mapspec
from gsar.jobs.spss.syntax import Command, Subcommand, Term, at_line

_KEYWORDS = ("DATAID", "KEEP", "CONDITIONS", "PREDICTIONS", "BINEXCEPTIONS", "AGGEXCEPTIONS")
_LEVELS = {"numeric", "string", "nominal", "ordinal", "scale"}
_CONTINUOUS = {"MEAN": "mean", "MEDIAN": "median", "SUM": "sum"}
_ORDINAL = {"MODE": "mode", "MEDIAN": "median", "HIGHEST": "max", "LOWEST": "min"}
_EXCEPTIONS = _CONTINUOUS | {"MODE": "mode", "HIGH": "max", "LOW": "min"}


class _Dataset(NamedTuple):
    """The fields that one /DATASET names, by `Term.key`."""

    fields: dict[str, str]  # those with a role, and their names in the job
    kept: set[str]

    def find(self, term: Term) -> str | None:
        """The field's name in the job, or None for one that is kept and has no role."""
        if term.key not in self.fields and term.key not in self.kept:
            raise term.error(
                unknown(term.text, self.fields, "field", "this dataset's conditions and predictions")
            )
        return self.fields.get(term.key)


class Datasets:
    """The [events], [[layers]] and roles of a job."""

    def __init__(self, command: Command, mapspec: Mapspec) -> None:
        self._mapspec = mapspec
        aggregation = command.only("AGGREGATION").allow("AGGMAP", "CONTINUOUS", "ORDINAL")
        self._merge = aggregation.yes("AGGMAP", False)
        self._methods = {
            "continuous": aggregation.choice("CONTINUOUS", _CONTINUOUS),
            "ordinal": aggregation.choice("ORDINAL", _ORDINAL),
        }
        self._bins: Settings = {"*": command.only("AUTOBINNING").allow("BINS").whole("BINS", 5)}
        self._datasets: dict[str, _Dataset] = {}  # by identifier, as a `Term.key`
        self.events: Settings = {}
        self.layers: list[Settings] = []
        self.roles: dict[str, list[str]] = {"conditions": [], "predictions": []}
        for subcommand in command.every("DATASET"):
            self._add(subcommand.allow(*_KEYWORDS))
        if not self.events:
            raise at_line(command.line, "No /DATASET names event data, so there is nothing to mine.")
        for role, fields in self.roles.items():
            if not fields:
                raise at_line(command.line, f"No /DATASET has {role.upper()}=, and a rule needs them.")

    def fields_in_rules(self, terms: list[Term]) -> list[str]:
        """The job's names for terms such as `Location(Context_1)`, less fields that have no role."""
        found = []
        for term in terms:
            if len(term.arguments) != 1:
                raise term.error(f"Name the field's dataset in brackets, as in {term.text}(EVENT).")
            found.append(term.arguments[0].among(self._datasets, "DATAID").find(term))
        return list(dict.fromkeys(filter(None, found)))

    def treat_as_one(self, terms: list[Term]) -> None:
        """Make these fields one, which has all their roles."""
        fields = self.fields_in_rules(terms)
        if len(fields) < 2:
            raise terms[0].error("ENCODEASSAME needs two fields that are conditions or predictions.")
        joint = "_or_".join(dict.fromkeys(term.text for term in terms))
        self.events["same"] = self.events.get("same", {}) | {joint: fields}
        for role, names in self.roles.items():
            self.roles[role] = list(dict.fromkeys(joint if name in fields else name for name in names))
        for dataset in self._datasets.values():
            dataset.fields.update({key: joint for key, name in dataset.fields.items() if name in fields})

    def _add(self, subcommand: Subcommand) -> None:
        ids = subcommand.terms("DATAID") or [subcommand.one("DATAID")]
        known = self._mapspec.events | self._mapspec.layers
        layers = {fold(name): layer for name, layer in self._mapspec.layers.items()}
        dataset = _Dataset({}, {term.key for term in subcommand.terms("KEEP")})
        for term in ids:
            if self._mapspec.events or not self._mapspec.shared:  # unnamed events answer to any DATAID
                term.among(known, "DATAID")
            if term.key in self._datasets:
                raise term.error(f"{term.text} is already in a /DATASET. Name each source once.")
            if term.key in layers and len(ids) > 1:
                raise term.error(f"{term.text} is context data. Only event data can share a /DATASET.")
            self._datasets[term.key] = dataset
        layer = layers.get(ids[0].key)
        columns = self._read_roles(subcommand, dataset, f"{layer['name']}." if layer else "")
        ordinal = self._read_levels(subcommand, dataset, ids)
        exceptions = {
            columns[term.key]: _only_argument(term).among(_EXCEPTIONS, "method")
            for term in subcommand.terms("AGGEXCEPTIONS")
            if dataset.find(term)
        }
        if layer is None:
            self._datasets["event"] = dataset
            self._add_events(subcommand, ids, list(columns.values()))
        elif columns:
            self._add_layer(layer, list(columns.values()), [columns[key] for key in ordinal], exceptions)

    def _read_roles(self, subcommand: Subcommand, dataset: _Dataset, prefix: str) -> dict[str, str]:
        """The columns that have a role, by `Term.key`."""
        columns: dict[str, str] = {}
        for role, fields in self.roles.items():
            for term in subcommand.terms(role.upper()):
                if term.key in ("to", "all") or term.arguments:
                    raise term.error(f"gsar does not support {term.text} here. List each field by its name.")
                dataset.fields[term.key] = prefix + columns.setdefault(term.key, term.text)
                fields.append(dataset.fields[term.key])
        return columns

    def _read_levels(self, subcommand: Subcommand, dataset: _Dataset, ids: list[Term]) -> list[str]:
        """Set the bins that KEEP and BINEXCEPTIONS ask for, and return the ordinal fields."""
        ordinal = []
        allowed = dict.fromkeys([*(term.key for term in ids), "all", *_LEVELS])
        for term in subcommand.terms("KEEP"):
            for word in term.arguments:
                if word.key not in allowed:
                    raise word.error(unknown(word.text, allowed, "DATAID, type or level", "KEEP"))
            words = {word.key for word in term.arguments}
            if (name := dataset.find(term)) and words & (_LEVELS - {"numeric"}):
                self._bins[name] = self._bins["*"] if "scale" in words else CATEGORY
                ordinal += [term.key] if "ordinal" in words else []
        for term in subcommand.terms("BINEXCEPTIONS"):
            if not term.arguments:
                raise term.error(f"Give the cut points in brackets, as in {term.text}(10 20 50).")
            if name := dataset.find(term):
                self._bins[name] = sorted({cut.number() for cut in term.arguments})
        return ordinal

    def _add_events(self, subcommand: Subcommand, ids: list[Term], columns: list[str]) -> None:
        if self.events:
            raise subcommand.error("names event data for the second time. List all events in one DATAID.")
        subcommand.refuse("AGGEXCEPTIONS", "each event is one row, and is never aggregated.")
        shared = self._mapspec.shared
        bins = shared.get("bins")
        self._bins |= (
            {name: each for name, each in bins.items() if name not in self._bins}
            if isinstance(bins, dict)
            else {}
        )
        self.events = shared | {"fields": columns, "bins": self._bins, "scheme": "equal_interval"}
        if not self._mapspec.events:
            return
        sources = [dict(term.among(self._mapspec.events, "DATAID")) for term in ids]
        first, *others = [source.pop("placed_by", None) for source in sources]
        if any(other != first for other in others):
            raise subcommand.error("stacks events that are placed in different ways. Give all the same keys.")
        for term, source in zip(ids, sources, strict=True):
            if withheld := _withheld(subcommand, term):
                wanted = [column for column in columns if fold(column) not in withheld]
                source["columns"] = [*wanted, *(first["key"] if first else [])]
        self.events |= {"source": sources} | ({"placed_by": first} if first else {})

    def _add_layer(self, layer: Settings, columns: list[str], ordinal: list[str], methods: Settings) -> None:
        label = fold(layer.get("label", ""))  # from TOML: `<layer>.<label>` is a field already
        layer = layer | {"fields": [column for column in columns if fold(column) != label]}
        if "key" in layer:
            layer = {"merge": self._merge, "data_aggregate": self._methods | methods} | layer
        self.layers.append(layer | ({"ordinal": ordinal} if ordinal else {}))


def _only_argument(term: Term) -> Term:
    if len(term.arguments) != 1:
        raise term.error(f"Give one method in brackets, as in {term.text}(MEDIAN).")
    return term.arguments[0]


def _withheld(subcommand: Subcommand, source: Term) -> set[str]:
    """The fields that KEEP takes from other sources only."""
    listed = {term.key: {word.key for word in term.arguments} - _LEVELS for term in subcommand.terms("KEEP")}
    return {name for name, ids in listed.items() if ids and not ids & {"all", source.key}}
