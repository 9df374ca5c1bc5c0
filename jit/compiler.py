"""The decorators that compile kernels and the rules that they call, and the cache that keeps them on disk."""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, codegen, compiler, event
from numba.extending import is_jitted, register_jitable

import fusewire.protocol

Function = TypeVar("Function", bound=Callable[..., Any])


class _RuleLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A rule's LLVM code, which is only ever linked into kernels.

    Numba would optimise each rule and make machine code of it, with all that it calls, and then do it all again for
    each of its callers. Leaving that to the kernel takes a third of the time.
    """

    codegen = SimpleNamespace(set_env=lambda *_: None)  # only machine code has an environment to set

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        return

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _RuleCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _RuleLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


_RULE = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": _RuleCompiler,
}


def rule(function: Function) -> Function:
    """Let kernels call a plain function. It may not allocate, so it skips reference counting."""
    return cast(Function, register_jitable(forceinline=False, **_RULE)(function))  # or it takes its caller's


def inlined_rule(function: Function) -> Function:
    """Make a rule that is copied into its callers. That runs faster and compiles slower, so ask a profile first."""
    return cast(Function, register_jitable(forceinline=True, **_RULE)(function))


def kernel(function: Function) -> Function:
    """Make an entry point from Python, which is compiled on first use and cached on disk."""
    return _compile(function, nogil=False)


def rule_kernel(function: Function) -> Function:
    """Make a kernel that follows the terms of a rule, as one must if a rule hands it back an array."""
    return _compile(function, nogil=False, _nrt=False, error_model="numpy")


def long_kernel(function: Function) -> Function:
    """Make a kernel that lets other threads run meanwhile. For a short one, the handover costs more than it gives."""
    return _compile(function, nogil=True)


def long_kernel_over(package: ModuleType) -> Callable[[Function], Function]:
    """Make long kernels that call another package's rules. Like rules, they may not allocate."""
    return partial(_compile, packages=(package,), nogil=True, _nrt=False, error_model="numpy")


def without_dispatch(compiled: Function) -> Function:
    """Call a kernel whose arguments always have the types of its first call's, since checking many is slow."""
    if not is_jitted(compiled):
        return compiled
    dispatcher, entries = cast(Any, compiled), list[Any]()

    def call(*arguments: Any) -> Any:
        if not entries:
            entries.append(dispatcher.compile(tuple(map(numba.typeof, arguments))))
        return entries[0](*arguments)

    return cast(Function, call)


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


def _compile(function: Function, packages: tuple[ModuleType, ...] = (), **options: object) -> Function:
    # Numba's cache watches only the kernel's own file. Its name in the cache covers the rest.
    sources: tuple[Any, ...] = (function, rule, fusewire.protocol, *packages)
    folders = tuple(Path(inspect.getfile(source)).parent for source in sources)
    function.__qualname__ += "_" + _fingerprint(folders)
    compiled = numba.njit(no_cfunc_wrapper=True, **options)(function)
    if is_jitted(compiled):  # NUMBA_DISABLE_JIT leaves the plain function
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


@cache
def _fingerprint(folders: tuple[Path, ...]) -> str:
    sources = [path for folder in folders for path in sorted(folder.rglob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


class _Folder(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Where a kernel is cached. Numba has a place only if one is writable, and a read-only one may hold the kernel."""

    class _FirstWarm:
        @staticmethod
        def from_function(function: Any, source: str) -> Any:
            kinds = caching.CacheImpl._locator_classes[not numba.config.CACHE_DIR : 3]  # chosen, beside it, the user's
            places = [kind(function, source) for kind in kinds]
            saved = f"*{function.__qualname__}*.nbc"
            return next((each for each in places if any(Path(each.get_cache_path()).glob(saved))), places[0])

    _locator_classes = (*caching.CacheImpl._locator_classes, _FirstWarm)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """A cache that cannot stop a program. A damaged entry is compiled again, and a failure to save is reported."""

    _impl_class = _Folder

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception as error:
            _report_unsaved(getattr(error, "strerror", None) or "the cache is damaged")


@cache
def _report_unsaved(cause: str) -> None:
    advice = "set NUMBA_CACHE_DIR to a folder that you can write to"
    print(f"Compiled code cannot be saved ({cause}), so every process compiles again: {advice}.", file=sys.stderr)
