"""Defusal: one team plants a bomb, and the other stops it. Importing this loads no kernel."""

from fusewire.protocol import GameSpec
from fusewire.protocol.defusal import SCHEMA
from fusewire.protocol.defusal.behaviours import NEWEST, facts_of
from fusewire.protocol.defusal.tuning import MAX_SEATS, TICK_RATE


def fullest(seats: int) -> dict[str, list[dict[str, int]]]:
    """The counts that limit each role's snapshot. A block that is not named may be full."""
    team = seats // 2
    # Each living teammate is either in sight or on the radar.
    alive = [{"spectating": 0, "bodies": seats - 1 - hidden, "radar": hidden} for hidden in range(team)]
    # The teammate that a dead seat follows does not see itself, so it is always on the radar.
    dead = [{"motor": 0, "bodies": seats - 1 - hidden, "radar": hidden} for hidden in range(1, team)]
    alone = {"motor": 0, "bodies": 0, "radar": 0, "sounds": 0, "grenades": 0, "smokes": 0, "impacts": 0}
    roles = {"alive": alive, "dead": [*dead, alone]}
    return {f"{life} {side}": counts for life, counts in roles.items() for side in ("attacker", "defender")}


SPEC = GameSpec(
    name="Defusal",
    rules="Plant the bomb at a site and guard it until it explodes, or stop the team that tries.",
    controls=(
        "WASD: move; Mouse: aim; Click: fire; E: hold to plant or defuse; B V K: buy rifle, armour, kit; "
        "N M: buy smoke, flash; Q F: throw smoke, flash; "
        "1 2 3: rifle, pistol, knife; R: reload; G: drop the bomb; Shift: walk silently; C: crouch; Space: jump; "
        "T: first person or from above"
    ),
    schema=SCHEMA,
    behaviour_version=NEWEST,
    earlier_behaviours=range(1, NEWEST),
    tick_rate=TICK_RATE,
    snapshot_rate=TICK_RATE,
    teams=2,
    seat_range=range(2, MAX_SEATS + 1, 2),
    default_seats=10,
    create="fusewire.games.defusal.game:Defusal",
    practice_bot="fusewire.reference_bot:ReferenceBot",
    renderer="fusewire.games.defusal:renderer/defusal.js",
    read_map="fusewire.games.defusal.maps:read_map",
    fullest=fullest,
    first_facts=facts_of(1),
)
