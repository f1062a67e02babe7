import os
import shutil

import pytest

import gsar

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, so it stops after each module."""
    chromium = shutil.which("chromium")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("chromium is not on PATH")
    assert chromium, "CI must install chromium"
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a saved page with no network. Any console message or request fails the test."""
    context = browser.new_context(offline=True, viewport={"width": 1366, "height": 800})
    faults = []

    def opened(path, **viewport):
        page = context.new_page()
        if viewport:
            page.set_viewport_size(viewport)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]", state="attached", timeout=20_000)
        return page

    yield opened
    context.close()
    assert faults == []


@pytest.fixture(scope="session")
def crimes(sample):
    return gsar.relate(
        [sample / f"{name}.shp" for name in ("drugs", "robbery", "vehicle_theft")],
        gsar.within(sample / "tracts.shp", name="tract", label="TRACT", fields=["POPDENSITY", "RATIO_MF"]),
        gsar.close_to(sample / "streets.shp", "500 ft", name="street", label="Location"),
        fields=["OFFGEN"],
        times={"time": "REPORTED"},
    )


@pytest.fixture(scope="session")
def rules(crimes):
    return gsar.mine(
        crimes, conditions=["tract", "street", "time.hour"], predictions=["OFFGEN"], min_count=12
    )
