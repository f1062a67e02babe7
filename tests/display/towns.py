"""Small synthetic inputs, and a reader of the data inside a page."""

import base64
import json
import re
import zlib

import geopandas
import numpy as np
import pyproj
import shapely

import gsar

CRS, WEST, SOUTH = 32611, 470_000, 5_280_000
AWKWARD = [
    "O'Neil St",
    "C:\\2019",
    "<b>x",
    "</script>",
    "a `tick` ${1}",
    "age<18",
    "$5-$10",
    "{{ 1+1 }}",
    "A {% B",
    "<!--<script>",
]


def town(labels, each=30, **columns):
    """A row of 1 km squares. Each is named by a label, and four in five of its events are of that kind."""
    rng, square = np.random.default_rng(0), np.repeat(np.arange(len(labels)), each)
    kinds = np.array(labels, object)[(square + (np.arange(len(square)) % 5 == 0)) % len(labels)]
    x, y = rng.uniform(50, 950, (2, len(square)))
    points = shapely.points(WEST + 1000 * square + x, SOUTH + y)
    wests = WEST + 1000 * np.arange(len(labels))
    zones = shapely.box(wests, SOUTH, wests + 1000, SOUTH + 1000)
    return (
        geopandas.GeoDataFrame({"kind": kinds, **columns}, geometry=points, crs=CRS),
        geopandas.GeoDataFrame({"name": labels}, geometry=zones, crs=CRS),
    )


def town_rules(events, zones, fields=("kind",), **options):
    data = gsar.relate(events, gsar.within(zones, name="zone", label="name"), fields=list(fields))
    roles = {"conditions": ["zone"], "predictions": ["kind"], "min_count": 10}
    return gsar.mine(data, **roles | options)


def page_data(path):
    """The page's JSON, with its arrays unpacked."""

    def unpacked(value):
        if "packedType" not in value:
            return value
        dtype = np.dtype(value["packedType"])
        planes = np.frombuffer(zlib.decompress(base64.b64decode(value["bytes"])), np.uint8)
        return planes.reshape(dtype.itemsize, -1).T.copy().view(dtype).ravel()

    text = re.search(r'<script type="application/json"[^>]*>(.*?)</script>', path.read_text("utf-8"))[1]
    return json.loads(text, object_hook=unpacked)


def legend_counts(page):
    return [int(text.replace(",", "")) for text in page.locator(".gsar-classes b").all_text_contents()]


def quarters(rule, total):
    """From a row of `to_frame`: both sides, the conditions alone, the prediction alone, and neither."""
    both, condition, prediction = rule["count"], rule["condition_count"], rule["prediction_count"]
    return [both, condition - both, prediction - both, total - condition - prediction + both]


def colours_at(page, points):
    """The canvas's (red, green, blue) at each point of a GeoSeries, or None for those out of view."""
    script = """points => {
      const { map, canvas } = document.querySelector(".leaflet-container").ruleMap;
      const frame = map.getContainer(), outer = frame.getBoundingClientRect();
      const box = canvas.getBoundingClientRect();
      const image = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
      return points.map(([lon, lat]) => {
        if (!map.getBounds().contains([lat, lon])) return null;
        const at = map.project([lat, lon]).subtract(map.getPixelBounds().min);
        const ratio = canvas.width / box.width;
        const x = Math.floor((at.x + outer.left + frame.clientLeft - box.left) * ratio);
        const y = Math.floor((at.y + outer.top + frame.clientTop - box.top) * ratio);
        return [...image.slice(4 * (y * canvas.width + x), 4 * (y * canvas.width + x) + 3)];
      });
    }"""
    return page.evaluate(script, shapely.get_coordinates(points.to_crs(4326)).tolist())


def hover(page, point):
    """Moves the mouse to the one point of a GeoSeries, and returns the tooltip's text."""
    to_degrees = pyproj.Transformer.from_crs(point.crs, 4326, always_xy=True)
    lon, lat = to_degrees.transform(*shapely.get_coordinates(point)[0])
    script = "at => document.querySelector('.leaflet-container').ruleMap.map.latLngToContainerPoint(at)"
    page.locator(".leaflet-container").hover(position=page.evaluate(script, [lat, lon]))
    return page.locator(".gsar-tooltip").inner_text()
