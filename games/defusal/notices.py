"""Recording what players will notice: events and radio."""

from fusewire.games.defusal.state import EventLog, Happening, MatchState, Player
from fusewire.jit import rule
from fusewire.protocol.defusal.tuning import EVENT_BACKLOG, MAX_SEATS, RADIO_BACKLOG, RADIO_TICKS
from fusewire.protocol.rows import NONE

SPECTATORS = MAX_SEATS  # their place among the event logs


@rule
def note(log: EventLog, kind: int, actor: int, amount: int) -> Happening:
    """Add an event to one log. The caller may fill in more of it."""
    event = log.ring[log.total % EVENT_BACKLOG]
    log.total += 1
    event.kind, event.actor, event.amount = kind, actor, amount
    event.target, event.weapon, event.headshot, event.bearing = NONE, NONE, 0, NONE
    return event


@rule
def audience(match: MatchState, index: int) -> EventLog:
    """Each seat's log, then the spectators': `match.seats + 1` in all."""
    return match.events[index if index < match.seats else SPECTATORS]


@rule
def tell_all(match: MatchState, kind: int, amount: int) -> None:
    for index in range(match.seats + 1):
        note(audience(match, index), kind, NONE, amount)


@rule
def tell_team(match: MatchState, kind: int, actor: Player, others_notice: bool) -> None:
    """The other team never learns who it was."""
    for index in range(match.seats + 1):
        if index == match.seats or match.players[index].team == actor.team:
            note(audience(match, index), kind, actor.seat, NONE)
        elif others_notice:
            note(audience(match, index), kind, NONE, NONE)


@rule
def send_radio(match: MatchState, player: Player) -> None:
    """A message waits for the rate limit, where a newer one replaces it."""
    if player.radio_waiting != NONE and match.tick - player.radio_tick >= RADIO_TICKS:
        log = match.radio[player.team]
        message = log.ring[log.total % RADIO_BACKLOG]
        message.seat, message.message = player.seat, player.radio_waiting
        log.total += 1
        player.radio_waiting, player.radio_tick = NONE, match.tick
