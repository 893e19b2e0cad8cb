"""What the floor makes of shoes, banked rounds and withdrawn wagers."""

import csv
import io
from fractions import Fraction

from controller.floor.store import alerts, shoes
from controller.messages.envelope import wall_ms
from controller.table.events import EntryChanged
from controller.tests import test_procedures as procedures
from controller.tests.floor_site import cents, office
from controller.tests.floor_tables import BANKER_WINS, NEW_SHOE, PLAYER_WINS, TIE, PaperTable
from controller.tests.journals import Recorded
from controller.tests.scripts import rules_for
from controller.tests.test_floor_histories import Card

SINCE = "from=2020-01-01&to=2099-01-01"


def test_a_banked_round_has_the_same_totals_everywhere_and_its_antes_are_unrated(tmp_path):
    steps = procedures.TestBanks
    script = f"bet 1 ante 20; bank 2 50; {steps.DEALT}; {steps.SET}; advance"
    with Recorded(tmp_path / "table", rules_for("pai-gow", procedures.BANKING)) as table:
        recalled = list(csv.DictReader(io.StringIO(table.then(script).run("recall", "--csv").out)))
    at_table = [sum(int(row[name]) for row in recalled) for name in ("stake_cents", "net_cents")]
    assert at_table == [7000, 1900 + 2850]
    paper = PaperTable(game="pai-gow", more=procedures.BANKING)
    with office(tmp_path / "floor", stated_edges={"pai-gow": Fraction(1, 10)}) as floor:
        floor.add(paper.play(script))
        exported = floor.get("/api/wagers.csv")
        assert [cents(exported, name) for name in ("wagered", "net")] == at_table
        figures = ("wagered_cents", "win_cents", "unrated_cents", "theoretical_cents")
        assert floor.report(SINCE, *figures) == {paper.id: (7000, -4750, 7000, None)}
        unbanked = f"bet 1 ante 30; {procedures.TestFolds.DEALT}; fold 1; advance; advance; advance"
        floor.add(paper.play(unbanked))
        assert floor.report(SINCE, *figures) == {paper.id: (10000, -1750, 7000, 300)}


def test_shoes_are_listed_newest_first_and_told_apart_across_journals(tmp_path, monkeypatch):
    monkeypatch.setattr(shoes, "SHOES_ON_A_PAGE", 2)
    old, new = (PaperTable(game="baccarat", journal=letter * 32) for letter in "ab")
    overdrawn = "cards 9s 3d Kh 4c 8d; rule discard; advance"
    voided = "cards 9d 3c Kd 4h 7c; rule void"
    old.play(
        f"{NEW_SHOE}; {BANKER_WINS}; {overdrawn}; advance; {voided}; {NEW_SHOE}; {TIE}",
        at_ms=wall_ms() - 9000,
    )
    new.play(f"{NEW_SHOE}; {PLAYER_WINS}")
    with office(tmp_path) as floor:
        floor.add(new.bodies + old.bodies[::-1])
        first = floor.get(f"/_ui/shoes?table={old.id}")
        assert [(shoe["number"], shoe["coups"]) for shoe in first["shoes"]] == [(1, ["P9"]), (2, ["T8pb"])]
        place = "&".join(f"{key}={value}" for key, value in first["older"].items())
        second = floor.get(f"/_ui/shoes?table={old.id}&{place}")
        assert ([shoe["coups"] for shoe in second["shoes"]], second["older"]) == ([["B9", "P9"]], None)
        shoe = floor.get(f"/_ui/shoe?table={old.id}&round={old.journal}-r3")
        assert [each["coup"] for each in shoe["rounds"]] == ["B9", "P9", None]
        assert (shoe["end"]["burned"], shoe["end"]["discarded"]) == (["7d", "Jc"], ["8d", "7c"])
        assert floor.get(f"/_ui/shoe?table={old.id}&round={new.journal}-r1")["end"] is None
        assert floor.request(f"/_ui/shoe?table={old.id}&round=none")[0] == 404


def test_each_history_of_a_shoe_is_shown_apart_and_a_restart_divides_none(tmp_path):
    card, now_ms = Card(game="baccarat"), wall_ms()
    card.start(), card.play(f"{NEW_SHOE}; {TIE}", at_ms=now_ms - 9000)
    image = card.image()
    image.played = PaperTable(game="baccarat").played.then(f"{NEW_SHOE}; {TIE}")
    card.play(f"{BANKER_WINS}; {BANKER_WINS}", at_ms=now_ms - 8000)
    for _ in range(2):
        image.start(), image.play(PLAYER_WINS)
    image.play("new-shoe")
    with office(tmp_path) as floor:
        floor.add(card.bodies + image.bodies)
        found = floor.get(f"/_ui/shoes?table={card.id}")["shoes"]
        assert [shoe["coups"] for shoe in found] == [["P9", "P9"], ["T8pb", "B9", "B9"]]
        ends = [floor.get(f"/_ui/shoe?table={card.id}&round={shoe['id']}")["end"] for shoe in found]
        assert [end and end["coups"] for end in ends] == [3, None]


def test_a_shoes_counts_flags_and_rulings_are_told_in_words(tmp_path):
    table = PaperTable(game="baccarat", more="[game]\nopening_burn = 0")
    table.play("new-shoe; count 415; clear-count; cards 9s 3d Kh 4c 8d; rule carry; advance")
    table.play("new-shoe")
    for card in ("2h", "3h", "4h", "5h", "6h", "7h", "8h", "9h", "Th", "Jh"):
        table.play(f"wait 11; cards {card}")
    with office(tmp_path) as floor:
        assert set(floor.add(table.bodies)) == {"stored"}
        told = [each.causes[0] for each in alerts.history(floor.files.record, table.id)]
    assert "Check the shuffle" in told[0].message
    assert told[1].end.how.startswith("The card was kept for the next round")
    assert (told[2].message, told[2].end.how) == (
        "The deck counted wrong: 415 of 416.",
        "The warning was cleared",
    )


def test_a_round_tells_a_change_of_dice_and_leaves_out_a_banker_who_is_settled_by_hand(tmp_path):
    steps, table = procedures.TestBanks, PaperTable(game="pai-gow", more=procedures.BANKING)
    table.play(f"bet 1 ante ?; bank 2 10; {steps.DEALT}")
    table.seal(EntryChanged(1, {"dice": 9}, {"dice": 2}, "Maria"))
    table.play(f"{steps.SET}; advance")
    with office(tmp_path) as floor:
        assert set(floor.add(table.bodies)) == {"stored"}
        found = floor.get(f"/_ui/round?table={table.id}&round=1")
    assert "Changed by Maria: dice from 9 to 2." in [step["words"].strip() for step in found["steps"]]
    assert (found["round"]["wagers"][-1]["outcome"], found["round"]["account"]["manual"]) == ("manual", 1)
