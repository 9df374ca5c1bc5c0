"""How Fusewire's Numba kernels are compiled and cached."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

import fusewire.protocol

Function = TypeVar("Function", bound=Callable[..., Any])
_RULE = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def rule(function: Function) -> Function:
    """A plain function that kernels can call too. It may not allocate, so it skips reference counting."""
    return cast(Function, register_jitable(**_RULE)(function))


def inlined_rule(function: Function) -> Function:
    """A rule that is copied into its callers. That runs faster and compiles slower, so a profile should ask for it."""
    return cast(Function, register_jitable(forceinline=True, **_RULE)(function))


def kernel(function: Function) -> Function:
    """An entry point from Python, compiled on first use and cached on disk."""
    return _compile(function, nogil=False)


def long_kernel(function: Function) -> Function:
    """One that can take seconds, so other threads run meanwhile. For a short one, the handover costs more."""
    return _compile(function, nogil=True)


def long_kernel_over(package: ModuleType) -> Callable[[Function], Function]:
    """For long kernels that call another package's rules or kernels. Like rules, they may not allocate."""
    return partial(_compile, packages=(package,), nogil=True, _nrt=False)


def _compile(function: Function, packages: tuple[ModuleType, ...] = (), **options: bool) -> Function:
    # Numba's cache watches only the kernel's own file. Its name in the cache covers the rest.
    sources: tuple[Any, ...] = (function, fusewire.protocol, *packages)
    folders = tuple(Path(inspect.getfile(source)).parent for source in sources)
    function.__qualname__ += "_" + _fingerprint(folders)
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        return cast(Function, numba.njit(**options)(function))


@cache
def _fingerprint(folders: tuple[Path, ...]) -> str:
    sources = [path for folder in folders for path in sorted(folder.rglob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


@contextmanager
def announcing_compilation(announce: Callable[[], object]) -> Iterator[None]:
    """Call `announce` once if a kernel that is used inside is not in the cache."""
    once = cache(announce)

    class Announcer(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            once()

        def on_end(self, _: object) -> None:
            return

    with event.install_listener("numba:compile", Announcer()):
        yield
