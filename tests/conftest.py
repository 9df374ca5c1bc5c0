import os
import signal

from hypothesis import HealthCheck, settings

from fusewire.agent_api import Idle
from fusewire.matches.local import LocalMatch

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every command that a test starts and then interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_sessionstart(session):
    """Compile once, before any worker starts, so that no test's time limit is spent on it."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        LocalMatch([Idle, Idle]).advance()
