import pytest

from hil_tests.broker import Broker
from hil_tests.cables import read_bench
from hil_tests.rig import Rig

_BENCH = pytest.StashKey()


def pytest_addoption(parser):
    parser.addoption("--bench", metavar="FILE", help="run over the real serial cables that FILE names")


def pytest_configure(config):
    path = config.getoption("--bench", None)
    if path and config.getoption("numprocesses", None):
        raise pytest.UsageError("A bench has one set of cables. Leave out -n.")
    config.stash[_BENCH] = read_bench(path) if path else None


@pytest.fixture
def bench(pytestconfig):
    """The real cables, if any, for `Rig(..., bench=bench)`."""
    return pytestconfig.stash[_BENCH]


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path / "broker", persistence=True) as running:
        yield running


@pytest.fixture
def table(tmp_path, broker, bench):
    """A running Three Card Poker table."""
    with Rig(tmp_path / "table", broker.url, bench=bench) as rig:
        yield rig
