"""Reading the small files that users write, and saying in one line what is wrong with them."""

import re
import reprlib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from fusewire.protocol import FusewireError

Model = TypeVar("Model", bound=BaseModel)
MAX_BYTES = 1_000_000
MIN_TOKEN_LENGTH = 16


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise FusewireError(f"{str(path)!r} is over {MAX_BYTES:,} bytes: check that it is the right file")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise FusewireError(f"cannot read {str(path)!r}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise FusewireError(f"{str(path)!r} is not UTF-8: save it as UTF-8") from None


def read_document(path: Path, model: type[Model]) -> Model:
    try:
        values = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise FusewireError(f"{str(path)!r} is not valid TOML: {error}") from None
    return checked(model, values, f"{str(path)!r}: ")


def checked(model: type[Model], values: Mapping[str, Any], where: str = "") -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is the better clue.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        key = reprlib.repr(".".join(map(str, fault["loc"])))
        problem = {"extra_forbidden": "is not a known key: correct or remove it", "missing": "is missing: add it"}.get(
            fault["type"], f"is wrong: {fault['msg'].removeprefix('Value error, ')}"
        )
        raise FusewireError(f"{where}{key} {problem}") from None


def read_tokens(path: Path) -> list[str]:
    lines = [line.partition("#")[0].strip() for line in read_text(path).splitlines()]
    for number, token in enumerate(lines, 1):
        if token and not re.fullmatch(f"[!-~]{{{MIN_TOKEN_LENGTH},}}", token):
            need = f"{MIN_TOKEN_LENGTH} or more ASCII characters, with no spaces"
            raise FusewireError(f"{str(path)!r}, line {number}: a token is {need}")
    if not any(lines):
        raise FusewireError(f"{str(path)!r} holds no token: put one on a line")
    return [token for token in lines if token]
