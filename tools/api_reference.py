"""The generated parts of docs/api.md: signatures, docstrings and the comments beside fields, read from the source."""

import ast
import inspect
import re
from collections.abc import Iterator
from enum import Enum
from functools import cache
from importlib import import_module
from typing import Any

from fusewire.protocol import FusewireError

Function = ast.FunctionDef | ast.AsyncFunctionDef
_LONGEST_LINE = 110
_LONGEST_VALUE = 160
_PROPERTIES = {"property", "cached_property"}


def describe(module: str, names: str = "", *, without: str = "") -> str:
    """Return the entries for some of a module's names. By default they are its `__all__`, or all that it defines.

    `without` leaves out the names, and the members such as `Bot.seated`, that only Fusewire itself uses.
    """
    public = getattr(import_module(module), "__all__", [name for name in _definitions(module) if name[0] != "_"])
    chosen = [name for name in names.split() or public if name not in without.split()]
    entries, constants = [], []
    for name in chosen:
        home, node = _find(module, name)
        if isinstance(node, ast.ClassDef):
            entries.append(_class(home, node, without.split()))
        elif isinstance(node, Function):
            entries.append(f"### `{name}`\n\n{_code(_signature(f'def {name}', node))}\n\n{_docstring(home, node)}")
        else:
            constants.append(_constant(home, node))
    return "\n\n".join([_code("\n".join(constants)), *entries] if constants else entries)


@cache
def _source(module: str) -> str:
    return inspect.getsource(import_module(module))


@cache
def _definitions(module: str) -> dict[str, ast.stmt]:
    return {name: node for node in ast.parse(_source(module)).body if (name := _name(node))}


def _name(node: ast.stmt) -> str | None:
    match node:
        case ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef():
            return node.name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None


def _find(module: str, name: str) -> tuple[str, ast.stmt]:
    """Follow a module's imports to the one that defines a name."""
    if name in _definitions(module):
        return module, _definitions(module)[name]
    for node in ast.parse(_source(module)).body:
        if isinstance(node, ast.ImportFrom) and node.module and name in (each.name for each in node.names):
            return _find(node.module, name)
    raise FusewireError(f"{module} has no {name}: correct docs/api.md")


def _class(module: str, node: ast.ClassDef, without: list[str]) -> str:
    """Describe a class, with what it inherits from bases that the page does not list."""
    kind = getattr(import_module(module), node.name)
    bases = [each for each in kind.__mro__[1:] if each.__module__.startswith("fusewire.") and _is_hidden(each)]
    members: dict[str, tuple[str, ast.stmt]] = {}
    for each in [kind, *bases]:
        definition = _definitions(each.__module__)[each.__name__]
        assert isinstance(definition, ast.ClassDef)
        for member in definition.body:
            members.setdefault(_name(member) or "_", (each.__module__, member))

    listed = [
        each.__name__ for each in kind.__mro__[1:] if each.__module__.startswith("fusewire.") and each not in bases
    ]
    shown = listed[:1] or [
        name for base in node.bases if (name := ast.unparse(base)) not in (b.__name__ for b in bases)
    ]
    lines, methods = [f"class {node.name}({', '.join(shown)})".removesuffix("()")], []
    for name, (home, member) in members.items():
        if f"{node.name}.{name}" in without or (name == "__init__" and issubclass(kind, Enum)):
            continue
        if name == "__init__" and isinstance(member, Function):
            lines += _signature("def __init__", member).splitlines()
            lines += _attributes(home, member)
        elif name.startswith(("_", "model_")):
            continue
        elif not isinstance(member, Function):
            lines.append(_field(home, member))
        elif ast.get_docstring(member) or not any(hasattr(base, name) for base in kind.__bases__):
            methods.append(_method(home, member))
    outline = "\n    ".join([lines[0] + ":" * (len(lines) > 1), *lines[1:]])
    return "\n\n".join(
        filter(None, [f"### `{node.name}`", _code(outline), _docstring(module, node), "\n".join(methods)])
    )


def _is_hidden(kind: type) -> bool:
    """Return whether a base class is only a way to share code, which no package exports."""
    package = import_module(kind.__module__.rpartition(".")[0])
    return kind.__name__ not in getattr(package, "__all__", ())


def _method(module: str, node: Function) -> str:
    marks = {ast.unparse(each) for each in node.decorator_list}
    if marks & _PROPERTIES:
        shape = f"{node.name}: {_plain(node.returns)}"
    else:
        kind = "async " * isinstance(node, ast.AsyncFunctionDef) + "classmethod " * ("classmethod" in marks)
        shape = _signature(kind + node.name, node, wrap=False)
    return f"- `{shape}`  \n  {' '.join(_docstring(module, node).split())}"


def _signature(opening: str, node: Function, *, wrap: bool = True) -> str:
    given = node.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(positional) - len(given.defaults)), *given.defaults]
    parts = [_parameter(*each) for each in zip(positional, defaults, strict=True) if each[0].arg not in ("self", "cls")]
    if given.vararg or given.kwonlyargs:
        parts.append("*" + (_parameter(given.vararg, None) if given.vararg else ""))
    parts += map(_parameter, given.kwonlyargs, given.kw_defaults)
    if given.kwarg:
        parts.append("**" + _parameter(given.kwarg, None))
    result = "" if _plain(node.returns) == "None" else f" -> {_plain(node.returns)}"
    line = f"{opening}({', '.join(parts)}){result}"
    if wrap and len(line) > _LONGEST_LINE:
        return "".join([f"{opening}(\n", *(f"    {part},\n" for part in parts), f"){result}"])
    return line


def _parameter(node: ast.arg, default: ast.expr | None) -> str:
    return f"{node.arg}: {_plain(node.annotation)}" + (f" = {ast.unparse(default)}" if default else "")


def _plain(annotation: ast.expr | None) -> str:
    """Return a type without its quotes, or the validators of an `Annotated`."""
    match annotation:
        case ast.Constant(value=str(text)):
            return text
        case ast.Subscript(value=ast.Name(id="Annotated"), slice=ast.Tuple(elts=[inner, *_])):
            return _plain(inner)
        case ast.BinOp(left=left, right=right):
            return f"{_plain(left)} | {_plain(right)}"
    return ast.unparse(annotation) if annotation else "Any"


def _field(module: str, node: ast.stmt) -> str:
    if not isinstance(node, ast.AnnAssign):
        return ast.unparse(node) + _comment(module, node)
    kind = _plain(_resolved(module, node.annotation)).replace("blocks.", "")
    default = f" = {ast.unparse(_resolved(module, node.value))}" if node.value else ""
    return f"{_name(node)}: {kind}{default}{_comment(module, node)}"


def _resolved(module: str, node: ast.expr) -> ast.expr:
    """Replace a name of the module's own, such as that of a type or a default, with what it stands for."""
    definition = _definitions(module).get(node.id) if isinstance(node, ast.Name) else None
    return definition.value if isinstance(definition, ast.Assign) else node


def _attributes(module: str, constructor: Function) -> Iterator[str]:
    """Yield the public attributes that a constructor sets and explains."""
    for node in constructor.body:
        match node:
            case ast.Assign(targets=[ast.Attribute(attr=name)]) | ast.AnnAssign(target=ast.Attribute(attr=name)):
                if name[0] != "_" and _comment(module, node):
                    kind = f": {_plain(node.annotation)}" if isinstance(node, ast.AnnAssign) else ""
                    yield f"self.{name}{kind}{_comment(module, node)}"


def _constant(module: str, node: Any) -> str:
    """Show plain data by its value, and anything else as it is written."""
    name = _name(node) or ""
    value = getattr(import_module(module), name)
    text = repr(value) if isinstance(value, int | float | str | tuple) else ast.unparse(node.value)
    return f"{name} = {text if len(text) <= _LONGEST_VALUE else '...'}{_comment(module, node)}"


def _comment(module: str, node: ast.stmt) -> str:
    rest = _source(module).splitlines()[(node.end_lineno or 1) - 1].encode()[node.end_col_offset :].decode()
    return re.sub(r"\s*# (type:|noqa).*", "", rest)


def _docstring(module: str, node: Function | ast.ClassDef) -> str:
    if text := ast.get_docstring(node):
        return text
    raise FusewireError(f"{node.name} in {module} is listed in docs/api.md: give it a docstring")


def _code(text: str) -> str:
    return f"```python\n{text}\n```"
