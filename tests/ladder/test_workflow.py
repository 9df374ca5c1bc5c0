import json
import os
import subprocess
import sys

import pytest
import yaml

from fusewire.ladder.repository import WORKFLOWS
from ladders import files_in, git
from support import fusewire

WORKFLOW = f"{WORKFLOWS}/pages.yml"
# Stands in for GitHub: it answers with what the workflow's --jq filter would leave of each reply.
GH = f"""#!{sys.executable} -IS
import json, os, sys
print(json.loads(os.environ["REPLIES"])[sys.argv[2].removeprefix("repos/o/r/").partition("?")[0]])
"""
TREES = {"git/trees/now": "site-b", "git/trees/old": "site-a", "git/trees/same": "site-b"}


@pytest.mark.node
def test_the_workflow_passes_actionlint(ladder):
    def lint():
        return subprocess.run(["actionlint"], cwd=ladder.root, capture_output=True, text=True, check=False)

    assert (lint().returncode, lint().stdout) == (0, "")
    path = ladder.root / WORKFLOW
    path.write_text(path.read_text().replace("needs.compare", "needs.other"))
    assert lint().returncode == 1


@pytest.mark.parametrize(
    ("deployments", "succeeded", "changed"),
    [
        ("", {}, True),
        ("2 same", {2}, False),
        ("2 old", {2}, True),
        ("3 same\n2 old", {2}, True),
        ("3 old\n2 same", {2}, False),
        ("2 gone", {2}, True),
    ],
)
def test_it_deploys_only_if_the_site_differs_from_the_last_success(
    first_ladder, tmp_path, deployments, succeeded, changed
):
    jobs = yaml.safe_load((first_ladder.root / WORKFLOW).read_text())["jobs"]
    (tmp_path / "gh").write_text(GH)
    (tmp_path / "gh").chmod(0o755)
    statuses = {f"deployments/{number}/statuses": json.dumps(number in succeeded) for number in (2, 3)}
    environment = {
        "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
        "REPLIES": json.dumps({"deployments": deployments, **TREES, **statuses}),
        "GITHUB_REPOSITORY": "o/r",
        "GITHUB_SHA": "now",
        "GITHUB_OUTPUT": str(tmp_path / "output"),
    }
    subprocess.run(["bash", "-eo", "pipefail", "-c", jobs["compare"]["steps"][0]["run"]], env=environment, check=True)
    assert (tmp_path / "output").read_text() == f"changed={json.dumps(changed)}\n"
    assert jobs["deploy"]["if"] == "needs.compare.outputs.changed == 'true'"


def test_a_push_still_deploys_after_github_disables_the_idle_schedule(first_ladder):
    pages, retry = (
        yaml.safe_load((first_ladder.root / WORKFLOWS / f"{n}.yml").read_text()) for n in ("pages", "pages-retry")
    )
    # YAML reads the key `on` as true.
    assert ([*pages[True]], [*retry[True]]) == (["push", "workflow_call", "workflow_dispatch"], ["schedule"])
    assert retry["jobs"]["pages"]["uses"] == f"./{WORKFLOW}"
    needed = {each for job in pages["jobs"].values() for each in job["permissions"].items()}
    assert set(retry["jobs"]["pages"]["permissions"].items()) == needed


def test_an_older_ladder_gets_the_new_workflows_only_when_it_asks(first_ladder, ladder):
    (ladder.root / WORKFLOW).write_text("name: Old")
    git(ladder.root, "rm", f"{WORKFLOWS}/pages-retry.yml")
    git(ladder.root, "commit", "-am", "As it was")
    assert not ladder.rebuild()
    assert fusewire("ladder", "rebuild", "--workflows", "--root", ladder.root).stdout == "Committed the changes.\n"
    assert files_in(ladder.root / WORKFLOWS) == files_in(first_ladder.root / WORKFLOWS)
