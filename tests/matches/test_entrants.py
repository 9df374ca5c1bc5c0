import pytest

from fusewire.games.defusal import SPEC
from fusewire.matches.entrants import find_entrant
from fusewire.protocol import FusewireError

CLEAN = 'name = "scout"\nversion = "1.2"\ncommand = ["node", "my bot.js"]\nprocess = "seat"\n'


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace('"seat"', '"Seat"'),
        CLEAN.replace('["node", "my bot.js"]', "\"node 'my bot.js'\""),
        CLEAN.replace('"1.2"', "2"),
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "bot.toml").write_bytes(text.encode())
    entrant = find_entrant(str(tmp_path), SPEC)
    assert (entrant.name, entrant.command, entrant.folder) == ("scout", ("node", "my bot.js"), tmp_path)
    assert entrant.process_per_seat


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN.replace("command", "comand").encode(), "'comand' is not a known key"),
        (b'name = "scout"', "'command' is missing"),
        (CLEAN.replace('"1.2"', "1.10").encode(), "'version' is wrong"),
        (CLEAN.replace("scout", "\\u001b[2J").encode(), "printable"),
        (b'name = "scout"\ncommand = "node \'x"', "No closing quotation"),
        (b'name = "scout"\ncommand = ""', "'command' is wrong"),
        (b"name = scout", r"line 1, column 8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"#" * 1_000_001, "over 1,000,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_manifest_is_refused_with_its_cause(tmp_path, data, cause):
    (tmp_path / "bot.toml").write_bytes(data)
    with pytest.raises(FusewireError, match=cause):
        find_entrant(str(tmp_path / "bot.toml"), SPEC)
