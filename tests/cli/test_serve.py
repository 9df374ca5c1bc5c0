import contextlib
import json
import os
import re
import signal
import subprocess

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from fusewire.agent_api import Client, ErrorCode, Seating, SessionError
from fusewire.agent_api.channels import PLAY_METHOD, open_channel
from fusewire.agent_api.replay import Replay
from fusewire.agent_api.rooms import Rooms
from fusewire.agent_api.server import Role
from fusewire.agent_api.server.auth import create_keys
from fusewire.agent_api.v1 import agent_pb2 as pb
from hosted import YARD
from support import address_of, eventually, fusewire, running, served

QUICK = ("--countdown", 0, "--wait", 0)


@pytest.fixture
def keys(tmp_path):
    create_keys(tmp_path / "keys", ["arena.example"])
    return tmp_path / "keys"


def token(keys, role):
    return (keys / f"{role}.token").read_text().strip()


def code_of(action, *arguments, **options):
    with pytest.raises(SessionError) as refused:
        action(*arguments, **options)
    return refused.value.code


@pytest.mark.slow
def test_ten_processes_given_only_an_address_plant_in_real_time_and_one_joins_mid_round(keys, tmp_path):
    # The defenders' way round is long, so that the plant comes before any fight could end the round.
    lanes = [f"#{'.' * 58}#", "#" * 57 + "..#", f"#{'.' * 58}#", "#.." + "#" * 57, "#" + "." * 53 + "DDDDD#"]
    yard = ["#TTTTT...AAAA" + "." * 46 + "#", "#.." + "#" * 57]
    grid = "\n".join(["#........BBBB" + "." * 46 + "#", "#" + "." * 58 + "#", *yard, *lanes])
    (tmp_path / "far.toml").write_text(re.sub('(?s)""".*"""', f'"""\n{grid}\n"""', YARD))
    rules = (
        "--no-layout",
        "--map",
        tmp_path / "far.toml",
        "--seed",
        1,
        "--wait",
        300,
        "--countdown",
        0,
        "--keys",
        keys,
    )
    with served(*rules) as server, contextlib.ExitStack() as stack:
        for _ in range(9):
            stack.enter_context(running("bot", "--server", server))
        eventually(lambda: Rooms(server).list()[0].free_seats == 1, 120)
        with Client(Seating(server=server)) as stand_in:
            (briefing,) = stand_in.briefings
            next(frame for frame in stand_in if frame.snapshots[0].match.phase == "live")
        stack.enter_context(running("bot", "--server", server))
        places, planted = set(), False
        with Client(Seating(server=server, token=token(keys, "spectator"))) as spectator:
            for frame in spectator:
                (seen,) = frame.snapshots
                places |= {(each.x // 1, each.y // 1) for each in seen.players if each.seat == briefing.seat}
                planted |= seen.bomb.planted
                if planted and len(places) > 3:
                    break
                assert seen.match.round < 5
    assert planted


def test_practice_bots_fill_a_room_that_the_operator_opens_and_lists_and_closes(keys, tmp_path):
    (tmp_path / "yard.toml").write_text(YARD)
    with served("--keys", keys, "--record", tmp_path / "replays") as server:
        operator = ("--server", server, "--token-file", keys / "operator.token")
        rules = ("--seats", 4, "--map", tmp_path / "yard.toml", "--rounds", 2, "--lockstep", "--deadline", 0)
        assert (
            fusewire("rooms", "create", "duel", *rules, "--fill", *QUICK, *operator).stdout
            == "Opened duel, with 4 seats.\n"
        )
        assert fusewire("bot", "idle", "--server", server, "--room", "duel").stdout.startswith("The match ended")
        main, duel = json.loads(fusewire("rooms", "list", *operator, "--json").stdout)["rooms"]
        assert (main["name"], main["phase"], duel["matches_played"]) == ("main", "lobby", 1)
        assert 150 < duel["health"]["snapshot_bytes"] < 386
        assert "B/s a" in fusewire("rooms", "list", *operator).stdout
        assert fusewire("rooms", "close", "duel", *operator).returncode == 0
        assert [room.name for room in Rooms(server).list()] == ["main"]
        (path,) = eventually(lambda: [*(tmp_path / "replays").glob("duel-*.fwr")])
        assert fusewire("replay", "verify", path).returncode == 0
    with Replay(path) as replay:
        assert replay.closing.names == {0: "idle", 1: "reference", 2: "reference", 3: "reference"}


def test_each_credential_allows_its_own_thing_only(keys):
    with served("--keys", keys) as server:
        as_role = {role: Rooms(server, token=token(keys, role)) for role in Role}
        for rooms in (Rooms(server), as_role["player"], as_role["spectator"]):
            assert not rooms.list()[0].HasField("health")
            assert code_of(rooms.create, "mine") is code_of(rooms.close, "main") is ErrorCode.NOT_ALLOWED
        assert code_of(Rooms(server, token="guessed").list) is ErrorCode.BAD_TOKEN
        operator = as_role["operator"]
        for settings in (
            {"seats": 3},
            {"step": 0},
            {"map_text": "/etc/passwd"},
            {"game": "chess"},
            {"wait": float("inf")},
        ):
            assert code_of(operator.create, "bad", **settings) is ErrorCode.BAD_MESSAGE
        assert code_of(operator.create, "../escape") is ErrorCode.BAD_MESSAGE
        assert code_of(operator.close, "nowhere") is ErrorCode.NO_SUCH_ROOM
        tokens = operator.create("final", reserved=True).team_tokens
        with Client(Seating(server=server, token=tokens[1])) as client:
            assert [briefing.seat for briefing in client.briefings] == [5, 6, 7, 8, 9]
            operator.close("final")
            assert code_of(next, client) is ErrorCode.ROOM_CLOSED


def test_with_tls_a_client_needs_the_certificate_and_a_token_and_practice_bots_still_play(keys):
    ca = str(keys / "server.crt")
    with served("--keys", keys, "--tls", "--seats", 2, "--fill", *QUICK) as server:
        assert code_of(Client(Seating(server=server, token=token(keys, "player"), patience=0)).__enter__) is None
        assert code_of(Client(Seating(server=server, ca=ca)).__enter__) is ErrorCode.BAD_TOKEN
        assert code_of(Rooms(server, ca=ca).list) is ErrorCode.BAD_TOKEN
        with Client(Seating(server=server, ca=ca, token=token(keys, "spectator"))) as client:
            assert len(next(client).snapshots[0].players) == 2


def test_off_this_machine_the_client_never_speaks_in_the_clear():
    class Library:
        insecure_channel = staticmethod(lambda *_: "clear")
        secure_channel = staticmethod(lambda *_: "tls")

    hosts = ["localhost", "127.0.0.1", "[::1]", "arena.example", "localhost.example"]
    assert [open_channel(Library, f"{host}:1") for host in hosts] == ["clear"] * 3 + ["tls"] * 2


def test_keys_are_private_and_never_replaced(tmp_path):
    assert fusewire("keys", tmp_path / "new").returncode == 0
    before = {path: path.read_bytes() for path in (tmp_path / "new").iterdir()}
    assert len(set(before.values())) == 5
    assert not any(path.stat().st_mode & 0o077 for path in before)
    assert "never replaced" in fusewire("keys", tmp_path / "new").stderr
    assert before == {path: path.read_bytes() for path in before}


def test_a_server_that_would_be_unsafe_or_cannot_listen_says_why(keys):
    def refusal(*arguments):
        done = fusewire("serve", *arguments, timeout=60)
        assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
        return done.stderr

    assert "needs TLS keys and tokens" in refusal("--host", "0.0.0.0")
    with served() as server:
        for host in ("127.0.0.1", "localhost"):
            assert "if it is in use" in refusal("--host", host, "--port", server.split(":")[1])
    (keys / "server.key").write_text("not a key")
    assert "TLS needs a matching" in refusal("--keys", keys, "--tls", "--port", 0)
    (keys / "spectator.token").write_text((keys / "player.token").read_text())
    assert "each role needs its own" in refusal("--keys", keys, "--port", 0)
    (keys / "spectator.token").write_text("\nsecret\n")
    assert "line 2: a token is 16 or more" in (message := refusal("--keys", keys, "--port", 0))
    assert "secret" not in message.replace(str(keys), "")


def test_a_file_sets_up_rooms_with_paths_beside_it_and_flags_override_it(keys, tmp_path):
    (tmp_path / "yard.toml").write_text(YARD)
    text = (
        'port = 1\nkeys = "keys"\n\n[[rooms]]\nname = "main"\nseats = 4\n\n[[rooms]]\nname = "gym"\nmap = "yard.toml"\n'
    )
    (tmp_path / "server.toml").write_bytes(("\ufeff" + text + "realtime = false\n").replace("\n", "\r\n").encode())
    with served("--config", tmp_path / "server.toml", "--seats", 6) as server:
        rooms = Rooms(server, token=token(keys, "operator")).list()
        assert [(room.name, room.seats, room.realtime) for room in rooms] == [("main", 6, True), ("gym", 10, False)]
        with Client(Seating(server=server, room="gym")) as client:
            assert client.briefings[0].floor_plan.heights.shape == (5, 16)
    (tmp_path / "server.toml").write_text(text + "seets = 2\n")
    assert "'rooms.1.seets' is not a known key" in fusewire("serve", "--config", tmp_path / "server.toml").stderr


def test_sigterm_says_goodbye_closes_replays_and_leaves_no_secret_in_the_log(keys, tmp_path):
    with running("serve", "--port", 0, "--keys", keys, "--record", tmp_path, *QUICK, stderr=subprocess.PIPE) as process:
        with Client(Seating(server=address_of(process), token=token(keys, "player"), name='"x"')) as client:
            next(frame for frame in client if frame.tick > 20)
            process.send_signal(signal.SIGTERM)
            assert code_of(list, client) is ErrorCode.SHUTTING_DOWN
        log = process.communicate(timeout=30)[1]
    events = [json.loads(line) for line in log.splitlines()]
    assert [event["event"] for event in events] == ["listening", "joined", "match started", "closed", "stopped"]
    assert (events[1]["client"], process.returncode) == ('"x"', 0)
    with Replay(next(tmp_path.glob("*.fwr"))) as replay:
        assert not replay.check_whole().finished
        stored = repr((replay.opening, replay.closing, list(replay.chunks())))
    for secret in (client.resume_token, *(token(keys, role) for role in Role)):
        assert secret not in log + stored
    assert replay.opening.seed not in log


def test_a_full_replay_folder_is_logged_loses_nothing_and_stops_no_match(tmp_path):
    (tmp_path / "old.fwr").write_bytes(bytes(1_000_000))
    arguments = ("serve", "--port", 0, "--record", tmp_path, "--record-limit-mb", 1, *QUICK)
    with running(*arguments, stderr=subprocess.PIPE) as process, Client(Seating(server=address_of(process))) as client:
        next(client)
        assert "holds its limit" in next(line for line in process.stderr if "replay failed" in line)
        assert next(frame for frame in client if frame.tick > 64)
    assert os.listdir(tmp_path) == ["old.fwr"]  # noqa: PTH208


def test_bad_streams_get_their_code_over_real_grpc_and_an_unread_log_blocks_nothing():
    def outcome(channel, *requests):
        call = channel.stream_stream(PLAY_METHOD, response_deserializer=pb.PlayResponse.FromString)(iter(requests))
        codes = []
        with contextlib.suppress(grpc.RpcError):
            for response in call:
                codes.append(pb.ErrorCode.Name(response.goodbye.code).removeprefix("ERROR_CODE_"))
        return codes[-1:], call.code().name

    with served(stderr=subprocess.PIPE) as server, open_channel(grpc, server) as channel:
        assert outcome(channel, b"\xff\xff") == (["BAD_MESSAGE"], "INVALID_ARGUMENT")
        assert outcome(channel, b"") == (["BAD_MESSAGE"], "INVALID_ARGUMENT")
        assert outcome(channel, bytes(100_000)) == (["TOO_LARGE"], "RESOURCE_EXHAUSTED")
        assert outcome(channel, bytes(5_000_000))[1] == "RESOURCE_EXHAUSTED"
        for _ in range(400):  # more log than a pipe holds
            assert outcome(channel, Seating(name="n" * 64).join())[1] == "OK"


def test_reflection_and_health_need_no_files_of_ours():
    with served() as server, open_channel(grpc, server) as channel:
        database = ProtoReflectionDescriptorDatabase(channel)
        assert {"fusewire.v1.AgentService", "fusewire.v1.RoomService"} <= set(database.get_services())
        assert database.FindFileContainingSymbol("fusewire.v1.AgentService").service[0].method[0].name == "Play"
        for service in ("", "fusewire.v1.AgentService"):
            answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service))
            assert answer.status == health_pb2.HealthCheckResponse.SERVING
