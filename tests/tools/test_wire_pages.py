"""What docs/wire/ says in its own words, beside its generated tables."""

import json
import re
import shlex

import pytest

from fusewire.agent_api.server.settings import TRANSPORT_REQUEST_BYTES
from fusewire.codec import command_bytes_from_json, decode_command
from fusewire.protocol.defusal import SCHEMA, EventKind
from support import ROOT, fusewire

PAGES = {path.name: path.read_text("utf-8") for path in (ROOT / "docs/wire").glob("*.md")}


def test_every_key_of_the_schema_is_described():
    schema = json.loads(SCHEMA.to_json())
    keys = {*schema, *schema["blocks"][0], *schema["command"]["fields"][0]}
    assert [key for key in keys if f"`{key}`" not in PAGES["json.md"]] == []


def test_every_event_kind_is_described():
    described = PAGES["defusal.md"].partition("## What each event holds")[2]
    assert [kind for kind in EventKind if f"`{kind}`" not in described] == []


def test_the_json_command_is_legal():
    (text,) = re.findall(r"```json\n(.*)\n```", PAGES["json.md"])
    assert decode_command(command_bytes_from_json(text, SCHEMA), SCHEMA).weapon == "rifle"


def test_the_inspect_example_runs():
    (line,) = re.findall(r"^fusewire (inspect --command .*)", PAGES["snapshot.md"], re.MULTILINE)
    dump = fusewire(*shlex.split(line)).stdout
    assert f"```text\n{dump}```" in PAGES["example.md"]


def test_the_transports_own_limit_is_stated():
    assert f"over {TRANSPORT_REQUEST_BYTES >> 20} MiB" in PAGES["session.md"]


@pytest.mark.parametrize("name", sorted(PAGES))
def test_every_link_leads_somewhere(name):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[name])
    assert [target for target in targets if not (ROOT / "docs/wire" / target).exists()] == []
