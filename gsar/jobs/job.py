"""`Job`: checked settings, turned into calls of the public API."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path
from typing import Any

import gsar
from gsar.encoding.items import listed
from gsar.jobs import printing
from gsar.jobs.files import check_files, paths_in
from gsar.jobs.schema import CATEGORY, DATA_SECTIONS, Settings
from gsar.reading import read_all

_READING = ("crs", "layer", "encoding", "x", "y")


@dataclass(frozen=True)
class Job:
    settings: Settings  # from `schema.checked`
    folder: Path  # what the paths of outputs are relative to
    files: tuple[Path, ...] = ()  # the job's own files
    notes: tuple[str, ...] = ()  # what loading passed over

    def transactions(self) -> "gsar.Transactions":
        kind = next(name for name in DATA_SECTIONS if name in self.settings)
        options = dict(self.settings[kind])
        source, where = options.pop("source"), options.pop("where", [])
        if isinstance(bins := options.get("bins"), dict):
            options["bins"] = {field: None if each == CATEGORY else each for field, each in bins.items()}
        if kind == "baskets":
            data = gsar.baskets(source, **options)
        elif kind == "table":
            data = gsar.table(source, **options)
        else:
            data = _relate(source, self.settings.get("layers", []), options)
        return data.where(*where)

    def rules(self) -> "gsar.Rules":
        rules = gsar.mine(self.transactions(), **self.settings.get("rules", {}))
        if "test" in self.settings:
            rules = rules.test(**self.settings["test"])
        if "prune" in self.settings:
            rules = rules.prune(**self.settings["prune"])
        if "filter" in self.settings:
            rules = rules.filter(**self.settings["filter"])
        return rules

    def run(self) -> Iterator[str]:
        """Mine and write the outputs, giving each block of text to print as it is ready."""
        reports, exports = self._outputs("report"), self._outputs("export")
        inputs = list(paths_in([self.settings.get(name) for name in (*DATA_SECTIONS, "layers")]))
        check_files([*self.files, *inputs], [path for path, _ in reports + exports])
        title = self.settings.get("title")
        yield from filter(None, [title, "\n".join(self.notes)])
        rules = self.rules()
        yield printing.outcome(rules)
        for options in self.settings.get("print", [{}]):
            yield from printing.blocks(rules, **options)
        for path, options in exports:
            rules.to_file(path, **options)
            yield f"Wrote the rules to {path}"
        for path, options in reports:
            rules.report(path, title=title, **_report_options(options))
            yield f"Wrote the report to {path}"

    def _outputs(self, name: str) -> list[tuple[Path, Settings]]:
        outputs = [dict(each) for each in self.settings.get(name, [])]
        return [((self.folder / options.pop("path")).absolute(), options) for options in outputs]


def _report_options(options: Settings) -> Settings:
    """`report` takes each ranking as a pair."""
    pair = itemgetter("by", "top")
    pairs: Settings = {"rule_tables": [pair(each) for each in options.get("rule_tables", [])]}
    if isinstance(options.get("word_cloud"), dict):
        pairs["word_cloud"] = pair(options["word_cloud"])
    return options | pairs


def _relate(sources: list[Any], layers: list[Settings], options: Settings) -> "gsar.Transactions":
    if "placed_by" in options:
        keyed = dict(options["placed_by"])
        options["placed_by"] = gsar.keyed(keyed.pop("source"), **keyed)
    events = [table for source in sources for table in _event_sources(source, options)]
    return gsar.relate(events[0] if len(events) == 1 else events, *map(_layer, layers), **options)


def _event_sources(source: Path | Settings, shared: Settings) -> list[Any]:
    """A path, or the tables of a source that has its own options."""
    if isinstance(source, Path):
        return [source]
    options = {key: shared[key] for key in _READING if key in shared} | source
    name = options.pop("name", None)
    keys = shared["placed_by"].key if "placed_by" in shared else None
    options["text"] = [*listed(keys), *listed(shared.get("incident")), *shared.get("separators", ())]
    return [replace(table, name=name or table.name) for table in read_all(options.pop("source"), **options)]


def _layer(settings: Settings) -> Any:
    options = dict(settings)
    relation, source = options.pop("relation"), options.pop("source")
    if "layers" in options:
        options["layers"] = [_layer(each) for each in options["layers"]]
    makers: dict[str, Any] = {
        "within": gsar.within,
        "close_to": gsar.close_to,
        "nearest": gsar.nearest,
        "count": gsar.count,
    }
    if relation in makers:
        return makers[relation](source, **options)
    return gsar.context(source, relation, **options)
