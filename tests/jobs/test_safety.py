"""What no job file can do: crash the loader, run code, pass the size limit or replace an input."""

import copy
import datetime
import random
import re
import tomllib

import pytest
import tomli_w

import gsar
from gsar.jobs.loading import load, to_toml
from tests.jobs.texts import SYNTAX, TOML, changed

ODD_TEXT = [
    *"/=(),;'\".*+[]{}#\\\n\t -",
    "/*",
    "\n\n",
    ".\n",
    "1e999",
    "nan",
    "-1",
    "9" * 5000,
    "ß",
    "\u2028",
    "\0",
]
ODD_VALUES = [0, -1, 2**70, 0.5, float("inf"), True, "", "*", "\0", "x" * 300, [], {}, [[]], [{}], [1, "a"]]
ODD_VALUES += [{"a": {"b": []}}, {"source": 1}, datetime.date(2010, 1, 1)]


def mangled(rng, text):
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(pieces))
        pieces[at : at + rng.randint(0, 2)] = rng.choices(rng.choice([pieces, ODD_TEXT]), k=rng.randint(0, 2))
    return "".join(pieces)


def loads(file):
    try:
        jobs = load(file)
    except gsar.GsarError:
        return False
    again = file.with_name("again.toml")
    again.write_text(to_toml(jobs[0]), encoding="utf-8")
    assert load(again)[0].settings == jobs[0].settings
    return True


@pytest.mark.parametrize("name", ["job.sps", "job.toml"])
def test_any_text_gives_a_job_that_survives_conversion_or_our_error(write, folder, name):
    whole = {
        "job.sps": (folder / "mapspec.sps").read_text() + SYNTAX,
        "job.toml": (folder / "demo.toml").read_text(),
    }
    rng = random.Random(1)
    assert {loads(write(name, mangled(rng, whole[name]))) for _ in range(500)} == {True, False}


def test_any_value_under_any_key_gives_a_job_or_our_error(write, folder):
    document = tomllib.loads((folder / "demo.toml").read_text())
    outcomes = set()
    for section, held in document.items():
        table = held[0] if isinstance(held, list) else held
        for key in table if isinstance(table, dict) else []:
            original = copy.copy(table[key])
            for table[key] in ODD_VALUES:
                outcomes.add(loads(write("job.toml", tomli_w.dumps(document))))
            table[key] = original
        for value in ODD_VALUES:
            outcomes.add(loads(write("job.toml", tomli_w.dumps(document | {section: value}))))
    assert outcomes == {True, False}


@pytest.mark.parametrize("name", ["job.sps", "job.toml"])
def test_the_size_limit(write, name):
    with pytest.raises(gsar.LimitError, match="job_bytes"):
        load(write(name, " " * (gsar.limits.job_bytes + 1)))


@pytest.mark.parametrize(
    "line", ['fields = ["{}"]', 'where = "{}"', 'scheme = "{}"', 'timezone = "{}"\ntimes = "REPORTED"']
)
def test_values_are_never_run(command, write, tmp_path, line):
    text = changed(TOML, 'fields = ["OFFGEN"]', line.format("open('ran', 'w')")).replace(
        "POPDEN_BIN", "RATIO_MF"
    )
    result = command("run", write("job.toml", text))
    assert result.status == 1
    assert "open('ran', 'w')" in result.err
    assert not list(tmp_path.rglob("ran"))


def test_spss_commands_that_run_code_are_skipped(command, write, folder, tmp_path):
    code = "HOST COMMAND=['echo > ran'].\nBEGIN PROGRAM Python3.\nopen('ran', 'w')\n\nx = 1.\nEND PROGRAM.\n"
    result = command("run", write("job.sps", code + SYNTAX), "--mapspec", folder / "mapspec.sps")
    assert result.out.startswith("Skipped HOST (line 1).\nSkipped BEGIN PROGRAM (line 2).\n\n")
    assert not list(tmp_path.rglob("ran"))


@pytest.mark.parametrize(
    "output",
    ["job.toml", "tracts.shp", "tracts.dbf", "../sample/drugs.shp", "kinds.csv", "link.csv", "hard.csv"],
)
def test_no_output_replaces_an_input(command, write, folder, output):
    kinds = write("kinds.csv", "kind,group\nDrugs,vice\n")
    (folder / "link.csv").symlink_to(kinds)
    (folder / "hard.csv").hardlink_to(kinds)
    text = changed(TOML, "\n\n", '\ntaxonomy = {OFFGEN = "kinds.csv"}\n') + f'[export]\npath = "{output}"'
    job = write("job.toml", text)
    before = {file: file.read_bytes() for file in folder.glob("*.*")}
    result = command("run", job)
    assert result.status == 1
    assert "would overwrite the input" in result.err
    assert {file: file.read_bytes() for file in folder.glob("*.*")} == before


@pytest.mark.parametrize(("paths", "message"), [("a.csv ./a.csv", "Two outputs"), ("out/a.csv", "no folder")])
def test_outputs_are_checked_before_any_work(command, write, paths, message):
    exports = "".join(f'[[export]]\npath = "{each}"\n' for each in paths.split())
    result = command("run", write("job.toml", TOML + exports))
    assert (result.status, result.out) == (1, "")
    assert message in result.err
