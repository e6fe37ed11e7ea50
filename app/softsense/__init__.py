"""Soft sensors for process plants."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from softsense.client import Client as Client
    from softsense.offline import load as load

# Each name's module is imported on first use, so that importing the package costs nothing.
_HOMES = {"Client": "softsense.client", "load": "softsense.offline"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
