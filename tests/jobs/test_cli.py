import re
import subprocess
import sys

import pandas as pd
import pytest

import gsar
from tests.jobs.texts import TOML, changed

BASKETS = "tea,bun\n" * 4 + "tea\n" + "soap\n" * 5


def test_the_demo_prints_rules_and_writes_its_report_here(command, tmp_path):
    result = command("demo")
    assert (result.status, result.err) == (0, "")
    assert "synthetic" in result.out
    assert re.search(r"Market St.*OFFGEN=Robbery", result.out)
    assert str(tmp_path / "gsar_demo.html") in result.out
    assert "synthetic" in (tmp_path / "gsar_demo.html").read_text(encoding="utf-8")


def test_help_loads_no_library():
    call = [sys.executable, "-X", "importtime", "-m", "gsar", "--help"]
    done = subprocess.run(call, capture_output=True, text=True, check=True)
    words = set((done.stdout + done.stderr).split())
    assert {"demo", "run", "convert", "baskets"} <= words
    assert not words & {"numpy", "pandas", "numba"}


def test_compiling_is_announced_once_and_only_when_it_happens(capsys):
    import numba

    from gsar.jobs.cli import _compile_notice

    double, triple = numba.njit(lambda n: 2 * n), numba.njit(lambda n: 3 * n)
    for expected in (1, 0):
        with _compile_notice():
            assert double(1) + triple(1) == 5
        assert capsys.readouterr().err.count("compiling") == expected


def test_baskets_in_one_line(command, write, tmp_path):
    options = ["--min-count", 2, "--predict", "bun", "--by", "conviction", "--export", "rules.csv"]
    result = command("baskets", write("till.txt", BASKETS), *options)
    assert re.search(r"tea +bun +4 +50\.00 +40\.00 +80\.00 +10\.00 +2\.000 +3\.00", result.out)
    assert pd.read_csv(tmp_path / "rules.csv")["conditions"].tolist() == ["tea"]


def test_groceries(command, real):
    options = ["--min-support", 0.006, "--min-confidence", 0.25, "--min-lift", 0, "--top", 1]
    printed = command("baskets", real / "baskets" / "groceries.csv", *options).out
    assert "463 rules from 9,835 baskets" in printed
    assert re.search(r"herbs +root vegetables .* 3\.956", printed)


def test_no_rules_is_a_result(command, write):
    result = command("baskets", write("till.txt", BASKETS), "--min-count", 2, "--min-lift", 50)
    assert result.status == 0
    assert result.out.startswith("0 rules")
    assert "lift" in result.out


def test_labels_cannot_command_the_terminal(command, write):
    printed = command(
        "baskets", write("till.txt", BASKETS.replace("bun", "b\x1b[2Jun")), "--min-count", 2
    ).out
    assert "b?[2Jun" in printed


def test_a_limit_can_be_changed(command, write, monkeypatch):
    monkeypatch.setattr(gsar.limits, "job_bytes", 10)
    assert "--limit" in command("run", write("job.toml", TOML)).err
    assert command("run", write("job.toml", TOML), "--limit", "job_bytes=1000").status == 0


def test_a_warning_is_one_line(command, write):
    write("few.csv", "lon,lat,OFFGEN\n-117.4,47.67,a\n-117.4,47.7,b\n,,b\n")
    text = changed(TOML, '["drugs.shp", "robbery.shp", "vehicle_theft.shp"]', '"few.csv"')
    result = command("run", write("job.toml", text))
    assert result.status == 0
    assert re.fullmatch(r"gsar: warning: .*\n", result.err)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tracts.shp", "tract.shp", "no file"),
        ("tracts.shp", "https://example.invalid/tracts.zip", "no file"),
        ("MALE_FEMAL", "MALE_FEMALE", "Did you mean 'MALE_FEMAL'"),
        ("0.05", "10", "min_count"),
        ("[rules]", "[print]\nby = 'lfit'\n[rules]", "Did you mean 'lift'"),
    ],
)
def test_an_error_is_one_line(command, write, old, new, message):
    result = command("run", write("job.toml", changed(TOML, old, new)))
    assert result.status == 1
    assert re.fullmatch(f"gsar: error: .*{message}.*\n", result.err)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run none.toml", "no file none.toml"),
        ("run crimes.csv", ".toml"),
        ("run a.toml --mapspec b.sps", "goes with SPSS syntax"),
        ("demo --limit rule=5", "Did you mean 'rules'"),
        ("demo --output none", "no folder"),
    ],
)
def test_wrong_arguments(command, arguments, message):
    result = command(*arguments.split())
    assert result.status == 1
    assert message in result.err


def test_traceback_on_request(command):
    with pytest.raises(gsar.GsarError, match="no file"):
        command("run", "none.toml", "--traceback")
