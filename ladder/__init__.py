"""A ladder is a public ranking in a plain Git repository, whose every result can be checked.

Start at `repository.Ladder`, through which every change goes. Each write reads a `state`, applies `moderation`, and has
`site` publish the `ranking`. `jobs` gets matches played, `catalog` says by which bots, and `audit` checks it all.
"""

from fusewire.ladder.ranking.aps import Row, rank

__all__ = ["Row", "rank"]
