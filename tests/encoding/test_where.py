import numpy as np
import pytest

import gsar
from tests.worlds import counts, records, town

EVENTS, _, STREETS = town()
EVENTS = EVENTS.set_axis(np.arange(len(EVENTS))[::-1] + 100).assign(shift=np.arange(len(EVENTS)) % 3)


@pytest.fixture(scope="module")
def data():
    return gsar.relate(
        EVENTS, gsar.close_to(STREETS, "100 m", name="street", label="name"), fields=["kind", "loss"]
    )


def test_each_kind_of_clause(data):
    chosen = EVENTS.kind.isin(["Drugs", "Robbery"])
    for narrowed in (
        data.where(kind=["drugs", "Robbery"]),
        data.where({"KIND": ["Drugs", "Robbery"]}),
        data.where(["kind=Drugs", "kind=Robbery"]),
        data.where(chosen),
        data.where(chosen.sort_index()),
        data.where(chosen.to_numpy()),
    ):
        assert narrowed.events.index.equals(EVENTS.index[chosen])
    assert len(data.where(shift=[0, 1], kind="Theft")) == len(EVENTS.query("shift < 2 and kind == 'Theft'"))
    assert len(data.where("street")) == len(data) - records(data)["matched by no feature of street"]


def test_bins_stay_and_the_rest_is_accounted_for(data):
    narrowed = data.where(kind="Drugs")
    assert set(counts(narrowed)) < set(counts(data))
    assert records(narrowed)["left out by where(kind in ['Drugs'])"] == len(data) - len(narrowed)


def test_mistakes(data):
    with pytest.raises(gsar.GsarError, match="Did you mean 'Drugs'"):
        data.where(kind="Drug")
    with pytest.raises(gsar.GsarError, match="No event is left"):
        data.where("kind=Drugs", "kind=Theft")
    with pytest.raises(gsar.GsarError, match="The mask has 2 values"):
        data.where([True, False])
