"""The report's map as a `folium.Map`, for notebooks."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import folium
from markupsafe import Markup
from xstatic.pkg import jquery

from gsar.display.pages import render
from gsar.display.payload import payload
from gsar.display.publishing import smallest_shown
from gsar.display.scene import MAX_EVENTS, scene
from gsar.display.selection import select
from gsar.display.tiles import basemap
from gsar.evidence.ruleset import RuleSet

_INLINED = ("leaflet", "leaflet_css", "jquery")


class _Verbatim(folium.Element):  # type: ignore[misc]
    """Finished text. Other elements are run as Jinja templates, which would run the user's labels too."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def render(self, **kwargs: Any) -> str:
        return self._text


class _Rules(folium.MacroElement):  # type: ignore[misc]
    def __init__(self, **values: object) -> None:
        super().__init__()
        self._values = values

    def render(self, **kwargs: Any) -> None:
        figure, name = self.get_root(), self.get_name()
        library = Markup(Path(jquery.BASE_DIR, "jquery.min.js").read_text("utf-8"))
        head = render("explore-head.html", jquery=library)
        figure.header.add_child(_Verbatim(head), name="gsar", index=1)  # after the charset, before any plugin
        figure.html.add_child(_Verbatim(render("explore.html", name=name, **self._values)), name=name)
        figure.script.add_child(_Verbatim(f'gsarExplore({self._parent.get_name()}, "{name}");'), name=name)


class _Map(folium.Map):  # type: ignore[misc]
    """Links folium's icon fonts and styles from the web only once an added marker needs them."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.default_js: list[tuple[str, str]] = []
        self.default_css: list[tuple[str, str]] = []

    def render(self, **kwargs: Any) -> None:
        if any(isinstance(each, folium.Icon) for each in _descendants(self)):
            for name, url in folium.Map.default_js:
                if name not in _INLINED:
                    self.add_js_link(name, url)
            for name, url in folium.Map.default_css:
                if name not in _INLINED:
                    self.add_css_link(name, url)
        super().render(**kwargs)


def _descendants(element: Any) -> Iterator[Any]:
    for child in element._children.values():
        yield child
        yield from _descendants(child)


def explore(
    ruleset: RuleSet,
    *,
    by: str | None = None,
    top: int = 5,
    prune: bool = False,
    tiles: Any = None,
    attribution: str | None = None,
    columns: str | Sequence[str] = (),
    max_events: int = MAX_EVENTS,
    publish: bool | int = False,
    **options: Any,
) -> folium.Map:
    """A map with a bar chart of the best rules. Other options, such as `height`, go to `folium.Map`."""
    smallest, tiles = smallest_shown(publish, columns), basemap(tiles, attribution)
    chosen = select(ruleset, by=by, top=top, prune=prune, test=False, smallest=smallest).charted()
    drawn = scene(chosen.listed, smallest=smallest, max_events=max_events)
    defaults = {"zoom_snap": 0.25, "zoom_animation": False, "font_size": "13px"}
    result = _Map(tiles=None, **defaults | options)
    if tiles:
        folium.TileLayer(**tiles, name="Basemap", max_zoom=22).add_to(result)
    result.add_child(
        _Rules(
            chosen=chosen,
            scene=drawn,
            noun=ruleset.data.noun,
            payload=payload(chosen, drawn, columns) | {"tiles": bool(tiles)},
        )
    )
    return result
