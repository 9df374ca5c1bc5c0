import json

import yaml

from fusewire.codec.exports.json_schema import json_schema
from fusewire.protocol import Schema
from fusewire.protocol.defusal import SCHEMA
from support import fusewire


def test_by_default_it_prints_the_schema_of_the_welcome():
    assert Schema.from_json(fusewire("schema").stdout) == SCHEMA


def test_it_prints_the_json_schema():
    assert json.loads(fusewire("schema", "--format", "json-schema").stdout) == json_schema(SCHEMA)


def test_it_prints_the_kaitai_file():
    assert yaml.safe_load(fusewire("schema", "--format", "Kaitai").stdout)["meta"]["id"] == "defusal_snapshot"
