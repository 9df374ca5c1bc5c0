"""Loading a bot's file, which may import the files beside it whatever they are called.

With its folder on `sys.path`, a `random.py` would either lose to the library's or replace it for gRPC too, and two
bots would share one `tactics.py`. So the folder becomes a package with a private name, and only the import statements
of its own files look there first.
"""

import builtins
import importlib.util
import inspect
import itertools
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from fusewire.agent_api import Bot
from fusewire.protocol import FusewireError

_numbers = itertools.count()


def load_bot(path: str | PathLike[str]) -> type[Bot]:
    """The one Bot subclass in a Python file. Each call loads it, and the files beside it, anew."""
    file = Path(path).absolute()
    if not file.is_file():
        raise FusewireError(f"there is no file {str(path)!r}: check the path")
    module = _Folder(file.parent).run(file)
    bots = {value for value in vars(module).values() if inspect.isclass(value) and issubclass(value, Bot)}
    own = [bot for bot in bots if bot.__module__ == module.__name__]
    leaves = [bot for bot in own if not any(bot in other.__mro__[1:] for other in own)]
    if len(leaves) != 1:
        names = ", ".join(sorted(bot.__name__ for bot in leaves)) or "none"
        raise FusewireError(f"A bot's file must define one subclass of Bot, and this has {names}.")
    return leaves[0]


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, its_builtins: Mapping[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = its_builtins

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)


class _Folder:
    def __init__(self, path: Path) -> None:
        self._path, self._package = str(path), f"fusewire_bot_{next(_numbers)}"
        self._builtins = {**vars(builtins), "__import__": self._import}
        spec = ModuleSpec(self._package, None, is_package=True)
        spec.submodule_search_locations = [self._path]
        sys.modules[self._package] = importlib.util.module_from_spec(spec)
        sys.meta_path.insert(0, self)
        PathFinder.invalidate_caches()

    def run(self, file: Path) -> ModuleType:
        name = f"{self._package}.{file.stem.replace('.', '_')}"
        loader = _Loader(name, str(file), self._builtins)
        spec = importlib.util.spec_from_file_location(name, file, loader=loader, submodule_search_locations=None)
        assert spec
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        loader.exec_module(module)
        return module

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(f"{self._package}.") else None
        if spec and isinstance(spec.loader, SourceFileLoader):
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
        beside = PathFinder.find_spec(top, [self._path])
        if beside is None or (dotted and (top == "fusewire" or beside.submodule_search_locations is None)):
            return False
        if beside.loader and importer != f"{self._package}.{top}":
            return True
        # As in Python, a folder with no __init__.py gives way to a library. So does a file that imports its own name.
        library = importlib.util.find_spec(top)
        return library is None or _source_of(library) == _source_of(beside)


def _source_of(spec: ModuleSpec) -> str | None:
    return spec.origin or next(iter(spec.submodule_search_locations or ()), None)
