"""How Fusewire's Numba kernels are compiled and cached."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

import fusewire.protocol

Function = TypeVar("Function", bound=Callable[..., Any])


def rule(function: Function) -> Function:
    """A plain function that kernels can call too. It may not allocate, so it skips reference counting."""
    return cast(Function, register_jitable(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)(function))


def kernel(function: Function) -> Function:
    """An entry point from Python, compiled on first use and cached on disk."""
    return _compile(function, nogil=False)


def long_kernel(function: Function) -> Function:
    """One that can take seconds, so other threads run meanwhile. For a short one, the handover costs more."""
    return _compile(function, nogil=True)


def _compile(function: Function, *, nogil: bool) -> Function:
    # Numba's cache watches only the kernel's own file. Its name in the cache covers the rest.
    folders = (Path(inspect.getfile(function)).parent, Path(fusewire.protocol.__file__).parent)
    function.__qualname__ += "_" + _fingerprint(folders)
    try:
        return cast(Function, numba.njit(cache=True, nogil=nogil)(function))
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        return cast(Function, numba.njit(nogil=nogil)(function))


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
