"""The reference bot. It knows only its briefing and its snapshots."""

from fusewire.reference_bot.bot import ReferenceBot

__all__ = ["ReferenceBot"]
