import json

from fusewire.codec import decode
from support import fusewire


def test_json_gives_a_worst_case_that_decodes():
    found = json.loads(fusewire("budget", "--seats", 16, "--json").stdout)
    data = bytes.fromhex(found["worst_case_hex"])
    assert (len(data), len(decode(data).bodies)) == (found["snapshot_bytes"], 15)
    assert found["bytes_per_second"] == (len(data) + 73) * 64


def test_the_report_shows_blocks_roles_transports_and_a_proposed_block():
    done = fusewire("budget", "--role", "dead defender", "--rate", 32, "--extra", 18)
    rows = [line.split() for line in done.stdout.splitlines()]
    assert done.returncode == 0
    assert done.stdout.startswith("defusal, 10 seats, 32 snapshots a second, dead defender\n")
    assert ["bomb", "1", "20"] in rows
    assert "The proposed block adds 640 B/s on grpc+tls+ipv6." in done.stdout


def test_over_the_cap_it_still_reports_and_then_fails():
    done = fusewire("budget", "--rate", 128, "--json")
    assert done.returncode == 1
    assert json.loads(done.stdout)["costliest"]["margin"] < 0
    assert done.stderr.startswith("error: defusal with 10 seats at 128 Hz")


def test_an_impossible_seat_count_gets_one_message():
    done = fusewire("budget", "--seats", 17)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "error: defusal cannot seat 17: choose from 2, 4, 6, 8, 10, 12, 14, 16\n"
