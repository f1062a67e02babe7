"""The examples in the manual and the notebooks run, and the manual's links lead somewhere."""

import re
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import nbclient
import nbformat
import pytest

import gsar

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
REAL_FILES = re.compile(r"Crime_201|groceries|Soho|zaki|BMS1|GSAR_DATA")
plt.switch_backend("agg")


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples(page, sample, tmp_path, monkeypatch, request):
    """They run beside the sample's files, and may use the `data` and `rules` of the guide's first example."""
    shutil.copytree(sample, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(examples(ROOT / "docs" / "guide.md")[0], names)
    assert len(names["rules"]) > 0
    for example in examples(page):
        if REAL_FILES.search(example):
            for path in request.getfixturevalue("real").glob("*/*"):
                if not (tmp_path / path.name).exists():
                    (tmp_path / path.name).symlink_to(path)
        exec(compile(example, page.name, "exec"), names)
    plt.close("all")


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_manual_has_every_public_name_and_limit():
    api, limits = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("api.md", "limits.md"))
    methods = [name for kind in (gsar.Rules, gsar.Sequences) for name in vars(kind) if name[0] != "_"]
    assert [name for name in {*gsar.__all__, *methods} - {"ruleset"} if f"`{name}" not in api] == []
    for name in gsar.limits.__slots__:
        assert f"| `{name}` | {getattr(gsar.limits, name):,} |" in limits


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_notebooks(path, sample, tmp_path, monkeypatch, request):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in code)
    if REAL_FILES.search(str(code)):
        monkeypatch.setenv("GSAR_DATA", str(request.getfixturevalue("real").resolve()))
    shutil.copytree(sample, tmp_path / "data" / sample.name)
    (tmp_path / "notebooks").mkdir()
    nbclient.execute(notebook, cwd=tmp_path / "notebooks", timeout=600)
    assert [each for cell in code for each in cell.outputs if each.get("name") == "stderr"] == []
