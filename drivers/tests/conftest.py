import pytest

pytest.register_assert_rewrite("drivers.tests.rig")


@pytest.fixture
def port(tmp_path):
    return tmp_path / "port"
