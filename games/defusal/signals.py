"""What players notice without seeing it: events, radio messages and sounds. Each is logged here, and read back here."""

from typing import Any

from fusewire.games.defusal import codes
from fusewire.games.defusal.chance import player_at, turns_of
from fusewire.games.defusal.sound_priority import DISTANCE_STEP, HEARD_SECTORS, faintness
from fusewire.games.defusal.state import NOBODY, Cursor, EventLog, MatchState, Player, inbox_of
from fusewire.jit import inlined_rule, rule
from fusewire.jit.lanes import lanes, mask, members
from fusewire.protocol.defusal.behaviours import Rules
from fusewire.protocol.defusal.geometry import TURN, cosine, nearest, sine
from fusewire.protocol.defusal.tuning import EVENT_BACKLOG, RADIO_BACKLOG
from fusewire.protocol.game import SPECTATOR
from fusewire.protocol.integers import root, wide
from fusewire.protocol.rows import NONE

# Events. One is packed in 32 bits: its kind in the lowest six, and then these fields, each as its place and width.
# A field holds its value plus one, so a field that is left out is None.
ACTOR, TARGET, WEAPON, BEARING, AMOUNT = (6, 5), (11, 5), (16, 2), (18, 5), (23, 8)
HEADSHOT = 1 << 31
_KIND = 63
_EVENT_NUMBERS = 1 << 16
_MOST_LOST = 254  # what one `lost` event can count


@inlined_rule
def field(which: tuple[int, int], value: int) -> int:
    """Pack one field of an event. Join it to the kind with `|`."""
    return value + 1 << which[0]


@inlined_rule
def _unpack(event: int, which: tuple[int, int]) -> int:
    packed = event >> which[0] & (1 << which[1]) - 1
    return packed - 1 if packed else NONE


@inlined_rule
def log_of(match: MatchState, viewer: int) -> EventLog:
    return match.spectators if viewer == SPECTATOR else inbox_of(match, viewer).events


@rule
def tell(match: MatchState, viewer: int, event: int) -> None:
    log = log_of(match, viewer)
    log.ring[log.total % EVENT_BACKLOG] = event
    log.total += 1


@rule
def tell_all(match: MatchState, event: int) -> None:
    for viewer in range(SPECTATOR, match.seats):
        tell(match, viewer, event)


@rule
def tell_team(match: MatchState, kind: int, actor: Player, others_notice: bool) -> None:
    """Tell the actor's team and the spectators. The other team never learns who it was."""
    for viewer in range(SPECTATOR, match.seats):
        if viewer == SPECTATOR or match.players[viewer].team == actor.team:
            tell(match, viewer, kind | field(ACTOR, actor.seat))
        elif others_notice:
            tell(match, viewer, kind)


@inlined_rule
def write_events(log: EventLog, sent: Cursor, acknowledged: Cursor, row: Any) -> None:
    number, count, oldest_kept = acknowledged.events, 0, log.total - EVENT_BACKLOG
    while number < log.total and count < len(row.events):
        lost = min(oldest_kept - number, _MOST_LOST)
        event = codes.LOST_EVENT | field(AMOUNT, lost) if lost > 0 else log.ring[number % EVENT_BACKLOG]
        number += max(lost, 1)
        out = row.events[count]
        out.number, out.kind, out.headshot = (number - 1) % _EVENT_NUMBERS, event & _KIND, event >= HEADSHOT
        out.actor, out.target, out.weapon = _unpack(event, ACTOR), _unpack(event, TARGET), _unpack(event, WEAPON)
        out.bearing, out.amount = _unpack(event, BEARING), _unpack(event, AMOUNT)
        count += 1
    row.events_count, sent.events = count, number


# Radio


@inlined_rule
def send_radio(match: MatchState, rules: Rules) -> None:
    """Send the messages that are due. One waits for its seat's rate limit, and a newer one replaces it meanwhile."""
    due = 0
    for player in lanes(match.players, match.seats):
        due |= mask(player, (player.radio_waiting != NONE) & (match.tick - player.radio_tick >= rules.RADIO_TICKS))
    for turn in members(turns_of(match, due) if due else 0):
        sender = player_at(match, turn)
        log = match.radio[sender.team]
        log.senders[log.total % RADIO_BACKLOG] = sender.seat
        log.messages[log.total % RADIO_BACKLOG] = sender.radio_waiting
        log.total += 1
        sender.radio_waiting, sender.radio_tick = NONE, match.tick


@inlined_rule
def write_radio(match: MatchState, player: Player, sent: Cursor, row: Any) -> None:
    """Fill the radio block. What does not fit waits for the next snapshot."""
    log, count = match.radio[player.team], 0
    number = max(sent.radio, log.total - RADIO_BACKLOG)
    while number < log.total and count < len(row.radio):
        if log.senders[number % RADIO_BACKLOG] != player.seat:
            out = row.radio[count]
            out.seat, out.message = log.senders[number % RADIO_BACKLOG], log.messages[number % RADIO_BACKLOG]
            count += 1
        number += 1
    row.radio_count, sent.radio = count, number


# Sounds. Who hears one is settled on the tick that it is made, so nothing out of earshot leaves a trace.
# One is packed as its tick, its bearing and its distance, with five bits for each of the last two.

inlined_rule(faintness)
_WIDTH = TURN // HEARD_SECTORS
_BORDERS = tuple((cosine(yaw), sine(yaw)) for yaw in range(_WIDTH // 2, TURN // 2, _WIDTH))


@rule
def heard_bearing(x: int, y: int) -> int:
    """Return what `geometry.sector` finds by search. Counting the borders passed takes a fifth of the time."""
    passed, x, y = (0, x, y) if y >= 0 else (len(_BORDERS), -x, -y)
    for east, north in _BORDERS:
        passed += east * y > north * x
    return passed % HEARD_SECTORS


@inlined_rule
def make_noise(player: Player, kind: int, made: int = True) -> None:
    player.noises |= made << kind


@inlined_rule
def carry_sounds(match: MatchState, rules: Rules) -> None:
    """Let players hear this tick's sounds. It comes last, when everyone has moved."""
    noisy = 0
    for player in lanes(match.players, match.seats):
        noisy |= mask(player, player.noises != 0)
    for seat in members(noisy):
        maker = match.players[seat]
        for kind in members(maker.noises):
            carry_sound(match, rules, kind, seat, maker.x, maker.y)
        maker.noises, maker.noise_tick = 0, match.tick
    bomb = match.bomb
    if bomb.phase == codes.PLANTED and (match.tick - bomb.phase_tick) % rules.BEEP_TICKS == 0:
        carry_sound(match, rules, codes.BEEP_SOUND, NOBODY, bomb.x, bomb.y)


@rule
def carry_sound(match: MatchState, rules: Rules, kind: int, maker: int, x: int, y: int) -> None:
    hearing, earshot = 0, rules.EARSHOT[kind]
    for each in lanes(match.players, match.seats):
        east, north = wide(x - each.x), wide(y - each.y)
        near = east * east + north * north <= earshot * earshot
        hearing |= mask(each, near & (each.health > 0) & (each.seat != maker))
    for seat in members(hearing):
        dx, dy, inbox = x - match.players[seat].x, y - match.players[seat].y, inbox_of(match, seat)
        sound = match.tick << 10 | heard_bearing(dx, dy) << 5 | nearest(root(dx * dx + dy * dy), DISTANCE_STEP)
        inbox.sound_tick = match.tick
        if maker == NOBODY:
            inbox.from_things[kind - codes.PLAYER_SOUNDS] = sound
        else:
            inbox.from_seats[maker][kind] = sound


@inlined_rule
def write_sounds(match: MatchState, rules: Rules, listener: Player, since: int, row: Any) -> None:
    """Fill the sounds block with the loudest since a tick."""
    inbox, makers = inbox_of(match, listener.seat), 0
    if inbox.sound_tick <= since:
        return
    for player in lanes(match.players, match.seats):
        makers |= mask(player, player.noise_tick > since)
    for seat in members(makers):
        _rank_recent(rules, row, inbox.from_seats[seat], 0, match.players[seat].team == listener.team, since)
    _rank_recent(rules, row, inbox.from_things, codes.PLAYER_SOUNDS, False, since)


@inlined_rule
def _rank_recent(rules: Rules, row: Any, sounds: list[int], first_kind: int, teammate: bool, since: int) -> None:
    recent = 0
    for place in range(len(sounds)):
        recent |= (sounds[place] >> 10 > since) << place
    for place in members(recent):
        _rank(rules, row, first_kind + place, int(teammate), sounds[place] >> 5 & 31, sounds[place] & 31)


@rule
def _rank(rules: Rules, row: Any, kind: int, teammate: int, bearing: int, distance: int) -> None:
    """Insert a sound, loudest first. The faintest falls off the end."""
    newest, place = faintness(kind, teammate, bearing, distance, rules), row.sounds_count
    while place:
        old = row.sounds[place - 1]
        if faintness(old.kind, old.teammate, old.bearing, old.distance, rules) <= newest:
            break
        _write_sound(row, place, old.kind, old.teammate, old.bearing, old.distance)
        place -= 1
    _write_sound(row, place, kind, teammate, bearing, distance)
    row.sounds_count = min(row.sounds_count + 1, len(row.sounds))


@inlined_rule
def _write_sound(row: Any, place: int, kind: int, teammate: int, bearing: int, distance: int) -> None:
    if place < len(row.sounds):
        out = row.sounds[place]
        out.kind, out.teammate, out.bearing, out.distance = kind, teammate, bearing, distance
