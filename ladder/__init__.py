"""A ranked ladder in a plain Git repository, whose every result can be checked."""

from fusewire.ladder.ranking.aps import Row, rank

__all__ = ["Row", "rank"]
