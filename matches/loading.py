"""Loading a bot's file, which may import the files beside it whatever they are called.

A bot that is alone in its process is imported the ordinary way, with its folder last on `sys.path`. But there a
`random.py` would lose to the library's, and two bots in one process would share one `tactics.py`. So such files go
in a package with a private name, where only the import statements of the bot's own folder look.
"""

import builtins
import importlib.metadata
import importlib.util
import inspect
import itertools
import pkgutil
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from fusewire.agent_api import Bot
from fusewire.protocol import FusewireError

_numbers = itertools.count()


def load_bot(path: str | PathLike[str], *, alone: bool = False) -> type[Bot]:
    """Return the one Bot subclass in a Python file.

    If it is `alone` in this process, its modules have their ordinary names, which `pickle` and `multiprocessing` need.
    Otherwise each call loads it, and the files beside it, anew.
    """
    file = Path(path).absolute()
    if not file.is_file():
        raise FusewireError(f"there is no file {str(path)!r}: check the path")
    module = BotImporter(file, alone=alone).import_bot()
    bots = {value for value in vars(module).values() if inspect.isclass(value) and issubclass(value, Bot)}
    own = [bot for bot in bots if bot.__module__ == module.__name__]
    leaves = [bot for bot in own if not any(bot in other.__mro__[1:] for other in own)]
    if len(leaves) != 1:
        names = ", ".join(sorted(bot.__name__ for bot in leaves)) or "none"
        raise FusewireError(f"A bot's file must define one subclass of Bot, and this has {names}.")
    return leaves[0]


class _Loader(SourceFileLoader):
    """This loader gives a bot's module the import hook of its folder."""

    def __init__(self, name: str, path: str, its_builtins: Mapping[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = its_builtins

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)


class BotImporter:
    """Making one lets this process import what is beside a bot's file."""

    def __init__(self, file: Path, *, alone: bool) -> None:
        self._file, self._path, self._alone = file, str(file.parent), alone
        self._package = f"fusewire_bot_{next(_numbers)}"
        self._private_name = f"{self._package}.{file.stem.replace('.', '_')}"
        self._is_private = cache(self._decide)
        self._builtins: Mapping[str, Any] | None = None
        self._installed = {  # by `pip install --target`
            each.parts[0].removesuffix(".py")
            for distribution in importlib.metadata.distributions(path=[self._path])
            if distribution.read_text("INSTALLER")
            for each in distribution.files or ()
        }
        spec = ModuleSpec(self._package, None, is_package=True)
        spec.submodule_search_locations = [self._path]
        sys.modules[self._package] = importlib.util.module_from_spec(spec)
        sys.meta_path.insert(0, self)
        if alone:
            sys.path.append(self._path)
        PathFinder.invalidate_caches()
        if not alone or any(self._is_private(each.name) for each in pkgutil.iter_modules([self._path])):
            self._builtins = {**vars(builtins), "__import__": self._import}

    def import_bot(self) -> ModuleType:
        name = self._file.stem
        beside = self._beside(name) if "." not in name else None
        is_ordinary = self._alone and beside and beside.origin == str(self._file) and not self._is_private(name)
        return importlib.import_module(name if is_ordinary else self._private_name)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if name == self._private_name:
            loader = SourceFileLoader(name, str(self._file))
            spec = importlib.util.spec_from_file_location(
                name, self._file, loader=loader, submodule_search_locations=None
            )
        elif top == self._package:
            spec = PathFinder.find_spec(name, path)
        elif name == top and self._is_library(top):
            return self._beside(top)
        elif self._alone and self._builtins and self._is_own(top):
            spec = PathFinder.find_spec(name, path)
        else:
            return None
        if spec and self._builtins and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self._builtins)
        return spec

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] | None = (), level: int = 0
    ) -> ModuleType:
        # C code imports for itself through its caller's hook, and passes an empty list, which no statement does.
        if level or fromlist == [] or not self._holds(name, (globals or {}).get("__name__")):
            return builtins.__import__(name, globals, locals, fromlist, level)
        return builtins.__import__(name, {"__package__": self._package}, None, fromlist, 1)

    def _holds(self, name: str, importer: str | None) -> bool:
        top, dotted, _ = name.partition(".")
        beside = self._beside(top)
        if beside is None or (dotted and (top == "fusewire" or beside.submodule_search_locations is None)):
            return False
        if beside.loader and importer != f"{self._package}.{top}":
            return self._is_private(top)
        # As in Python, a folder with no __init__.py gives way to a library. So does a file that imports its own name.
        return self._is_private(top) and _ordinary_source(top) in (None, _source_of(beside))

    def _decide(self, top: str) -> bool:
        """Decide whether the neighbour of this name is imported under the private name."""
        beside = self._beside(top)
        if beside is None:
            return False
        is_ordinary = _ordinary_source(top) == _source_of(beside)
        if _is_compiled(beside) and (is_ordinary or top in self._installed):
            return False  # it imports itself by name from C, so a process can have only one copy
        return not (self._alone and is_ordinary)

    def _is_library(self, top: str) -> bool:
        """A library beside the bot comes before an installed one, as in Python, unless that is already loaded."""
        beside = None if top in sys.stdlib_module_names else self._beside(top)
        return bool(beside and beside.loader and (top in self._installed or _is_compiled(beside)))

    def _is_own(self, top: str) -> bool:
        if top in sys.stdlib_module_names or self._is_library(top) or not (beside := self._beside(top)):
            return False
        found = PathFinder.find_spec(top)
        return found is not None and _source_of(found) == _source_of(beside)

    def _beside(self, top: str) -> ModuleSpec | None:
        return PathFinder.find_spec(top, [self._path])


def _is_compiled(package: ModuleSpec) -> bool:
    folders = package.submodule_search_locations if package.loader else None
    return any(any(Path(folder).rglob(f"*{EXTENSION_SUFFIXES[-1]}")) for folder in folders or ())


def _ordinary_source(top: str) -> str | None:
    """Find where an ordinary import of this name leads."""
    spec = getattr(sys.modules[top], "__spec__", None) if top in sys.modules else importlib.util.find_spec(top)
    return _source_of(spec) if spec else None


def _source_of(spec: ModuleSpec) -> str | None:
    return spec.origin or next(iter(spec.submodule_search_locations or ()), None)
