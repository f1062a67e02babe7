"""SPATIAL ASSOCIATION RULES: fields, thresholds and outputs, with SPSS's defaults."""

from gsar.jobs.schema import Settings
from gsar.jobs.spss.datasets import Datasets
from gsar.jobs.spss.mapspec import Mapspec
from gsar.jobs.spss.syntax import Command, Subcommand, Term

_SUBCOMMANDS = ("MAPSPEC", "AUTOBINNING", "AGGREGATION", "DATASET", "RULEGENERATION")
_OUTPUTS = ("MODELTABLES", "RULESTABLE", "MAPOUTPUT", "WORDCLOUD", "SAVE")
_SHARES = {
    "MINSUPPORT": ("min_support", 0.05),
    "MINCONDITIONSUPPORT": ("min_condition_support", 0.05),
    "MINCONFIDENCE": ("min_confidence", 0.1),
}
_TABLES = {
    "FIELDTRANSFORMATION": "transformations",
    "RECORDSUMMARY": "records",
    "EVALUATION": "statistics",
    "ITEMFREQ": "items",
    "FIELDFREQ": "fields",
    "EXCLUDEDINPUTS": "excluded",
}
_CRITERIA = {
    "CONFIDENCE": "confidence",
    "RULESUPPORT": "support",
    "LIFT": "lift",
    "CONDSUPPORT": "condition_support",
    "DEPLOYABILITY": "deployability",
}


def plan_of(command: Command) -> Term:
    """The file that /MAPSPEC names."""
    return command.only("MAPSPEC").allow("FILE").one("FILE", "the map specification")


def association_job(command: Command, mapspec: Mapspec, stem: str) -> Settings:
    """The command as a job document, whose report is named after `stem`."""
    command.allow(_SUBCOMMANDS + _OUTPUTS)
    for save in command.every("SAVE"):
        raise save.error("is not supported by gsar. In Python, score new events with rules.predict().")
    generation = command.only("RULEGENERATION")
    generation.allow("MAXCONDITION", "MAXPREDICTION", *_SHARES, "MINLIFT", "EXCLUDE", "ENCODEASSAME")
    datasets = Datasets(command, mapspec)
    for group in generation.groups("ENCODEASSAME"):
        datasets.treat_as_one(group)
    exclude = [datasets.fields_in_rules(group) for group in generation.groups("EXCLUDE")]
    rules = {
        **datasets.roles,
        "exclude": [group for group in exclude if len(group) > 1],
        **{name: generation.number(keyword, default, 0, 1) for keyword, (name, default) in _SHARES.items()},
        "min_lift": generation.number("MINLIFT", 1.2, 0),
        "max_conditions": generation.whole("MAXCONDITION", 5, 9),
        "max_predictions": generation.whole("MAXPREDICTION", 1, 5),
    }
    return {"events": datasets.events, "layers": datasets.layers, "rules": rules, **_outputs(command, stem)}


def _displayed(subcommands: list[Subcommand], by_default: bool, top: int) -> list[Settings]:
    rankings = []
    for each in subcommands:
        each.allow("DISPLAY", "NUMRULES", "CRITERION")
        ranking = {"top": each.whole("NUMRULES", top), "by": each.choice("CRITERION", _CRITERIA)}
        if each.yes("DISPLAY", by_default):
            rankings.append(ranking)
    return rankings


def _outputs(command: Command, stem: str) -> Settings:
    model = command.only("MODELTABLES").allow(*_TABLES)
    tables = [name for keyword, name in _TABLES.items() if model.yes(keyword, True)]
    printed = _displayed(command.every("RULESTABLE"), False, 30)
    maps = _displayed(command.every("MAPOUTPUT") or [command.only("MAPOUTPUT")], True, 5)
    clouds = _displayed(command.every("WORDCLOUD"), True, 10)
    reports = [
        {
            "path": f"{stem}.html" if page == 0 else f"{stem}_page{page + 1}.html",
            **(maps[page] if page < len(maps) else {"show_map": False}),
            "word_cloud": clouds[page] if page < len(clouds) else False,
            "tables": tables,
            "rule_tables": printed,
            "prune": False,  # SPSS shows every rule that passes
            "test": False,
        }
        for page in range(max(len(maps), len(clouds)))
    ]
    return {"print": [*([{"tables": tables}] if tables else []), *printed], "report": reports}
