"""All that `make generate` writes is up to date, and agrees with proto/."""

import re
import shutil
import subprocess

import pytest
from generate import generate_layouts, generate_pages, generate_stubs

from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import ErrorCode
from fusewire.protocol.session import TRANSITIONS
from support import ROOT

BUF = ROOT / "tools/node_modules/.bin/buf"


@pytest.mark.parametrize("generate", [generate_layouts, generate_pages, generate_stubs])
def test_nothing_generated_is_stale(generate):
    wanted = generate()
    stale = [path.name for path, text in wanted.items() if not path.exists() or path.read_text("utf-8") != text]
    assert wanted
    assert stale == [], "run `make generate`"


def test_no_stub_outlives_its_proto_file():
    sources = {path.stem for path in (ROOT / "proto/fusewire/v1").glob("*.proto")}
    assert {path.name.partition("_pb2")[0] for path in (ROOT / "agent_api/v1").glob("*_pb2*")} == sources


def test_the_error_codes_are_the_same_in_proto_and_python():
    comments = dict(re.findall(r"// (.*)\n +ERROR_CODE_(\w+) =", (ROOT / "proto/fusewire/v1/agent.proto").read_text()))
    in_python = {f"ERROR_CODE_{code.name}": code.number for code in ErrorCode}
    assert dict(pb.ErrorCode.items()) == {"ERROR_CODE_UNSPECIFIED": 0, **in_python}
    assert comments == {"Never sent.": "UNSPECIFIED", **{code.meaning: code.name for code in ErrorCode}}


def test_the_state_table_covers_every_request():
    assert {message for _, message in TRANSITIONS} == set(pb.PlayRequest.DESCRIPTOR.fields_by_name)


def test_every_proto_file_has_package_options_for_go_java_and_c_sharp():
    for path in (ROOT / "proto").rglob("*.proto"):
        options = set(re.findall(r"^option (\w+) =", path.read_text(), re.MULTILINE))
        assert options >= {"go_package", "java_package", "java_multiple_files", "csharp_namespace"}, path.name


def lint(folder):
    return subprocess.run([BUF, "lint", folder], capture_output=True, text=True, timeout=120, check=False)


@pytest.mark.node
def test_buf_lint_passes():
    done = lint(ROOT / "proto")
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


@pytest.mark.node
def test_buf_lint_notices_a_field_with_no_sentence(tmp_path):
    source = shutil.copytree(ROOT / "proto", tmp_path / "proto") / "fusewire/v1/agent.proto"
    source.write_text(source.read_text() + "\n// New.\nmessage Bare {\n  uint32 silent = 1;\n}\n")
    assert 'Field "silent" should have a non-empty comment' in lint(tmp_path / "proto").stdout
