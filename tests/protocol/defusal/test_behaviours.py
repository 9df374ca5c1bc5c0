"""Each behaviour version keeps its numbers, and clients are sent them."""

import pytest

from fusewire.agent_api.bot import Idle
from fusewire.matches.local import LocalMatch
from fusewire.protocol.defusal import behaviours, tuning
from fusewire.protocol.defusal.behaviours import NEWEST, rules_of


def test_a_bot_is_sent_the_rules_in_the_units_of_its_snapshots():
    facts = LocalMatch([Idle, Idle], seats=2).bots[0].briefing.facts
    assert facts["rules"]["run_speed"] == {"value": 5.5, "unit": "m/s"}
    assert facts["rules"]["fuse_time"] == {"value": 40, "unit": "s"}
    assert facts["rules"]["gravity"] == {"value": pytest.approx(20.48), "unit": "m/s2"}
    assert facts["rules"]["max_turn"] == {"value": pytest.approx(899.84), "unit": "deg/s"}
    assert facts["rules"]["eye_height"] == {"value": [1.65, 1.15], "unit": "m"}
    assert facts["weapons"]["pistol"]["shot_interval"] == {"value": 0.17, "unit": "s"}
    assert facts["earshot"]["rifle"] == {"value": 60, "unit": "m"}


def test_an_earlier_version_is_the_next_one_with_the_values_that_differ(monkeypatch):
    rows = {1: {"RUN_SPEED": 400}, 2: {"RUN_SPEED": 500, "KIT_PRICE": 200}, 3: {}}
    monkeypatch.setattr(behaviours, "BEHAVIOURS", rows)
    monkeypatch.setattr(behaviours, "NEWEST", 3)
    found = [(rules.RUN_SPEED, rules.KIT_PRICE) for rules in map(rules_of.__wrapped__, rows)]
    assert found == [(400, 200), (500, 200), (tuning.RUN_SPEED, tuning.KIT_PRICE)]


def test_every_row_names_only_rules_that_a_version_can_change():
    changeable = set(vars(rules_of(NEWEST))) - {"BODY_RADIUS", "STEP_HEIGHT"}
    assert behaviours.BEHAVIOURS[NEWEST] == {}
    assert {name for row in behaviours.BEHAVIOURS.values() for name in row} <= changeable
