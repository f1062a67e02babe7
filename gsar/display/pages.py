"""The parts of a self-contained page: templates, scripts, styles and packed data."""

import base64
import json
import re
import zlib
from functools import cache
from pathlib import Path

import jinja2
import numpy as np
from markupsafe import Markup
from xstatic.pkg import leaflet

from gsar.base.arrays import Array
from gsar.encoding.sentences import percent

ASSETS = Path(__file__).with_name("assets")
_LEAFLET = Path(leaflet.BASE_DIR)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, count="{:,}".format, packed=packed)
    environment.globals.update(asset=asset, leaflet_file=leaflet_file, leaflet_image=leaflet_image)
    return environment


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


def asset(*names: str) -> Markup:
    """Some of gsar's own scripts or styles, one after another."""
    return Markup("\n".join((ASSETS / name).read_text("utf-8") for name in names))


def leaflet_file(name: str) -> Markup:
    """Leaflet's script or style sheet, with no reference left to another file."""
    text = (_LEAFLET / name).read_text("utf-8").partition("//# sourceMappingURL")[0]
    return Markup(re.sub(r"url\(images/(.+?)\)", lambda found: f"url({leaflet_image(found[1])})", text))


def leaflet_image(name: str) -> str:
    return f"data:image/png;base64,{base64.b64encode((_LEAFLET / 'images' / name).read_bytes()).decode()}"


def packed(data: object) -> Markup:
    """JSON that is safe inside a script element, with its arrays compressed for unpack.js."""
    text = json.dumps(data, default=_packed_array, separators=(",", ":"), allow_nan=False)
    return Markup(text.replace("<", "\\u003c"))


def _packed_array(array: Array) -> dict[str, str]:
    """The narrowest type that holds the values, as all first bytes, then all second bytes, and so on."""
    values = array.ravel()
    if values.dtype.kind == "f":
        kind = "float32"
    else:
        low, high = int(values.min(initial=0)), int(values.max(initial=0))
        kinds = ("uint8", "uint16", "int16", "int32")
        kind = next((k for k in kinds if np.iinfo(k).min <= low and high <= np.iinfo(k).max), "float64")
    dtype = np.dtype(kind).newbyteorder("<")
    planes = values.astype(dtype).view(np.uint8).reshape(-1, dtype.itemsize).T
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    deflated = packer.compress(planes.tobytes()) + packer.flush()
    return {"packedType": kind, "bytes": base64.b64encode(deflated).decode()}
