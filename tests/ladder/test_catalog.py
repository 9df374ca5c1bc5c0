import contextlib
import functools
import http.server
import json
import signal
import ssl
import subprocess
import sys
import threading

import pytest
import trustme

from fusewire.ladder.audit import Finding, SkipReason, audit
from fusewire.ladder.catalog import add, sync
from fusewire.ladder.jobs.installation import installed_bots, staged
from fusewire.protocol import FusewireError
from ladders import DUELS, Clock, accept, git, install, new_ladder, played, standing, write_bot


def listed(*bots, **more):
    entries = [dict(zip(("name", "version", "status"), bot.split(), strict=False)) for bot in bots]
    return {"bots": [{"game_type": "duel", **each, **more} for each in entries]}


def statuses(ladder):
    return {entry.identity: entry.status for entry in ladder.state().catalog.bots}


@contextlib.contextmanager
def https(folder, monkeypatch):
    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.headers["User-Agent"].startswith("Python-urllib"):
                return self.send_error(403)
            if self.path.startswith("/cut/"):
                self.send_response(200)
                self.send_header("Content-Length", "100")
                self.end_headers()
                return self.wfile.write(b"{")
            if self.path != "/moved":
                return super().do_GET()
            self.send_response(302)
            self.send_header("Location", f"http://127.0.0.1:{self.server.server_port}/catalog.json")
            return self.end_headers()

    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            with authority.cert_pem.tempfile() as trusted:
                yield f"https://127.0.0.1:{server.server_port}", trusted
        finally:
            server.shutdown()


def test_a_new_version_passes_a_trial_and_supersedes_the_old(ladder, tmp_path):
    accept(ladder, played(ladder, 3))
    add(ladder, str(write_bot(tmp_path, "ant", version="2") / "bot.toml"), [])
    assert statuses(ladder) == {"ant 1": "superseded", "ant 2": "active", "bee 1": "active", "cat 1": "active"}
    assert standing(ladder) == [("bee 1", 100, 2), ("ant 2", 0, 0), ("cat 1", 0, 2)]
    assert [*installed_bots(ladder.root)] == ["ant 2"]


def test_a_bot_that_fails_its_trial_is_neither_entered_nor_installed(ladder, tmp_path):
    with pytest.raises(FusewireError, match=r"dog 1 failed its duel trial.*at tick 0 it raised an exception"):
        add(ladder, str(write_bot(tmp_path, "dog", "raise KeyError")), [])
    assert (len(statuses(ladder)), installed_bots(ladder.root)) == (3, {})


def test_the_copy_of_a_killed_add_goes_at_the_next_write_but_a_living_ones_stays(ladder, tmp_path):
    def copies():
        return [path.read_text().split('"')[1] for path in ladder.root.glob(".fusewire/**/bot.toml")]

    script = (
        "import os, pathlib, sys; from fusewire.ladder.jobs.installation import staged\n"
        "with staged(pathlib.Path(sys.argv[1]), sys.argv[2]): os.kill(os.getpid(), 9)"
    )
    killed = subprocess.run([sys.executable, "-P", "-c", script, ladder.root, write_bot(tmp_path, "dog")], check=False)
    assert (killed.returncode, copies()) == (-signal.SIGKILL, ["dog"])
    ladder.rebuild()
    assert copies() == []
    with staged(ladder.root, str(write_bot(tmp_path, "eel"))):
        ladder.rebuild()
        assert copies() == ["eel"]


def test_an_installed_version_never_changes(tmp_path):
    folder = write_bot(tmp_path, "ant")
    (tmp_path / "weights").write_text("outside")
    (folder / "weights").symlink_to("../weights")
    root = folder / "ladder"  # which must not be copied into itself
    root.mkdir()
    install(root, folder)
    (folder / "__pycache__").mkdir()
    (folder / "__pycache__/bot.pyc").touch()
    install(root, folder)
    write_bot(tmp_path, "ant", "return None")
    with pytest.raises(FusewireError, match="ant 1 is installed already, with other files: raise the version"):
        install(root, folder)
    (copy,) = root.glob(".fusewire/bots/*/files")
    assert sorted(path.name for path in copy.iterdir()) == ["bot.py", "bot.toml", "weights"]
    assert ((copy / "weights").read_text(), "None" in (copy / "bot.py").read_text()) == ("outside", False)
    with pytest.raises(FusewireError, match="needs a name and a version"):
        install(root, folder / "bot.py")


def test_sync_follows_its_source_and_keeps_bots_that_were_added_here(ladder, tmp_path):
    source = tmp_path / "catalog.json"
    source.write_text(json.dumps(listed("ant 2", "dog 1 superseded", "dog 2", "eel 1", command=["rm", "-rf", "x"])))
    assert sync(ladder, str(source))
    assert "-rf" not in git(ladder.root, "log", "--patch")
    assert installed_bots(ladder.root) == {}
    source.write_text(json.dumps(listed("ant 2", "dog 3")))
    assert sync(ladder, str(source))
    assert [bot for bot, *_ in standing(ladder)] == ["ant 2", "bee 1", "cat 1", "dog 3"]
    assert len(statuses(ladder)) == 8


def test_unchanged_content_changes_nothing_however_it_is_saved_even_in_a_new_month(tmp_path):
    ladder = new_ladder(tmp_path / "l", settings='catalog_source = "../c.json"\n' + DUELS, clock=(clock := Clock()))
    (tmp_path / "c.json").write_text(json.dumps(listed("dog 1", "eel 1")))
    assert sync(ladder, None)
    head, clock.time = git(ladder.root, "rev-parse", "HEAD"), "2030-03-01"
    resaved = json.dumps(listed("eel 1 Active", "dog 1 ACTIVE", version=1, game_type="Duel"), indent=2)
    (tmp_path / "c.json").write_text(resaved, encoding="utf-8-sig", newline="\r\n")
    assert (sync(ladder, None), git(ladder.root, "rev-parse", "HEAD")) == (False, head)


@pytest.mark.parametrize(
    ("catalog", "problem"),
    [
        (listed("dog 1", "dog 2"), "dog in duel has two active versions"),
        (listed("dog 1", "dog 1 superseded"), "listed twice"),
        (listed("dog 1", game_type="chess"), "no game type 'chess'"),
        (listed("dog 1", version="1 b"), "no spaces"),
        (listed("dog\x1b[2J 1"), "printable"),
        ({"message": "rate limited"}, "'bots' is missing"),
    ],
)
def test_a_bad_catalog_changes_nothing(ladder, tmp_path, catalog, problem):
    (tmp_path / "c.json").write_text(json.dumps(catalog))
    with pytest.raises(FusewireError, match=problem):
        sync(ladder, str(tmp_path / "c.json"))
    assert len(statuses(ladder)) == 3


def test_a_catalog_and_replays_come_only_over_trusted_https(ladder, tmp_path, monkeypatch):
    accept(ladder, played(ladder, 1)[:1])
    (ladder.root / "replays").rename(tmp_path / "published")
    (tmp_path / "catalog.json").write_text(json.dumps(listed("dog 1")))
    with https(tmp_path, monkeypatch) as (address, trusted):
        with pytest.raises(FusewireError, match="CERTIFICATE_VERIFY_FAILED"):
            sync(ladder, f"{address}/catalog.json")
        monkeypatch.setenv("SSL_CERT_FILE", trusted)
        for url in (f"{address}/moved", address.replace("https", "http")):
            with pytest.raises(FusewireError, match="is not HTTPS"):
                sync(ladder, url)
        with pytest.raises(FusewireError, match="the download was cut off"):
            sync(ladder, f"{address}/cut/catalog.json")
        (cut,) = audit(ladder, ["1a"], None, f"{address}/cut")
        assert (cut.skipped, "the download was cut off" in cut.problem) == (SkipReason.BLOCKED, True)
        with pytest.raises(FusewireError, match="not found"):
            sync(ladder, f"{address}/missing.json")
        (ladder.root / "ladder.toml").write_text(f'replays_url = "{address}/published/"\n{DUELS}')
        assert [sync(ladder, f"{address}/catalog.json") for _ in range(2)] == [True, False]
        assert list(audit(ladder, ["1A"], None, None)) == [Finding("1a")]
    assert "dog 1" in statuses(ladder)
