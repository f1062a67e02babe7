"""Basemaps, which are fetched only when asked for."""

from html import escape
from typing import Any

import xyzservices

from gsar.base.errors import GsarError
from gsar.base.names import unknown


def basemap(tiles: Any, attribution: str | None) -> dict[str, Any] | None:
    """The arguments of `folium.TileLayer` for a provider, its name, or a URL with {z}, {x} and {y}."""
    if tiles is None or tiles is False:
        return None
    if isinstance(tiles, str) and "{z}" in tiles:
        if not attribution:
            raise GsarError("Tiles from a URL need a credit to their publisher. Pass attribution=.")
        return {"tiles": tiles, "attr": escape(attribution), "subdomains": "abc", "max_native_zoom": 19}
    provider = tiles if isinstance(tiles, xyzservices.TileProvider) else _named(str(tiles))
    if provider.requires_token():
        raise GsarError(
            f"The tiles {provider.name!r} need a key. Pass an xyzservices provider that has yours, or a URL."
        )
    return {
        "tiles": provider.build_url(fill_subdomain=False, scale_factor="{r}"),
        "attr": escape(attribution) if attribution else provider.html_attribution,
        "subdomains": provider.get("subdomains", "abc"),
        "max_native_zoom": provider.get("max_zoom", 18),
    }


def _named(name: str) -> Any:
    try:
        return xyzservices.providers.query_name(
            "OpenStreetMap.Mapnik" if name.casefold() == "openstreetmap" else name
        )
    except ValueError:
        raise unknown(name, xyzservices.providers.flatten(), "tile provider") from None
