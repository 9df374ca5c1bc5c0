"""The client SDK."""

from fusewire.agent_api.bot import Bot, Briefing, Idle

__all__ = ["Bot", "Briefing", "Idle"]
