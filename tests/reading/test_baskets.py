import gzip

import pandas as pd
import pytest

from gsar.base.errors import GsarError, GsarWarning
from gsar.reading import TableError, read_baskets

BASKETS = [["whole milk", "café"], ["rye"], ["café", "rye", "whole milk"]]
CLEAN = "whole milk,café\nrye\ncafé,rye,whole milk\n"


def lists(path, content=None, **options):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    baskets, names = read_baskets(path, **options)
    assert len(set(names)) == len(names)
    return [[names[code] for code in baskets.at(row)] for row in range(baskets.length)]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\r\n\r\n"),
        CLEAN.replace("café", '"café"'),
        CLEAN.replace(",", " ").replace("whole milk", '"whole milk"'),
        CLEAN.encode("cp1252"),
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode()),
    ],
)
def test_as_the_clean_file(tmp_path, content):
    assert lists(tmp_path / "baskets.txt", content) == BASKETS


def test_separators(tmp_path):
    assert lists(tmp_path / "a.dat", "1 2  3 \n\n02\n") == [["1", "2", "3"], ["02"]]
    assert lists(tmp_path / "a.csv", "whole milk\nrye bread\n") == [["whole milk"], ["rye bread"]]
    assert lists(tmp_path / "a.csv", '"salt, sea";rye\n') == [["salt, sea", "rye"]]
    assert lists(tmp_path / "a.txt", "a,b/c\n", separator="/") == [["a,b", "c"]]


@pytest.mark.parametrize("heading", ["Till report,,\n,,\n", "# Exported today\n", "Item 1,Item 2,Item 3\n"])
def test_a_heading_is_no_basket(tmp_path, heading):
    with pytest.warns(GsarWarning, match="heading"):
        assert lists(tmp_path / "a.csv", heading + CLEAN * 3) == BASKETS * 3
    assert len(lists(tmp_path / "a.csv", separator=",")) == 10


def test_a_first_basket_of_rare_items_is_kept(tmp_path):
    assert lists(tmp_path / "a.csv", "figs,saffron\n" + CLEAN * 3) == [["figs", "saffron"], *BASKETS * 3]


@pytest.mark.parametrize("content", ["order,product\n" + "1,rye\n2,tea\n" * 5, "rye,tea\n" + "1,\n1,1\n" * 5])
def test_a_table_is_not_taken_for_baskets(tmp_path, content):
    with pytest.raises(TableError, match="basket= and item="):
        lists(tmp_path / "a.csv", content)


def test_excel(tmp_path):
    pd.DataFrame([row + [None] * (3 - len(row)) for row in BASKETS]).to_excel(
        tmp_path / "a.xlsx", header=False, index=False
    )
    assert lists(tmp_path / "a.xlsx") == BASKETS


@pytest.mark.parametrize(("content", "message"), [("", "is empty"), ('a,b\nc,"d\ne\n', "line 2")])
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(GsarError, match=message):
        lists(tmp_path / "a.csv", content)
