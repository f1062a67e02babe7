"""Generalized Spatial Association Rules: join events to their surroundings, mine rules, and map them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gsar.base.errors import GsarError, GsarWarning, LimitError
from gsar.base.limits import limits

__version__ = "0.1.0"
__all__ = [
    "GsarError",
    "GsarWarning",
    "Item",
    "LimitError",
    "Rule",
    "Rules",
    "Sequences",
    "Transactions",
    "baskets",
    "close_to",
    "context",
    "count",
    "grid",
    "itemsets",
    "keyed",
    "limits",
    "mine",
    "nearest",
    "relate",
    "sequences",
    "set_threads",
    "table",
    "within",
]

if TYPE_CHECKING:
    from gsar.base.runtime import set_threads
    from gsar.encoding.baskets import baskets
    from gsar.encoding.items import Item
    from gsar.encoding.layers import close_to, context, count, keyed, nearest, within
    from gsar.encoding.relate import relate, table
    from gsar.encoding.transactions import Transactions
    from gsar.rules.mine import itemsets, mine
    from gsar.rules.rules import Rule, Rules
    from gsar.rules.sequences import Sequences, sequences
    from gsar.spatial import grid
else:
    # Loaded on first use, so that `gsar --help` need not wait for pandas and Numba.
    _HOMES = {
        "base.runtime": "set_threads",
        "encoding.baskets": "baskets",
        "encoding.items": "Item",
        "encoding.layers": "close_to context count keyed nearest within",
        "encoding.relate": "relate table",
        "encoding.transactions": "Transactions",
        "rules.mine": "itemsets mine",
        "rules.rules": "Rule Rules",
        "rules.sequences": "Sequences sequences",
        "spatial": "grid",
    }

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names.split():
                return globals().setdefault(name, getattr(import_module(f"gsar.{home}"), name))
        raise AttributeError(f"module 'gsar' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
