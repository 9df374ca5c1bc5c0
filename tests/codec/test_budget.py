import dataclasses
import math
import subprocess
import sys

import pytest
from msgspec.structs import replace

from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import decode
from fusewire.codec.budget import GRPC_TRANSPORTS, answer_bytes, budget_for, check_cap, frame_bytes
from fusewire.matches.local import LocalMatch
from fusewire.protocol import FusewireError
from fusewire.protocol.game import find_game, installed_games
from fusewire.reference_bot import ReferenceBot
from support import ROOT

DEFUSAL = find_game("defusal")


def up_to_block(last):
    """Return the game as it would be without the blocks that follow one."""
    kept = {block.name: block for block in DEFUSAL.schema.blocks if block.id <= last}

    def fullest(seats):
        return {
            role: [{name: most for name, most in counts.items() if name in kept} for counts in candidates]
            for role, candidates in DEFUSAL.fullest(seats).items()
        }

    return dataclasses.replace(DEFUSAL, schema=replace(DEFUSAL.schema, blocks=tuple(kept.values())), fullest=fullest)


# The targets are for the blocks that the game shipped with. The only gate on a new one is the cap.
SHIPPED = up_to_block(12)


def test_the_5v5_worst_case_meets_its_target():
    found = budget_for(SHIPPED)
    assert found.snapshot_bytes <= 386
    assert found.bytes_per_second == (found.snapshot_bytes + 73) * 64 <= 29_408


def test_sixteen_seats_meet_their_target():
    assert budget_for(SHIPPED, 16).bytes_per_second <= 36_000


def test_the_blocks_that_came_with_grenades_add_at_most_80_bytes():
    assert (budget_for(SHIPPED).snapshot_bytes, budget_for(up_to_block(16)).snapshot_bytes) == (385, 385 + 80)


@pytest.mark.parametrize("game", installed_games())
def test_every_room_is_under_the_cap_on_every_transport(game):
    spec = find_game(game)
    for seats in spec.seat_range:
        check_cap(spec, seats)
        assert max(cost.downstream for cost in budget_for(spec, seats).transports) < 64_000


def test_the_worst_case_is_a_real_snapshot_with_every_block_full():
    found = budget_for(DEFUSAL)
    data = bytes.fromhex(found.worst_case_hex)
    seen = decode(data)
    assert [len(held) for held in (seen.bodies, seen.sites, seen.sounds, seen.events, seen.radio)] == [9, 2, 8, 6, 4]
    assert seen.motor is not None
    assert len(data) == found.snapshot_bytes == sum(share.bytes for share in found.blocks)


@pytest.mark.parametrize("seats", [2, 4, 10])
def test_real_snapshots_stay_within_the_counts_that_the_game_declares(seats):
    match, limits, met = LocalMatch([ReferenceBot] * 2, seed=3, seats=seats, step=16), DEFUSAL.fullest(seats), set()
    sizes = budget_for(DEFUSAL, seats).roles
    for _ in range(400):
        match.advance()
        for data in match.snapshots:
            seen = decode(data)
            role = f"{'alive' if seen.me.alive else 'dead'} {'attacker' if seen.me.attacking else 'defender'}"
            held = {name: getattr(seen, name) for counts in limits[role] for name in counts}
            real = {name: len(each) if isinstance(each, list) else int(each is not None) for name, each in held.items()}
            assert any(all(real[name] <= most for name, most in counts.items()) for counts in limits[role]), (
                role,
                real,
            )
            assert len(data) <= sizes[role]
            met.add(role)
    assert met >= {"alive attacker", "alive defender"}


def test_a_role_is_chosen_by_any_of_its_words():
    dead = budget_for(DEFUSAL, role="Dead")
    assert decode(bytes.fromhex(dead.worst_case_hex)).spectating is not None
    assert dead.snapshot_bytes == dead.roles["dead defender"] < budget_for(DEFUSAL, role="defender").snapshot_bytes
    assert budget_for(DEFUSAL, role="dead-defender").role == "dead defender"


def test_a_game_that_declares_no_limits_has_every_block_full():
    seen = decode(bytes.fromhex(budget_for(dataclasses.replace(DEFUSAL, fullest=None)).worst_case_hex))
    assert (len(seen.bodies), len(seen.radar)) == (15, 7)


def test_a_limit_on_a_misspelt_block_is_refused():
    with pytest.raises(FusewireError, match="names bodys"):
        budget_for(dataclasses.replace(DEFUSAL, fullest=lambda seats: {"any": [{"bodys": 1}]}))


@pytest.mark.parametrize(("extra", "with_prefixes"), [(1, 3), (18, 20), (255, 257), (256, 260)])
def test_a_proposed_block_is_really_encoded(extra, with_prefixes):
    plain, more = budget_for(DEFUSAL), budget_for(DEFUSAL, extra=extra)
    assert more.snapshot_bytes - plain.snapshot_bytes == with_prefixes
    assert more.extra_bytes_per_second == more.costliest.downstream - plain.costliest.downstream == with_prefixes * 64
    assert decode(bytes.fromhex(more.worst_case_hex)) == decode(bytes.fromhex(plain.worst_case_hex))


def test_the_cap_is_judged_on_the_costliest_transport_to_the_byte():
    room = budget_for(DEFUSAL).costliest.margin // 64 - 2
    budget_for(DEFUSAL, extra=room).check()
    over = budget_for(DEFUSAL, extra=room + 1)
    assert over.bytes_per_second < 64_000
    with pytest.raises(FusewireError, match=r"64,064 B/s over grpc\+tls\+ipv6, and the cap is 64,000"):
        over.check()


def test_a_game_that_sends_too_often_is_refused():
    with pytest.raises(FusewireError, match="10 seats at 128 Hz"):
        check_cap(dataclasses.replace(DEFUSAL, tick_rate=128, snapshot_rate=128), 10)


@pytest.mark.parametrize(
    "bad",
    [{"seats": 3}, {"seats": 0}, {"rate": 0}, {"rate": math.nan}, {"role": "ghost"}, {"extra": -1}, {"extra": 10**9}],
    ids=str,
)
def test_a_question_with_no_answer_is_refused(bad):
    with pytest.raises(FusewireError, match=r"choose|give"):
        budget_for(DEFUSAL, **bad)


@pytest.mark.parametrize("size", [1, 113, 114, 119, 120, 127, 128, 385, 16_369, 16_384])
def test_the_envelope_is_what_protobuf_writes_at_its_longest(size):
    most, payload = 2**32 - 1, [bytes(size)]
    assert frame_bytes(size) == pb.PlayResponse(frame=pb.Frame(tick=most, skipped=most, snapshots=payload)).ByteSize()
    assert answer_bytes(size) == pb.PlayRequest(commands=pb.Commands(tick=most, commands=payload)).ByteSize()


def test_a_message_that_needs_a_second_segment_pays_for_its_headers():
    plain = GRPC_TRANSPORTS[0]
    assert plain.cost(2000) - plain.cost(1000) == 1000 + 52 + 9


@pytest.mark.skipif(sys.platform != "linux", reason="TCP_INFO is Linux's")
def test_the_calculator_is_not_low_at_a_real_socket():
    command = [sys.executable, ROOT / "benchmarks/bandwidth.py", "--seconds", "2", "--only", "worst"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "| grpc+tls |" in done.stdout
