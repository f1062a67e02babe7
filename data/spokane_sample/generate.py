"""Write the synthetic Spokane sample: python generate.py [folder]

No crime or census figure here is real. Streets and tracts are sketched in feet east and north of a
corner of north-east Spokane, and then turned and moved into state-plane coordinates.
"""

import random
import sys
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import geopandas as gpd
import shapely
from shapely import LineString, Point, affinity

SEED = 816
CRS = "EPSG:2285"  # Washington North, US survey feet
CORNER = (2_483_500, 259_500)
TURN = 2.55  # degrees from grid north to true north, which the streets follow
CLOSE = 500  # feet
MARGIN = 15  # no event is this near a tract's edge or the 500 ft limit, so no count depends on a projection
FIRST_DAY, DAYS = datetime(2009, 1, 1), 455  # to the end of March 2010
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def curve(*points):
    """A line with its corners rounded off."""
    for _ in range(3):
        cut = [
            (x0 + share * (x1 - x0), y0 + share * (y1 - y0))
            for (x0, y0), (x1, y1) in pairwise(points)
            for share in (0.25, 0.75)
        ]
        points = [points[0], *cut, points[-1]]
    return LineString(points)


def line(*points):
    return LineString(points)


STREETS = {
    "Division St": line((0, 900), (0, 19800)),
    "Ruby St": curve((0, 1500), (450, 2100), (450, 2900), (450, 7400), (450, 8200), (0, 8900)),
    "Addison St": line((2000, 9240), (2000, 19800)),
    "Hamilton St": curve((3600, 300), (3600, 8200), (3600, 9000), (3960, 9700), (3960, 10560)),
    "Nevada St": line((3960, 10560), (3960, 19800)),
    "Perry St": line((5600, 4300), (5600, 14520)),
    "Crestline St": line((7920, 6600), (7920, 19800)),
    "Regal St": line((9900, 9240), (9900, 17160)),
    "Greene St": curve((11880, 1900), (11880, 6200), (11880, 7000), (11220, 7700), (11220, 8200)),
    "Market St": line((11220, 8200), (11220, 19800)),
    "Freya St": line((13400, 2500), (13400, 19800)),
    "Havana St": line((15600, 3400), (15600, 9240)),
    "Trent Ave": curve((0, 900), (2400, 300), (6500, 300), (11880, 1900), (15600, 3400)),
    "Mission Ave": line((0, 4300), (15600, 4300)),
    "Upriver Dr": curve(
        (5600, 4300), (7300, 5700), (9300, 5300), (11600, 6300), (13600, 7700), (15600, 7300)
    ),
    "Indiana Ave": line((0, 5500), (5600, 5500)),
    "Illinois Ave": curve((3600, 6600), (7920, 6600), (9300, 6600), (10300, 7500), (11220, 8200)),
    "North Foothills Dr": curve((0, 7900), (1900, 7900), (3300, 8500), (4700, 9240), (5600, 9240)),
    "Euclid Ave": line((5600, 9240), (15600, 9240)),
    "Empire Ave": line((0, 11880), (11220, 11880)),
    "Wellesley Ave": line((0, 14520), (14800, 14520)),
    "Rowan Ave": line((0, 17160), (11220, 17160)),
    "Francis Ave": line((0, 19800), (14300, 19800)),
}
RIVER = curve((5600, 3700), (7400, 5200), (9400, 4800), (11800, 5800), (13700, 7200), (15700, 6800))
# Tracts are the pieces into which these lines cut the city.
BORDERS = [
    *(STREETS[name] for name in ("Division St", "Trent Ave", "Francis Ave", "Euclid Ave")),
    STREETS["North Foothills Dr"],
    RIVER,
    line((15600, 3400), (15600, 10600), (14800, 11900), (14800, 16500), (14300, 17160), (14300, 19800)),
    line((12400, 9240), (12400, 19800)),
    line((7920, 9240), (7920, 19800)),
    line((0, 14520), (12400, 14520)),
    line((3960, 14520), (3960, 19800)),
    line((5600, 0), (5600, 9240)),
    line((5600, 9240), (5600, 11880), (5000, 11880), (5000, 14520)),
]


class Tract(NamedTuple):
    inside: tuple[int, int]  # any point of it
    density: int  # people per square mile
    ratio: float  # males per female
    events: tuple[int, int, int]  # drugs, robberies, vehicle thefts
    late_robberies: int = 0  # how many of its robberies are planted by Market St in the small hours


# Tracts 4 and 5 are the densest, with 218 events and 159 vehicle thefts. Tract 3 alone is of high
# density and low ratio, with 211 events and 48 drug offences. Those are the published counts.
TRACTS = [
    Tract((14000, 12000), 1140, 1.12, (13, 4, 47)),
    Tract((10000, 3000), 1870, 1.04, (10, 3, 19)),
    Tract((2500, 4000), 5930, 0.93, (48, 19, 144)),
    Tract((2500, 12000), 6880, 0.98, (24, 8, 88)),
    Tract((2000, 17000), 7260, 0.89, (21, 6, 71)),
    Tract((6000, 17000), 5610, 0.97, (8, 3, 42)),
    Tract((10000, 17000), 4720, 1.02, (13, 24, 43), 21),
    Tract((10000, 12000), 4390, 1.21, (14, 23, 41), 20),
    Tract((9000, 8000), 3480, 0.94, (7, 5, 30), 3),
    Tract((6500, 12000), 3050, 0.91, (9, 2, 27)),
]
FILES = {"Drugs": "drugs", "Robbery": "robbery", "Vehicle Theft": "vehicle_theft"}
CLASSES = ["very low", "low", "medium", "high", "very high"]
HOURS = [3, 2, 2, 1, 1, 2, 3, 5, 6, 5, 5, 5, 6, 5, 5, 6, 7, 7, 7, 7, 6, 6, 5, 4]  # how busy each hour is
BUSY = ["Division St", "Hamilton St", "Nevada St", "Wellesley Ave", "Francis Ave", "Mission Ave"]


def classes(values):
    """Fifths by rank: two tracts in each."""
    return [CLASSES[sorted(values).index(value) // 2] for value in values]


def tract_shapes():
    pieces = shapely.polygonize(shapely.get_parts(shapely.union_all(BORDERS, grid_size=1))).geoms
    return [next(piece for piece in pieces if piece.contains(Point(tract.inside))) for tract in TRACTS]


def beside(rng, street):
    spot = STREETS[street].interpolate(rng.random(), normalized=True)
    return Point(spot.x + rng.gauss(0, 130), spot.y + rng.gauss(0, 130))


def anywhere(rng):
    """By a busy street, by any street, or on the grid of residential blocks."""
    kind = rng.random()
    if kind < 0.55:
        return beside(rng, rng.choice(BUSY if kind < 0.25 else list(STREETS)))
    return Point(330 * rng.randrange(48) + rng.gauss(0, 25), rng.uniform(0, 19800))


def place(rng, shape, street):
    """A point in the shape: close to `street`, if one is named."""
    inner = shape.buffer(-MARGIN)
    while True:
        point = beside(rng, street) if street else anywhere(rng)
        if not inner.contains(point) or RIVER.distance(point) < 250:
            continue
        distances = {name: each.distance(point) for name, each in STREETS.items()}
        if (
            all(abs(each - CLOSE) > MARGIN for each in distances.values())
            and distances.get(street, 0) < CLOSE
        ):
            return point


def events(rng, shapes):
    for number, (tract, shape) in enumerate(zip(TRACTS, shapes, strict=True), 1):
        for offence, count in zip(FILES, tract.events, strict=True):
            for position in range(count):
                street, hour = None, rng.choices(range(24), HOURS)[0]
                if offence == "Robbery" and position < tract.late_robberies:
                    street, hour = "Market St", rng.randrange(4)
                elif number == 1 and position % 4:
                    street = "Freya St"
                time = FIRST_DAY + timedelta(days=rng.randrange(DAYS), hours=hour, minutes=rng.randrange(60))
                yield offence, WEEKDAYS[time.weekday()], f"{time:%Y-%m-%d %H:%M}", place(rng, shape, street)


def on_the_map(columns, shapes):
    moved = [affinity.translate(affinity.rotate(shape, TURN, (0, 0)), *CORNER) for shape in shapes]
    return gpd.GeoDataFrame(columns, geometry=shapely.transform(moved, lambda xy: xy.round(1)), crs=CRS)


def layers():
    """Each layer of the sample, by the name of its file."""
    shapes = tract_shapes()
    density, ratio = [tract.density for tract in TRACTS], [tract.ratio for tract in TRACTS]
    census = {"TRACT": range(1, 11), "POPDENSITY": density, "RATIO_MF": ratio}
    offences, days, times, points = zip(*events(random.Random(SEED), shapes), strict=True)
    crimes = on_the_map({"OFFGEN": offences, "DAY": days, "REPORTED": times}, points)
    crimes = crimes.sort_values("REPORTED", kind="stable")
    return {
        "tracts": on_the_map(
            {**census, "POPDEN_BIN": classes(density), "MALE_FEMAL": classes(ratio)}, shapes
        ),
        "streets": on_the_map({"Location": list(STREETS)}, STREETS.values()),
        **{file: crimes[crimes["OFFGEN"] == name].reset_index(drop=True) for name, file in FILES.items()},
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for name, frame in layers().items():
        options = {"DBF_DATE_LAST_UPDATE": "2010-03-31", "RESIZE": "YES"}
        frame.to_file(folder / f"{name}.shp", index=False, layer_options=options)
