import shutil
from typing import NamedTuple

import pytest

from gsar.jobs.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run the command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(each) for each in arguments])
        out, err = capsys.readouterr()
        return Result(status, out, "".join(line for line in err.splitlines(True) if "compiling" not in line))

    return run


@pytest.fixture
def folder(sample, tmp_path):
    """A copy of the sample, to write job files beside."""
    return shutil.copytree(sample, tmp_path / "sample")


@pytest.fixture
def write(folder):
    def write(name, text):
        (folder / name).write_text(text, encoding="utf-8")
        return folder / name

    return write
