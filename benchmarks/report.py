"""The report of the City workload: its size, and the time to write and to draw it, beside folium markers.

Run as `python -m benchmarks.report [events]`. Needs Playwright, and chromium on PATH.
"""

import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import folium
from playwright.sync_api import sync_playwright

from benchmarks.city import make_city, mined, related
from benchmarks.harness import best_time, hardware
from tests.display.conftest import FLAGS

MARKERS = 5_000  # folium is timed on this many, since a million markers take many minutes


def write_markers(events, path):
    markers = folium.Map(tiles=None, prefer_canvas=True)
    for point in events.geometry.to_crs(4326):
        folium.CircleMarker([point.y, point.x], radius=3).add_to(markers)
    markers.save(path)


def draw(path, best):
    """Seconds until the page is drawn, and then to draw another rule. Checks the counts on the map."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_context(offline=True, viewport={"width": 1366, "height": 800}).new_page()
        painted = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        page.evaluate(painted)
        opened = time.perf_counter()
        page.dispatch_event("#rules tbody tr", "click")
        page.evaluate(painted)
        redrawn = time.perf_counter()
        if "shows a sample" not in page.inner_text("#chosen"):
            assert page.inner_text(".gsar-key-both b") == f"{best['count']:,}"
        browser.close()
    return opened - start, redrawn - opened


def main(n):
    city = make_city(n)
    rules = mined(related(city))
    with TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "report.html"), Path(folder, "markers.html")
        rules.top(10).report(ours)  # loads the compiled kernels
        written = best_time(lambda: rules.report(ours), repeats=1)
        opened, redrawn = draw(ours, rules.top(1).to_frame().iloc[0])
        some = city.events.head(MARKERS)
        per_marker = best_time(lambda: write_markers(some, theirs), repeats=1) / len(some)
        size, marker_size = ours.stat().st_size, theirs.stat().st_size / len(some)
    print(f"Report of City: {n:,} events, {len(rules):,} rules ({hardware()})")
    for name, value, unit, target in [
        ("size", size / 1e6, "MB", 10),
        ("written in", written, "s", 5),
        ("drawn in", opened, "s", 3),
    ]:
        print(f"  {name:<22}{value:7.2f} {unit:<3} (target {target}{'' if value <= target else ', MISSED'})")
    print(f"  {'another rule drawn in':<22}{redrawn:7.2f} s")
    print(
        f"  per event, folium markers (measured on {len(some):,}) take {marker_size:.0f} bytes: "
        f"{marker_size * n / size:,.0f}x the space and {per_marker * n / written:,.0f}x the time to write"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
