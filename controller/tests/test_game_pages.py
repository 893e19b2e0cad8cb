import pytest

from controller.games.registry import GAMES
from controller.tests.game_pages import FOLDER, redrawn


@pytest.mark.parametrize("name", GAMES)
def test_the_page_shows_the_machine_and_pay_tables_as_they_are(name):
    page = (FOLDER / f"{name}.md").read_text()
    assert page == redrawn(GAMES[name]), "Run: python -m controller.tests.game_pages"
