import gzip
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import gsar
from tests.worlds import counts, rows

LISTS = [["milk", "bread"], ["milk"], ["eggs", "bread", "milk"]]
PADDED = [each + [np.nan] * (3 - len(each)) for each in LISTS]
ONE_HOT = pd.DataFrame({"milk": [1, 3, 1], "bread": [2, 0, 0.5], "eggs": [np.nan, -1, 12]})
LONG = pd.DataFrame(
    {"order": [7, 9, 7, 8, 8, 8, 8], "product": ["milk", "milk", "bread", "eggs", "bread", "milk", "eggs"]}
)


@pytest.mark.parametrize(
    "source",
    [
        LISTS,
        [set(each) for each in LISTS],
        pd.Series(LISTS),
        pd.DataFrame({"items": LISTS}),
        dict(zip("abc", LISTS, strict=True)),
        [["milk ", "bread", "milk", None], ["Milk", np.nan, ""], ("eggs", " bread", "milk")],
        pd.DataFrame(PADDED),
        pd.DataFrame(PADDED, columns=["Item 1", "Item 2", "Item 3"]),
        ONE_HOT,
        ONE_HOT > 0,
        (ONE_HOT > 0).astype(pd.SparseDtype(bool, False)),
        (ONE_HOT > 0).replace({True: "yes", False: "no"}),
    ],
)
def test_every_shape_gives_the_same_rows(source):
    assert rows(gsar.baskets(source)) == [set(each) for each in LISTS]


def test_generators_and_long_tables():
    expected = [set(each) for each in LISTS]
    assert rows(gsar.baskets(iter(each) for each in LISTS)) == expected
    assert rows(gsar.baskets(LONG, basket="order", item="product")) == expected
    assert rows(gsar.baskets(["milk;bread", "milk", "eggs; bread;milk"], separator=";")) == expected


def test_files(tmp_path):
    (tmp_path / "b.csv").write_text("milk,bread\nmilk\neggs, bread,milk\n")
    (tmp_path / "b.dat.gz").write_bytes(gzip.compress(b"milk bread \nmilk \neggs bread milk \n"))
    LONG.to_csv(tmp_path / "long.csv", index=False)
    expected = [set(each) for each in LISTS]
    assert rows(gsar.baskets(tmp_path / "b.csv")) == rows(gsar.baskets(tmp_path / "b.dat.gz")) == expected
    assert rows(gsar.baskets(tmp_path / "long.csv", basket="Order", item="product")) == expected


def test_a_file_with_a_header_is_a_table(tmp_path):
    path, expected = tmp_path / "b.csv", [set(each) for each in LISTS] * 4
    one_hot = pd.concat([(ONE_HOT > 0).astype(int)] * 4, ignore_index=True)
    for frame in one_hot, one_hot.set_axis([f"order {at}" for at in range(12)]).rename_axis("id"):
        frame.to_csv(path)
        assert rows(gsar.baskets(path)) == expected
    for short in one_hot.head(3), one_hot.head(3).map("NY".__getitem__):
        short.to_csv(path, index=False)
        assert rows(gsar.baskets(path)) == expected[:3]
    pd.DataFrame(PADDED * 4, columns=["Item 1", "Item 2", "Item 3"]).to_csv(path, index=False)
    with pytest.warns(gsar.GsarWarning, match="are a heading"):
        assert rows(gsar.baskets(path)) == expected
    pd.concat([LONG] * 2).to_csv(path, index=False)
    with pytest.raises(gsar.GsarError, match="basket= and item="):
        gsar.baskets(path)
    assert len(gsar.baskets(path, separator=",")) == 2 * len(LONG) + 1


@pytest.mark.parametrize("kind", [scipy.sparse.csr_matrix, scipy.sparse.coo_array, np.array])
def test_matrices_number_their_items(kind):
    assert rows(gsar.baskets(kind([[0, 2, 0], [1, 0, 0]]))) == [{"1"}, {"0"}]


def test_padded_rows_of_item_numbers_and_mixed_types():
    assert rows(gsar.baskets(pd.DataFrame([[11, 12], [12, np.nan]]))) == [{"11", "12"}, {"12"}]
    assert rows(gsar.baskets([[1, "1", 1.0, "a"], [2.5]])) == [{"1", "a"}, {"2.5"}]


def test_case_is_folded_unless_it_matters():
    assert counts(gsar.baskets([["a"], ["A"], ["a"]])) == {"a": 3}
    assert counts(gsar.baskets([["a"], ["A"], ["a"]], match_case=True)) == {"a": 2, "A": 1}
    assert counts(gsar.baskets([["y", "n"]])) == {"y": 1, "n": 1}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (["milk", "bread"], "must be a list of items"),
        (LONG, "basket= and item="),
        ([], "no items"),
        (5, "must be lists"),
    ],
)
def test_what_is_no_basket(source, message):
    with pytest.raises(gsar.GsarError, match=message):
        gsar.baskets(source)


def test_no_dense_matrix_is_built():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"order": np.arange(500_000) // 5, "product": rng.integers(0, 50_000, 500_000)})
    tracemalloc.start()
    data = gsar.baskets(frame, basket="order", item="product")
    found = gsar.mine(data, min_count=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(data) == 100_000
    assert len(found) > 0
    assert peak < 100_000 * 50_000 / 8 / 2


def test_virtual_items_and_value():
    frame = LONG.assign(
        store=["North", "South", "North", *["South"] * 4],
        at=["2015-01-03 08:00", "2015-01-05 19:00", "2015-01-03 08:00", *["2015-01-05 09:00"] * 4],
        price=[1, 1, 2, 4, 2, 1, 4],
    )
    options = {
        "basket": "order",
        "item": "product",
        "value": "price",
        "taxonomy": {"fresh": ["milk", "eggs"]},
    }
    data = gsar.baskets(frame, fields="store", times="at", **options)
    assert {"store=North", "at.weekday=Saturday", "at.hour=morning", "fresh"} <= rows(data)[0]
    found = gsar.mine(data, conditions="bread", predictions=["milk", "fresh"], min_count=2)
    assert found.top(2, by="value").to_frame()[["predictions", "value"]].to_numpy().tolist() == [
        ["fresh", 14],
        ["milk", 6],
    ]
    assert found.events(1).index.tolist() == [7, 8]
    assert len(gsar.mine(data.where(store="South"), min_count=1).to_frame()["value"]) > 0


def test_rows_with_no_basket_are_counted():
    with pytest.warns(gsar.GsarWarning, match="1 of 3 rows name no basket"):
        data = gsar.baskets(pd.DataFrame({"b": ["x", None, "x "], "i": list("pqr")}), basket="b", item="i")
    assert rows(data) == [{"p", "r"}]


def test_groceries(real):
    data = gsar.baskets(real / "baskets/groceries.csv")
    assert (len(data), len(data.items()), counts(data)["whole milk"]) == (9835, 169, 2513)
    assert "density of 0.02609" in str(data.summary())
    found = gsar.mine(data, min_support=0.006, min_confidence=0.25, min_lift=0)
    assert np.bincount([len(rule.conditions) for rule in found]).tolist() == [0, 150, 297, 16]
    (best,) = found.top(1)
    assert (best.conditions[0].label, best.predictions[0].label) == ("herbs", "root vegetables")
    assert (best.support, best.confidence, best.lift) == pytest.approx((0.007015760, 0.43125, 3.956477))
    assert len(found.filter(items="berries")) == 4


def test_groceries_at_several_levels(real):
    levels = pd.read_csv(real / "baskets/groceries_taxonomy.csv")
    data = gsar.baskets(real / "baskets/groceries.csv", taxonomy=real / "baskets/groceries_taxonomy.csv")
    sausages = set(levels["labels"][levels["level2"] == "sausage"])
    lines = (real / "baskets/groceries.csv").read_text().splitlines()
    assert counts(data)["level2=sausage"] == sum(bool(sausages & set(line.split(","))) for line in lines)
    assert counts(data)["sausage"] == 924
    assert gsar.mine(data, min_support=0.02).to_frame()["confidence"].max() < 1
