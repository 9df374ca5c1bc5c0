import shutil

import pytest

from fusewire.ladder.repository import Ladder
from ladders import new_ladder


@pytest.fixture(scope="session")
def first_ladder(tmp_path_factory):
    return new_ladder(tmp_path_factory.mktemp("first") / "ladder")


@pytest.fixture
def ladder(first_ladder, tmp_path):
    """Duels between ant, bee and cat, with the client ada."""
    return Ladder(shutil.copytree(first_ladder.root, tmp_path / "ladder"))
