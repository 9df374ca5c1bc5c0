import signal
import socket
import subprocess

import pytest
from typer.testing import CliRunner

from fusewire.cli import app, watch
from fusewire.protocol import FusewireError
from support import ROOT, eventually, running

REPLAY = ROOT / "tests/agent_api/replay/format_1.fwr"


def refusal(*arguments):
    error = CliRunner().invoke(app, list(map(str, arguments))).exception
    assert isinstance(error, FusewireError), error
    return str(error)


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (["watch", "missing.fwr"], "cannot read 'missing.fwr'"),
        (["watch", ROOT / "README.md"], "it is not a Fusewire replay"),
        (["watch", REPLAY, "--room", "main"], "name either a file or a room"),
        (["play", "--seat", 1], "add --human"),
        (["play", "--no-open"], "add --watch or --human"),
        (["play", "--watch", "--lockstep"], "play in real time"),
        (["play", "--human", "--seat", 10], "0 to 9"),
        (["play", "--human", "--seats", 2, "idle", "idle"], "2 bots were named"),
    ],
)
def test_a_mistake_gets_one_clear_error(arguments, why):
    assert why in refusal(*arguments)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"cannot serve the page on 127.0.0.1:{port}" in refusal("watch", REPLAY, "--port", port)


@pytest.mark.parametrize("arguments", [["watch", REPLAY], ["play", "--human"]])
def test_without_the_extra_it_says_how_to_install_it(monkeypatch, arguments):
    monkeypatch.setattr(watch, "find_spec", lambda _: None)
    assert "pip install '.[viewer]'" in refusal(*arguments)


def test_the_browser_is_opened_without_the_token_and_ctrl_c_ends_quietly(tmp_path):
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho noise\necho "$1" > "{opened}"\n')
    browser.chmod(0o700)
    with running("watch", REPLAY, env={"BROWSER": str(browser)}, stderr=subprocess.PIPE) as process:
        origin, token, _ = process.stderr.readline().split()[1].rsplit("/", 2)
        given = eventually(lambda: opened.exists() and opened.read_text())
        assert (given.startswith(origin), token in given) == (True, False)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=30), process.returncode) == (("", ""), 0)
