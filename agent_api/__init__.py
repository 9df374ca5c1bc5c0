"""The client SDK. It loads neither Numba nor the server."""

from fusewire.agent_api.async_client import AsyncClient
from fusewire.agent_api.bot import Bot, Briefing, Idle, Result
from fusewire.agent_api.client import Client
from fusewire.agent_api.conversation import Seating
from fusewire.agent_api.frames import Frame
from fusewire.agent_api.running import run_bot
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
