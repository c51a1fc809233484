"""Lets a new module of pages, commands or tables take effect without being listed anywhere."""

from importlib import import_module
from pkgutil import walk_packages
from types import ModuleType
from typing import Any


def modules_in(package: str) -> list[ModuleType]:
    found = walk_packages(import_module(package).__path__, f"{package}.")
    return [import_module(module.name) for module in found if "__" not in module.name]


def declared_in(package: str, name: str) -> list[Any]:
    """What the package's modules have under this name, each once."""
    values = (getattr(module, name) for module in modules_in(package) if hasattr(module, name))
    return list({id(value): value for value in values}.values())
