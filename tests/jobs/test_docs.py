"""The examples in the manual run."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_toml_examples(command, write, folder):
    write("till.csv", "receipt,product\n1,tea\n1,bun\n2,tea\n2,bun\n3,soap\n")
    crimes, baskets = (command("run", write("job.toml", text)) for text in examples("jobs.md", "toml"))
    assert "Market St" in crimes.out
    assert (folder / "crimes.html").exists()
    assert "2 rules from 3 baskets" in baskets.out


def test_the_spss_example(command, write, folder, tmp_path):
    (text,) = examples("spss.md", "spss")
    printed = command("run", write("job.sps", text), "--mapspec", folder / "mapspec.sps").out
    assert re.search(r"5\.88 +22\.75.*19\.49 +72\.94", printed, re.DOTALL)
    assert (tmp_path / "job.html").exists()
