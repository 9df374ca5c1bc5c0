"""The client SDK. It loads neither Numba nor the server."""

from fusewire.agent_api.async_client import AsyncClient
from fusewire.agent_api.bot import Bot, Briefing, Idle, Result
from fusewire.agent_api.client import Client, run_bot
from fusewire.agent_api.conversation import Seating
from fusewire.agent_api.frames import Frame
from fusewire.protocol import ErrorCode, SessionError

__all__ = [
    "AsyncClient",
    "Bot",
    "Briefing",
    "Client",
    "ErrorCode",
    "Frame",
    "Idle",
    "Result",
    "Seating",
    "SessionError",
    "run_bot",
]
