import pytest

from hil_tests.broker import Broker
from hil_tests.rig import Rig


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path / "broker", persistence=True) as running:
        yield running


@pytest.fixture
def table(tmp_path, broker):
    """A running Three Card Poker table."""
    with Rig(tmp_path / "table", broker.url) as rig:
        yield rig
