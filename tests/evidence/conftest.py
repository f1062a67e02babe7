import pandas as pd
import pytest

import gsar


@pytest.fixture(scope="session")
def spokane(real):
    """Rules on the real crimes of 2015."""
    folder = real / "spokane"
    data = gsar.relate(
        pd.read_csv(folder / "Crime_2015.csv"),
        gsar.within(folder / "tracts_2000.gpkg", name="tract", fields=["popden", "rmf"]),
        gsar.close_to(folder / "TrafficFlow.shp", "500 ft", name="street", label="StreetName"),
        fields=["OffGen"],
    )
    return gsar.mine(data, predictions=["OffGen"], min_count=50, min_confidence=0.1)
