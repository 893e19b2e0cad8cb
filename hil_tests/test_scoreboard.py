"""With an Angel Eye, a whole shoe reaches the floor and the scoreboard with no key pressed."""

from random import Random

import pytest
from playwright.sync_api import expect

from controller.poker.cards import DECK
from controller.tests.scripts import cases
from hil_tests.rigs.browser import open_page
from hil_tests.rigs.table import Rig

SCREEN = (1920, 1080)
LIMITS = {"player": [25, 5000], "banker": [25, 5000], "tie": [5, 500]}


@pytest.fixture
def baccarat(tmp_path, broker):
    sections = {"shoe": {"driver": "angel-eye"}, "sensors": None, "table": {"deal": None}, "limits": LIMITS}
    with Rig(tmp_path / "table", broker.url, "baccarat", **sections) as rig:
        yield rig


def deal_coups(rig, cards, count):
    for _ in range(count):
        rig.shoe.draw(cards.pop())
        while rig.shoe.in_coup:
            rig.shoe.draw(cards.pop())
        rig.shoe.drain()


def begin_shoe(rig, seed):
    """Gives the cards that are left, and those that were burned."""
    cards = Random(seed).sample(DECK * 8, 416)
    cards.remove("3h")
    burned = [cards.pop() for _ in range(3)]
    rig.shoe.new_shoe()
    for card in ("3h", *burned):
        rig.shoe.draw(card)
    return cards, burned


@pytest.mark.parametrize("late_values", [False, True])
def test_a_whole_shoe_with_a_restart(baccarat, browser, late_values):
    rig = baccarat
    rig.shoe.late_values = late_values
    with open_page(browser, f"{rig.url}/scoreboard", SCREEN) as page:
        posted = []
        page.on("request", lambda request: request.method != "GET" and posted.append(request.url))
        expect(page.get_by_role("status")).to_have_text("Shuffling")
        cards, burned = begin_shoe(rig, seed=3)
        deal_coups(rig, cards, 30)
        expect(page.get_by_text("Shoe 1 · Coup 30")).to_be_visible()
        assert rig.command("dealer Ana") == 200  # By its answer, the shoe's result is on disk too.
        rig.kill()
        expect(page.get_by_role("status")).to_have_text("Waiting for the table")
        rig.start()
        deal_coups(rig, cards, 44)
        rig.shoe.cut_card()
        deal_coups(rig, cards, 1)
        expect(page.get_by_text("Shoe 1 · Coup 75")).to_be_visible()
        expect(page.get_by_label("Bead plate").locator("g")).to_have_count(75)
        expect(page.get_by_label("Limits")).to_contain_text("Tie$5\u2013$500")
        assert rig.floor.events("shoe-finished") == []
        counts = page.get_by_label("Counts").locator("b").all_inner_texts()[:3]

        begin_shoe(rig, seed=4)
        expect(page.get_by_text("Shoe 2 · Coup 0")).to_be_visible()
        rig.floor.wait_for(lambda: rig.floor.events("shoe-finished"))
        winners = [event["data"]["winner"] for event in rig.floor.events("round-finished")]
        assert counts == [str(winners.count(side)) for side in ("banker", "player", "tie")]
        assert rig.floor.events("shoe-finished")[0]["data"]["burned"] == burned
        rig.shoe.draw("9s")
        expect(page.get_by_role("status")).to_have_text("No more bets")
        expect(page.get_by_text("Shoe 2 · Coup 1")).to_be_visible()
        assert (posted, rig.floor.events("irregularity-flagged")) == ([], [])


def test_the_roads(baccarat, browser):
    roads = """async (winners) => {
      const { bigRoad, derivedRoad, laidOut } = await import("/_ui/web/roads.js");
      const columns = bigRoad([...winners].map((winner) => `${winner}8`));
      const marks = (back) => derivedRoad(columns, back).join("");
      const big_road = columns.map((column) => column.map((win) => win.side).join(""));
      const roads = { winners, big_road, big_eye_boy: marks(1), small_road: marks(2), cockroach: marks(3) };
      return [roads, laidOut(columns).map(({ x, y, ties }) => [x, y, ties])];
    }"""
    with open_page(browser, f"{baccarat.url}/scoreboard", SCREEN) as page:
        for case in cases("roads"):
            assert page.evaluate(roads, case["winners"])[0] == case
        _, cells = page.evaluate(roads, "TT" + "B" * 8 + "P" * 7 + "T")
        # Each tail turns right: the first at the bottom, and the second above the first.
        assert [cells[0], *cells[5:8]] == [[0, 0, 2], [0, 5, 0], [1, 5, 0], [2, 5, 0]]
        assert cells[12:] == [[1, 4, 0], [2, 4, 0], [3, 4, 1]]
