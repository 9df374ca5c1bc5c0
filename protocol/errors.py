"""Every error that Fusewire raises on purpose."""

from enum import Enum


class FusewireError(Exception):
    """A failure whose message is fit to show as it is, with no traceback."""


class DecodeError(FusewireError, ValueError):
    """Bytes that are not a legal snapshot or command. `offset` counts bytes from the start."""

    def __init__(self, block: str, field: str, offset: int, problem: str) -> None:
        super().__init__(block, field, offset, problem)
        self.block, self.field, self.offset, self.problem = block, field, offset, problem

    def __str__(self) -> str:
        return f"{self.block}.{self.field} at offset {self.offset}: {self.problem}"


class EncodeError(FusewireError, ValueError):
    """A value that its field cannot hold."""

    def __init__(self, block: str, field: str, problem: str) -> None:
        super().__init__(block, field, problem)
        self.block, self.field, self.problem = block, field, problem

    def __str__(self) -> str:
        return f"{self.block}.{self.field}: {self.problem}"


class ErrorCode(Enum):
    """A reason for a stream to end early, with its number on the wire, its gRPC status and its meaning."""

    BAD_MESSAGE = 1, "INVALID_ARGUMENT", "The message does not parse, is empty, or holds an illegal value."
    OUT_OF_ORDER = 2, "FAILED_PRECONDITION", "The message is not allowed in the session's present state."
    UNSUPPORTED_VERSION = 3, "FAILED_PRECONDITION", "The server does not speak this API version."
    BAD_TOKEN = 4, "UNAUTHENTICATED", "The token is missing, unknown or expired."
    NOT_ALLOWED = 5, "PERMISSION_DENIED", "The credential or the room does not allow this."
    NO_SUCH_ROOM = 6, "NOT_FOUND", "No room has this name."
    ROOM_FULL = 7, "RESOURCE_EXHAUSTED", "The room has fewer free seats than were asked for."
    BAD_COMMAND = 8, "INVALID_ARGUMENT", "A command does not decode, or there is not one for each seat."
    BAD_TICK = 9, "INVALID_ARGUMENT", "The tick names no frame that this stream may still answer."
    TIMED_OUT = 10, "DEADLINE_EXCEEDED", "The client did not join, get ready or answer in time."
    TOO_FAST = 11, "RESOURCE_EXHAUSTED", "The client sent more messages than the rate limit allows."
    TOO_LARGE = 12, "RESOURCE_EXHAUSTED", "The message is over the size limit."
    SERVER_FULL = 13, "RESOURCE_EXHAUSTED", "The server is at its limit of streams or rooms."
    REPLACED = 14, "ABORTED", "Another stream resumed these seats with their token."
    ROOM_CLOSED = 15, "ABORTED", "The room was closed before the match ended."
    SHUTTING_DOWN = 16, "UNAVAILABLE", "The server is stopping."
    INTERNAL = 17, "INTERNAL", "A fault in the server or the game ended this room."

    def __init__(self, number: int, status: str, meaning: str) -> None:
        self.number, self.status, self.meaning = number, status, meaning


class SessionError(FusewireError):
    """A stream that ends early. `code` is None if the connection failed with no goodbye."""

    def __init__(self, code: ErrorCode | None, detail: str) -> None:
        super().__init__(code, detail)
        self.code, self.detail = code, detail

    def __str__(self) -> str:
        return f"{self.detail} ({self.code.name})" if self.code else self.detail


def printable(text: str) -> str:
    """Another's text, made safe to show on a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
