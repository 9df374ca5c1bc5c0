import json
import shutil

import pytest

from fusewire.ladder import rank
from fusewire.ladder.catalog import retire
from fusewire.ladder.jobs.scheduler import JobRequest, issue
from fusewire.ladder.moderation import moderate
from fusewire.protocol import FusewireError
from ladders import DUELS, Clock, data, entry, files_in, git, new_ladder, pair, put_battles, standing

ANT_BEE = pair(1, {"ant 1": 3, "bee 1": 1}, {"bee 1": 1, "ant 1": 1})
BEE_CAT = pair(2, {"cat 1": 0, "bee 1": 2})
EVERYONE = [("bee 1", 68.75, 4), ("ant 1", 62.5, 2), ("cat 1", 0, 2)]


def index(ladder):
    return json.loads((ladder.root / "site/data/index.json").read_bytes())


def test_every_projection_of_a_worked_example(ladder):
    put_battles(ladder, *ANT_BEE, *BEE_CAT, ("3a", {"ant 1": 0, "cat 1": 9}))
    assert standing(ladder) == EVERYONE  # 3a waits for its other leg
    rows = data(ladder, "board")["rows"]
    assert [(row["provisional"], row["interval"]) for row in rows] == [(False, [0, 100]), (True, None), (True, None)]
    details = data(ladder, "bots")["bots"]["bee 1"]
    assert details["opponents"] == {"bots": ["ant 1", "cat 1"], "share": [37.5, 100], "battles": [2, 2]}
    assert [(each["job"], each["bots"][0], each["scores"]) for each in details["recent"]] == [
        ("2b", "bee 1", [2, 0]),
        ("2a", "cat 1", [0, 2]),
        ("1b", "bee 1", [1, 1]),
        ("1a", "ant 1", [3, 1]),
    ]
    pairings = data(ladder, "pairings")
    assert (pairings["members"], pairings["aps"]) == ([[0, 1], [1, 2]], [[62.5, 100], [37.5, 0]])
    assert data(ladder, "advice")["pairings"][0] == {"bots": ["ant 1", "cat 1"], "battles": 0}
    assert [(*each.values(),) for each in data(ladder, "clients")["clients"]] == [
        ("ada", 0, 0, 0, 0, False),
        ("operator", 5, 4, 0, 0, False),
    ]


def test_a_free_for_all_board_is_what_rank_gives(tmp_path):
    bots = [f"{name} 1" for name in "abcde"]
    ladder = new_ladder(tmp_path / "l", bots, DUELS.replace("seats = 2", "seats = 3"))
    legs = [{bots[(n * 2 + seat) % 5]: (n + 3 * seat) % 4 for seat in (1, 0, 2)} for n in range(12)]
    swapped = [{bot: score**2 for bot, score in reversed(leg.items())} for leg in legs]
    put_battles(ladder, *(each for n in range(12) for each in pair(n + 1, legs[n], swapped[n])))
    assert standing(ladder) == [(row["bot"], row["aps"], row["battles"]) for row in rank(legs + swapped, bots)]


@pytest.mark.parametrize(
    ("sanction", "subject", "expected"),
    [
        ("banned", "ADA", [("ant 1", 62.5, 2), ("bee 1", 37.5, 2), ("cat 1", 0, 0)]),
        ("disqualified", "ant", [("bee 1", 100, 2), ("cat 1", 0, 2)]),
        ("disqualified", "cat 1", [("ant 1", 62.5, 2), ("bee 1", 37.5, 2)]),
        ("excluded", "1B", [("bee 1", 100, 2), ("ant 1", 0, 0), ("cat 1", 0, 2)]),
    ],
)
def test_moderation_changes_the_board_and_no_fact(ladder, sanction, subject, expected):
    put_battles(ladder, *ANT_BEE)
    put_battles(ladder, *BEE_CAT, client="ada")
    facts = files_in(ladder.root / "facts")
    ladder.write(lambda state: moderate(state, sanction, subject, "why"))
    assert (standing(ladder), ladder.rebuild(cached=False)) == (expected, False)
    ladder.write(lambda state: moderate(state, sanction, subject, None))
    assert (standing(ladder), files_in(ladder.root / "facts")) == (EVERYONE, facts)


@pytest.mark.parametrize(("sanction", "subject"), [("banned", "eve"), ("disqualified", "Ant"), ("excluded", "9a")])
def test_moderating_what_does_not_exist_is_refused(ladder, sanction, subject):
    with pytest.raises(FusewireError, match=subject):
        ladder.write(lambda state: moderate(state, sanction, subject, "why"))


def test_a_ban_outlives_the_clients_registration(ladder):
    put_battles(ladder, *ANT_BEE, client="ada")
    ladder.write(lambda state: moderate(state, "banned", "ada", "why"))
    (ladder.root / "clients.json").write_text("{}")
    assert (ladder.rebuild(), data(ladder, "board")["battles"]) == (True, 0)


@pytest.mark.parametrize("other", [DUELS + "rounds = 3", DUELS.replace("version = ", "version = 9")])
def test_only_battles_under_the_present_rules_count(ladder, other):
    put_battles(ladder, *ANT_BEE, *BEE_CAT)
    (ladder.root / "ladder.toml").write_text(other)
    assert ladder.rebuild()
    assert (data(ladder, "board")["battles"], git(ladder.root, "status", "--short")) == (0, "")
    (ladder.root / "ladder.toml").write_bytes(b"\xef\xbb\xbf" + DUELS.replace("\n", "\r\n\r\n").encode())
    ladder.rebuild()
    assert standing(ladder) == EVERYONE


def test_the_site_comes_back_byte_for_byte_and_is_committed_only_if_it_changed(tmp_path):
    ladder = new_ladder(tmp_path / "l", clock=(clock := Clock()))
    put_battles(ladder, *BEE_CAT, ANT_BEE[1])
    clock.time = "2030-02-01"
    put_battles(ladder, ANT_BEE[0])
    site, head = files_in(ladder.root / "site"), git(ladder.root, "rev-parse", "HEAD")
    clock.time = "2030-02-20"
    shutil.rmtree(ladder.root / "site")
    (ladder.root / ".fusewire/table-1").write_bytes((ladder.root / ".fusewire/table-1").read_bytes()[:-9] + b"\7" * 9)
    assert not ladder.rebuild()
    assert (files_in(ladder.root / "site"), git(ladder.root, "rev-parse", "HEAD")) == (site, head)
    git(ladder.root, "rm", "-r", "site")
    git(ladder.root, "commit", "-m", "Throw the site away")
    assert ladder.rebuild(cached=False)
    assert (files_in(ladder.root / "site"), git(ladder.root, "diff", head)) == (site, "")


def test_last_updated_moves_only_when_a_ranking_does(tmp_path):
    ladder = new_ladder(tmp_path / "l", clock=(clock := Clock()))
    clock.time = "2030-02-03"
    issue(ladder, "ada", JobRequest(1))
    put_battles(ladder, BEE_CAT[0])
    assert index(ladder)["last_updated"] == "2030-01-15T00:00:00Z"
    put_battles(ladder, BEE_CAT[1])
    assert index(ladder)["last_updated"] == "2030-02-03T00:00:00Z"


def test_the_first_write_of_a_month_saves_the_board_for_good(tmp_path):
    ladder = new_ladder(tmp_path / "l", clock=(clock := Clock("2030-11-30T23:59:59")))
    put_battles(ladder, *ANT_BEE, BEE_CAT[0])
    november = standing(ladder), data(ladder, "bots")
    assert [*index(ladder)["periods"]] == ["current"]
    git(ladder.root, "rm", "-r", "site")
    git(ladder.root, "commit", "-m", "Throw the site away")
    clock.time = "2031-01-01"
    put_battles(ladder, BEE_CAT[1])
    assert standing(ladder) == EVERYONE
    for clock.time in ("2030-11-02", "2031-01-09"):  # a clock that was wrong for a while
        ladder.write(lambda state: state.put(state.catalog.changed(bots=[entry(f"ant {clock.time}")])))
    assert index(ladder)["periods"] == {"current": ["duel"], "2030-11": ["duel"], "2030-12": ["duel"]}
    for month in ("2030-11", "2030-12"):
        assert (standing(ladder, period=month), data(ladder, "bots", period=month)) == november
    assert ladder.boards("2030-11", [])["duel"]["battles"] == 2


def test_a_retired_bot_leaves_the_board(ladder):
    put_battles(ladder, *ANT_BEE, *BEE_CAT)
    ladder.write(lambda state: retire(state, "ant"))
    assert standing(ladder) == [("bee 1", 100, 2), ("cat 1", 0, 2)]


def test_a_write_reads_no_old_fact_and_a_cold_rebuild_notices_an_edit(ladder):
    put_battles(ladder, *ANT_BEE)
    for path in ladder.root.glob("facts/*/*"):
        path.write_text(path.read_text().replace("ant", "cat"))
    put_battles(ladder, *BEE_CAT)
    assert standing(ladder) == EVERYONE
    with pytest.raises(FusewireError, match="was edited, and facts never change"):
        ladder.rebuild(cached=False)


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("ladder.toml", "format = 2\n" + DUELS, "format version 2, and this release reads 1: upgrade"),
        ("ladder.toml", DUELS + "seets = 3", "'games.duel.seets' is not a known key"),
        ("ladder.toml", DUELS.replace("games.duel", 'games."../x"'), "use up to 39 letters"),
        ("moderation.json", '{"excluded": {"seven": "why"}}', "seven"),
        ("moderation.json", '{"banned": {"ada.": "why"}}', "use up to 39 letters"),
        ("moderation.json", '{"banned": {"adda": "why"}}', "no client is called 'adda'"),
        ("moderation.json", '{"disqualified": {"Ant 1": "why"}}', "no bot is called 'Ant 1'"),
        ("moderation.json", '{"excluded": {"7a": "why"}}', "job 7a has no accepted result"),
        ("catalog.json", '{"bots": [{"game_type": "duel", "name": "ant ", "version": 1}]}', "remove the extra spaces"),
        ("catalog.json", "[" * 100_000, "not valid JSON"),
        ("clients.json", "[]", "one JSON object"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_edit_is_named_and_kept(ladder, name, text, problem):
    (ladder.root / name).write_text(text)
    with pytest.raises(FusewireError, match=f"{name}.*{problem}"):
        ladder.rebuild()
    assert git(ladder.root, "status", "--short") == f"M {name}"
