"""A real Ray cluster of two nodes, on loopback."""

import subprocess
import tarfile
from tempfile import TemporaryDirectory

import pytest

from ladders import DIVE, install, standing, write_bot
from support import eventually, running

pytestmark = pytest.mark.ray
QUICK_TO_NOTICE = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}


@pytest.fixture
def cluster(monkeypatch):
    with TemporaryDirectory() as folder:  # short, since sockets go in it
        monkeypatch.setenv("RAY_TMPDIR", folder)
        monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on any system, this keeps it to loopback
        from ray._private.node import Node
        from ray.cluster_utils import Cluster

        # That process asks cloud metadata addresses where it is, even with the dashboard and statistics off.
        monkeypatch.setattr(Node, "start_api_server", lambda *_, **__: None)
        cluster = Cluster(enable_token_auth=False)
        try:
            yield cluster
        finally:
            cluster.shutdown()


def add_node(cluster, **options):
    # With no TPU count, Ray would look for one, and ask a metadata address about any that it found.
    return cluster.add_node(num_cpus=1, resources={"TPU": 0}, node_ip_address="127.0.0.1", **options)


def test_a_run_survives_the_loss_of_a_node(ladder, tmp_path, cluster, monkeypatch):
    add_node(cluster, no_monitor=True, _system_config=QUICK_TO_NOTICE)
    with monkeypatch.context() as only_there:
        only_there.setenv("DOOMED", str(reached := tmp_path / "reached"))
        doomed = add_node(cluster)
    wait_if_doomed = "'DOOMED' in os.environ and [pathlib.Path(os.environ['DOOMED']).touch(), time.sleep(99)]"
    from_a_copy = "assert 'fusewire-bot-' in os.getcwd()"
    ant = write_bot(tmp_path, "ant", f"{from_a_copy}; {wait_if_doomed}; return Command()")
    install(ladder.root, ant, write_bot(tmp_path, "bee", DIVE))
    command = "ladder", "run", "--pairs", 2, "--ray", cluster.address, "--root", ladder.root
    with running(*command, stderr=subprocess.PIPE) as run:
        eventually(lambda: reached.exists() or run.poll() is not None, 120)
        cluster.remove_node(doomed, allow_graceful=False)
        output, errors = run.communicate(timeout=120)
    assert run.returncode == 0, errors
    assert "is void, and will be played again: a Ray worker failed" in output
    assert (output.count(" accepted: "), "forfeits" in output) == (4, False)
    assert standing(ladder)[:2] == [("ant 1", 100, 4), ("bee 1", 0, 4)]
    assert len([*ladder.root.glob("replays/*")]) == 4


def test_a_folder_travels_with_its_links_on_a_python_whose_tarfile_has_no_filter(tmp_path, monkeypatch):
    from fusewire.matches.workers import ray_pool

    extract = tarfile.TarFile.extractall
    monkeypatch.setattr(tarfile.TarFile, "extractall", lambda files, path: extract(files, path))  # as in 3.11.2
    monkeypatch.setattr(ray_pool.ray, "get", lambda archive: archive)
    (tmp_path / "python").symlink_to("/usr/bin/python3")
    assert str((ray_pool._unpack(ray_pool._archive(tmp_path)) / "python").readlink()) == "/usr/bin/python3"
