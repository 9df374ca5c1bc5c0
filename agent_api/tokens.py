"""Files of tokens: one on each line. Blank lines, and anything after a #, are passed over."""

import re
from pathlib import Path

from fusewire.agent_api.documents import read_text
from fusewire.protocol import FusewireError

MIN_TOKEN_LENGTH = 16


def read_tokens(path: Path) -> list[str]:
    lines = [line.partition("#")[0].strip() for line in read_text(path).splitlines()]
    for number, token in enumerate(lines, 1):
        if token and not re.fullmatch(f"[!-~]{{{MIN_TOKEN_LENGTH},}}", token):
            need = f"{MIN_TOKEN_LENGTH} or more ASCII characters, with no spaces"
            raise FusewireError(f"{str(path)!r}, line {number}: a token is {need}")
    if not any(lines):
        raise FusewireError(f"{str(path)!r} holds no token: put one on a line")
    return [token for token in lines if token]
