import os

from support import fusewire


def test_help_loads_no_heavy_library():
    done = fusewire("--help", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "typer" in loaded, "watch" in done.stdout) == (0, True, True)
    assert loaded & {"aiohttp", "asyncio", "construct", "grpc", "numba", "numpy", "pydantic"} == set()
