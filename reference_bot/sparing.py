"""Playing for the plant. It pays, and killing the last defender first forfeits it."""

from fusewire.protocol.defusal import Body, Snapshot

WINNING_LEAD = 3  # more attackers than defenders, from which the round is all but won
LAST_CALL = 15.0  # seconds on the clock at which the plant is no longer worth waiting for


def worth_shooting(seen: Snapshot, enemies: list[Body], blocker: int | None) -> list[Body]:
    """All of them, unless the attack is so far ahead that one who sits still can wait until the bomb is down."""
    me, match = seen.me, seen.match
    lead = len(match.living(me.team)) - len(match.living(1 - me.team))
    if not me.attacking or seen.bomb.planted or match.clock < LAST_CALL or lead < WINNING_LEAD:
        return enemies
    return [enemy for enemy in enemies if enemy.firing or enemy.vx or enemy.vy or enemy.seat == blocker]
