"""Surveillance over the monitor's stored events: exceptions, findings, and events that come in any order."""

import json
import shutil
from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace

from controller.errors import Refusal
from controller.floor.store.prune import Pruner
from controller.floor.surveillance.exceptions import TaxThreshold
from controller.floor.surveillance.findings import Closing
from controller.floor.surveillance.scanner import Scanner
from controller.floor.surveillance.store import Fault
from controller.games.registry import GAMES
from controller.messages.envelope import wall_ms
from controller.table.events import (
    ControllerStarted,
    PrizeAwarded,
    RoundCorrected,
    RoundFinished,
    RulingMade,
    SupervisorsChanged,
)
from controller.table.inputs import Call, Rule, Ruling
from controller.tests.floor_tables import VOID, WIN, PaperTable, finished, store, updating, wager, writing
from controller.tests.odd_tables import OddTable, cheat
from controller.tests.scripts import Played, round_script, rules_for
from controller.tests.test_floor_histories import Card
from controller.tests.watched_floor import Floor, dealt, flat

RELEASED = Path(__file__).parent / "released" / "1.0.0"
FOLD = "advance; advance; advance"
THREE_SEATS = (
    "bet 1 ante 10; bet 2 ante 10; bet 3 ante 10; advance; cards 2s 5d 7h Ac Kd 9h 3c 4d 8s Qs 9d 2c"
)
RETURNED = "The seat's wagers were returned"
PAI_GOW_DEAL = (
    "bet 1 ante 10; advance; dice 1; cards As Ad Kh 9c 7d 4s 2h Qs Qd Jh 8c 6d 5s 3h; "
    "cards Ac Ah Kc Kd Ks Qc Qh Jc Jd Js Tc Td Th Ts 9d 9h 9s 8d 8h 8s; "
    "cards 7c 7h 7s 6c 6h 6s 5c 5d 5h 4c 4d 4h 3c 3d 3s 2c 2d 2s Jk; advance"
)


@pytest.fixture
def floor(tmp_path):
    return Floor(tmp_path)


def edited(body, change):
    event = json.loads(body)
    change(event["data"])
    return json.dumps(event).encode()


def as_from_1_0_0(body):
    def strip(data):
        for each in data.get("wagers", ()):
            for field in ("stake_source", "during_outage", "outside_limits"):
                each.pop(field, None)

    return edited(body, strip)


@pytest.fixture(scope="module")
def late_stakes():
    return dealt("late_stakes", 85)


@pytest.fixture(scope="module")
def missing_card():
    return dealt("missing_card", 190, honest_first=30)


@pytest.fixture(scope="module")
def old_bodies(late_stakes):
    return list(map(as_from_1_0_0, flat(late_stakes)))


@pytest.fixture(scope="module")
def old_in_order(tmp_path_factory, old_bodies):
    return Floor(tmp_path_factory.mktemp("in order")).hear(old_bodies)


@pytest.fixture(scope="module")
def missed_in_order(tmp_path_factory, missing_card):
    return Floor(tmp_path_factory.mktemp("in order")).hear(flat(missing_card))


def test_a_finding_says_what_was_seen_and_keeps_up_with_the_cheat(floor, missing_card):
    assert floor.hear(flat(missing_card[:70])).findings == []
    for round in missing_card[70:100]:
        floor.hear(round)
    floor.restart()
    (finding,) = floor.hear(flat(missing_card[100:])).findings
    shown = finding.shown
    assert 25 <= shown.first.round <= 31
    assert (shown.last.round, shown.rounds) == (220, 221 - shown.first.round)
    assert finding.sentence.endswith(
        f'came up in 0 of {shown.rounds} rounds with the deck "red", '
        f"when chance would give about {shown.rounds * 21 / 52:.0f}."
    )
    assert shown.last.round_id == f"{'a' * 32}-r220"


def test_a_closed_finding_stays_closed_and_only_new_rounds_make_another(floor, missing_card):
    (id,) = floor.hear(flat(missing_card[:100])).store.findings()
    floor.store.close_finding(id, Closing(1, "Sue", "Deck replaced."))
    with pytest.raises(Refusal, match="Sue has already closed"):
        floor.store.close_finding(id, Closing(2, "Sam", "Another note."))
    floor.restart(TaxThreshold(60_000))  # Every event is examined again.
    assert [finding.closed.note for finding in floor.hear().findings] == ["Deck replaced."]
    again, closed = floor.hear(flat(missing_card[100:])).findings
    assert (closed.shown.last.round, again.shown.first.round, again.closed) == (100, 101, None)


@pytest.mark.parametrize("order", ["shuffled", "backwards", "history last"])
def test_events_that_come_late_twice_or_out_of_order_give_the_same(tmp_path, old_bodies, old_in_order, order):
    bodies, expected = old_bodies, old_in_order
    third = len(bodies) // 3
    mixed = {
        "shuffled": Random(1).sample(bodies * 2, 2 * len(bodies)),
        "backwards": bodies[::-1],
        "history last": bodies[third:] + bodies,
    }[order]
    floor = Floor(tmp_path / order)
    for start in range(0, len(mixed), 25):
        floor.hear(mixed[start : start + 25])
    ((finding,), (wanted,)) = floor.findings, expected.findings
    assert (finding.sentence, finding.shown.evidence) == (wanted.sentence, wanted.shown.evidence)
    assert sorted(floor.exceptions()) == sorted(expected.exceptions())


def test_a_gap_that_is_never_filled_blinds_nobody(floor, late_stakes):
    (finding,) = floor.hear(flat(late_stakes[:5] + late_stakes[7:])).findings
    assert (finding.bet.pattern, finding.seat) == ("late_stakes", cheat("late_stakes", 1)[1])
    assert "where its Pair Plus was keyed after the cards at $25.00 or more" in finding.sentence
    floor.hear(late_stakes[6])
    assert any(listed.round == 7 for listed in floor.exceptions(kind="late_stake"))


@pytest.mark.parametrize("gaps", [[100], [100, 160], [160, 100], [50, 140]])
def test_a_cheat_that_gaps_had_split_is_one_finding_once_they_are_filled(
    tmp_path, missing_card, missed_in_order, gaps
):
    (wanted,) = missed_in_order.findings
    floor = Floor(tmp_path / "gaps").hear(flat(r for n, r in enumerate(missing_card) if n not in gaps))
    for gap in gaps:
        floor.hear(missing_card[gap])
    assert floor.findings == [wanted]


@pytest.mark.parametrize("at_once", [7, 1000])
def test_a_cheat_after_an_older_image_is_found_before_seq_catches_up(floor, monkeypatch, at_once):
    monkeypatch.setattr("controller.floor.surveillance.scanner._ARRIVALS_AT_ONCE", at_once)
    card, table = Card(), OddTable(1, habits=cheat("late_stakes", 1)[0])
    image = card.image()
    image.start()
    for _ in range(85):
        image.seal(*table.deal())
    card.start(), card.seal(*[ControllerStarted("1", "")] * (len(image.bodies) + 10))
    (wanted,) = Floor(floor.folder / "alone").hear(image.bodies).findings
    assert floor.hear(card.bodies).hear(image.bodies).findings == [wanted]
    assert Floor(floor.folder / "together").hear().hear(card.bodies + image.bodies).findings == [wanted]


def test_a_dealer_is_one_dealer_however_the_name_was_typed(floor):
    names = ["ÉVA", "Ben", "Éva", "éva"]
    voids = (finished(number, status="void", dealer=name) for number, name in enumerate(names, start=1))
    floor.hear(PaperTable().seal(*voids))
    assert [listed.round for listed in floor.exceptions(dealer=" éVa", kind="void")] == [1, 3, 4]
    assert (floor.store.dealers(), floor.exceptions(dealer="Eve")) == (["Ben", "Éva"], [])


def test_a_round_that_finishes_again_and_again_is_weighed_once(floor):
    paper = PaperTable()
    paper.play(WIN)
    assert floor.hear([*paper.bodies, *paper.seal(*paper.played.all(RoundFinished) * 400)]).findings == []


def test_a_round_costs_the_same_after_any_number(floor, missing_card):
    def statements(round):
        store(floor.files, round)
        run = []
        floor.files.record.set_trace_callback(run.append)
        floor.hear()
        floor.files.record.set_trace_callback(None)
        return len(run) / len(round)

    floor.hear(missing_card[0])
    early = statements(missing_card[1])
    floor.hear(flat(missing_card[2:-1]))
    assert statements(missing_card[-1]) <= early + 1


def test_the_history_in_a_released_database_is_examined(tmp_path):
    shutil.copy(RELEASED / "floor.sqlite", tmp_path)
    with writing(tmp_path) as files:
        floor = Floor(tmp_path, files=files).hear()
        voids = files.derived.value("SELECT count(*) FROM rounds WHERE voided")
    assert floor.kinds.count("void") >= voids > 0
    assert "correction" in floor.kinds


def test_damage_costs_no_note(floor, missing_card):
    (id,) = floor.hear(flat(missing_card[:100])).store.findings()
    floor.store.close_finding(id, Closing(1, "Sue", "Deck replaced."))
    floor.store._run("UPDATE evidence SET body = x'c1'")
    with pytest.raises(Fault, match="being rebuilt"):
        floor.hear(missing_card[100])
    assert floor.store.start_afresh().exists()
    floor.scanner = Scanner(floor.store, None)
    assert [finding.closed.note for finding in floor.hear().findings] == ["Deck replaced."]


def test_data_that_no_table_would_send_stops_nothing(floor):
    paper = PaperTable()
    changes = [
        {"cards": {"seat1": ["", "Jk", "zz"], "dealer": ["As"] * 3, "seat99": []}},
        {"cards": {}, "irregularities": [{"kind": "new", "ruling": "void"}]},
        {"game": "unknown"},
        {"wagers": [{"seat": 0, "spot": "?", "stake_cents": 0, "outcome": "fold"}]},
        {"wagers": 7},
    ]
    for change in changes:
        *others, last = paper.play(WIN.replace("ante 10", "ante ?"))
        floor.hear([*others, edited(last, lambda data, change=change: data.update(change))])
    assert floor.hear(paper.play(VOID)).kinds[-1] == "void"


@pytest.mark.parametrize(
    ("game", "script", "expected"),
    [
        ("three-card-poker", WIN, []),
        ("three-card-poker", VOID, [("void", 1, None, "The round is void: short deal.")]),
        (
            "three-card-poker",
            "bet 2 pair_plus ?; advance; cards As Ad 7h Qs 9d 2c; advance; stake 2 pair_plus 25; "
            "rule resume; advance",
            [("late_stake", 1, 2, "Keyed after the first card: Pair Plus $25.00, won $25.00.")],
        ),
        (
            "three-card-poker",
            "bet 2 pair_plus ?; stake 2 pair_plus 25; advance; cards As Ad 7h Qs 9d 2c; advance; advance",
            [],
        ),
        (
            "three-card-poker",
            "offline sensors; keyed 2 pair_plus 5; advance; cards As Kd 7h Qs 9d 2c; advance; advance",
            [("keyed_in_outage", 1, 2, "Keyed while the sensors were offline: Pair Plus $5.00, lost.")],
        ),
        (
            "three-card-poker",
            f"{WIN}; dealer Bo; correct 1 1 ante 0 Paid twice",
            [("correction", 1, 1, "The net of ante was corrected from $10.00 to $0.00. Reason: Paid twice")],
        ),
        (
            "three-card-poker",
            "bet 1 ante 10; advance; misread; rule identify As",
            [("identified_card", 1, None, "A card that the shoe could not read was identified by hand.")],
        ),
        (
            "three-card-poker",
            f"bet 1 ante 10; bet 2 ante 10; advance; cards 2s 2d 7h Ac Kd 9h Qs 9d 2c; {FOLD}",
            [("strong_hand_folded", 1, 1, "Folded 2s 2d 7h: pair of twos.")],
        ),
        (
            "caribbean-stud",
            "bet 1 ante 10; bet 2 ante 10; advance; "
            f"cards 2s 2d 7h 8h 9c Js Jd 3c 4c 9h Qs 9d 2c 5d 6d; {FOLD}",
            [("strong_hand_folded", 1, 2, "Folded Js Jd 3c 4c 9h: pair of jacks.")],
        ),
        (
            "pai-gow",
            f"{PAI_GOW_DEAL}; set 1 Qs Qd; set dealer 4s 2h; advance; advance",
            [
                ("dealer_hand_reset", 1, None, "The dealer's hand was set again by hand."),
                ("foul", 1, 1, "The low hand beat the high hand."),
            ],
        ),
        ("three-card-poker", "seat 3 off", [("settings_changed", None, None, 'seat.3 from "on" to "off".')]),
    ],
)
def test_each_exception_names_its_round_and_dealer(tmp_path, game, script, expected):
    bodies = PaperTable(game=game).play(f"dealer Ana; {script}")
    for name, sent in (("new", bodies), ("old", map(as_from_1_0_0, bodies))):
        listed = Floor(tmp_path / name).hear(sent).exceptions()
        assert [(each.kind, each.round, each.seat, each.detail) for each in listed] == expected
        assert all(each.dealer == "Ana" and bool(each.round_id) == bool(each.round) for each in listed)


@pytest.mark.parametrize("game", GAMES)
def test_every_game_is_examined_with_its_late_stakes_and_an_added_bonus(tmp_path, game):
    paper = PaperTable(game=game)
    for command in round_script(paper.played.table, 3, Random(1)):
        paper.play(command)
    paper.seal(RoundCorrected(1, 1, "bonus", 90_000, "Missed", "Sam", 0))

    def keyed_late(data):
        for each in data.get("wagers", ()):
            each.update({"stake_source": "late"} if "outcome" in each else {"stake_cents": None})

    floor = Floor(tmp_path, TaxThreshold(60_000, 2)).hear(edited(body, keyed_late) for body in paper.bodies)
    assert {"late_stake", "correction"} <= set(floor.kinds)


def test_a_wager_outside_the_limits_and_a_restake_are_listed(floor):
    script = "limits ante 5 50; bet 1 ante 100; bet 2 ante ?; cards As; restake 2 ante 20 Miskeyed; rule void"
    listed = {each.kind: each for each in floor.hear(PaperTable().play(script)).exceptions()}
    assert listed["outside_limits"].detail == "Outside the limits: Ante $100.00, void."
    restake = listed["restake"]
    assert restake.detail == "The stake on ante was changed from unknown to 20.00. Reason: Miskeyed"
    assert (restake.round, restake.seat, restake.by) == (1, 2, "script")


def test_unconfirmed_cards_awards_and_changes_of_supervisors_are_listed(floor):
    paper = PaperTable()
    *others, last = paper.play(WIN)
    staff = SupervisorsChanged("root", ["Sam", "Sue"], ["Sue", "Tom"], "supervisor", ["Sue"])
    unconfirmed = edited(last, lambda data: data.update(cards_confirmed=False))
    floor.hear([*others, unconfirmed, *paper.seal(PrizeAwarded(1, 1, "jackpot", 50_000, "Sam"), staff)])
    assert {each.kind: each.detail for each in floor.exceptions()} == {
        "unconfirmed_cards": "The antennas did not confirm every card.",
        "prize_awarded": "A prize of 500.00 was awarded on jackpot.",
        "supervisors_changed": "Supervisors changed by root: added Tom; new PIN for Sue; removed Sam.",
    }


@pytest.mark.parametrize(
    ("game", "options", "script", "kind", "detail"),
    [
        (
            "three-card-poker",
            "",
            "bet 1 ante 10; advance; cards As; call exposed_card; rule discard",
            "discarded_card",
            "A card that had been drawn was discarded.",
        ),
        (
            "baccarat",
            "opening_burn = 0",
            "new-shoe; cards 9s 2d Kh 3c 5d; rule carry; advance",
            "carried_card",
            "A card that was drawn after the coup was kept for the next one.",
        ),
        (
            "baccarat",
            "opening_burn = 0",
            "new-shoe; cards Ah 2h 3h 4h 5h; advance; cards 6h 7h 8h 9h Th; rule resume; advance",
            "unshuffled",
            "Cards came in the order of an earlier shoe or a new deck.",
        ),
        (
            "pai-gow",
            "start_after_deal = true",
            PAI_GOW_DEAL.replace("dice 1; ", "").removesuffix("advance") + "dice 8; dice 9",
            "entry_changed",
            'dice from 8 to 9; start from "dealer" to "seat6".',
        ),
        (
            "three-card-poker",
            "",
            f"{WIN}; correct 1 1 play 0 stake=0 Never bet",
            "correction",
            "The wager on play was taken back. Its stake was $10.00, and its net $10.00. Reason: Never bet",
        ),
    ],
)
def test_a_supervisors_hand_in_the_cards_or_the_record_is_listed(floor, game, options, script, kind, detail):
    paper = PaperTable()
    paper.played = Played(rules_for(game, f"[game]\n{options}"))
    listed = floor.hear(paper.play(script)).exceptions()
    assert [(each.kind, each.by, each.detail) for each in listed] == [(kind, "script", detail)]


def test_a_withdrawal_is_no_void_and_is_listed_only_if_the_hand_had_already_won(floor):
    bets = "; ".join(f"bet {seat} {spot} 10" for seat in (1, 2, 3) for spot in ("ante", "bet_1", "bet_2"))
    bodies = PaperTable(game="let-it-ride").play(
        f"{bets}; advance; cards Ts Td 2c 9s 9d 3c 4h 7d Kc 5s Jh; call other 3; rule void-seat 3; "
        "bet 1 bet_1 0; bet 2 bet_1 0; advance; advance; advance"
    )
    listed = floor.hear(body for body in bodies if b"ruling-made" not in body).exceptions()
    assert sorted((each.seat, each.detail) for each in listed) == [
        (1, "Took a wager back on Ts Td 2c: pair of tens."),
        (3, f"{RETURNED}: other."),
    ]


def test_a_folded_hand_is_ranked_as_its_game_ranks_it(floor):
    script = f"bet 1 ante 10; advance; cards 2s 5s 9s Js Kd 3c 4d 7h 8h Tc Qd; {FOLD}"
    (listed,) = floor.hear(PaperTable(game="four-card-poker").play(script)).exceptions()
    assert "flush" in listed.detail


@pytest.mark.parametrize(("multiple", "listed"), [(1, 1), (2, 0)])
def test_a_bankers_win_is_measured_against_all_that_it_covered(tmp_path, multiple, listed):
    result = finished(1, wager("lose", 70_000, -70_000), wager("win", 0, 70_000, seat=2, spot="bank"))
    bodies = PaperTable().seal(replace(result, game="pai-gow"))
    assert Floor(tmp_path, TaxThreshold(60_000, multiple)).hear(bodies).kinds == ["reportable_win"] * listed


def test_exceptions_are_pruned_with_their_rounds(floor):
    paper = PaperTable()
    floor.hear(paper.play(VOID, at_ms=wall_ms() - 10 * 86_400_000) + paper.play(VOID))
    assert floor.kinds == ["void", "void"]
    with updating(floor.files):
        Pruner(keep_days=2).step(floor.files, wall_ms())
    assert [listed.round for listed in floor.hear(paper.play(VOID)).exceptions()] == [2, 3]


def test_a_ruling_by_the_key_switch_is_listed_and_a_supervisors_is_not(floor):
    rulings = (RulingMade(1, "resume", None, by, None) for by in ("key", "Sam"))
    assert floor.hear(PaperTable().seal(*rulings)).kinds == ["key_ruling"]


def test_a_win_is_reportable_at_both_the_amount_and_the_multiple_even_in_history(floor):
    paper = PaperTable()
    for stake, hand in ((10, "As Ks Qs"), (20, "As Ks Qs"), (900, "As Ad 7h")):
        paper.play(f"bet 1 pair_plus {stake}; advance; cards {hand} Qd 9d 2c; advance; advance")
    paper.play("correct 1 1 pair_plus 600 Underpaid")
    assert floor.hear(paper.bodies).exceptions(kind="reportable_win") == []
    for tax, rounds in ((TaxThreshold(60_000, 30), [2, 1]), (TaxThreshold(90_000), [3])):
        floor.restart(tax)
        assert [listed.round for listed in floor.hear().exceptions(kind="reportable_win")] == rounds


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (
            ["bet 1 ante 10; advance; reopen"],
            [(None, None, "The dealer reopened the betting before the first card.")],
        ),
        (
            ["bet 1 ante 10; advance", Rule(Ruling.VOID, "Tom")],
            [(None, "Tom", "The round is void: nothing was flagged.")],
        ),
        (
            [THREE_SEATS, Rule(Ruling.VOID, "Tom", reason="A complaint")],
            [(None, "Tom", "The round is void: nothing was flagged. Reason: A complaint")],
        ),
        (
            [THREE_SEATS, Call("other", 1), Rule(Ruling.VOID_SEAT, "Sam", 1), Rule(Ruling.VOID, "Tom")],
            [(1, "Sam", f"{RETURNED}: other."), (None, "Tom", "The round is void: nothing was flagged.")],
        ),
        (
            [
                THREE_SEATS,
                *(Call("exposed_card", 1), Rule(Ruling.VOID_SEAT, "Sam", 1)),
                *(Call("other", 2), Rule(Ruling.VOID_SEAT, "Tom", 2, reason="Ill")),
                FOLD,
            ],
            [(1, "Sam", f"{RETURNED}: exposed card."), (2, "Tom", f"{RETURNED}: other. Reason: Ill")],
        ),
    ],
)
def test_a_void_is_told_from_its_own_ruling_even_if_that_comes_late(floor, steps, expected):
    paper = PaperTable()
    for step in steps:
        if isinstance(step, str):
            paper.play(step)
        else:
            paper.seal(*paper.played.table.apply(step, 0).events)
    rulings = [body for body in paper.bodies if b"ruling-made" in body]
    early = floor.hear(body for body in paper.bodies if body not in rulings).exceptions(kind="void")
    assert early
    assert any("reopened" in each.detail for each in early) == (not rulings)
    listed = floor.hear(rulings).exceptions(kind="void")
    assert [(each.seat, each.by, each.detail) for each in listed] == expected


@pytest.mark.parametrize("order", [1, -1])
def test_a_correction_is_compared_with_what_stood_before_it(tmp_path, order):
    paper, floor = PaperTable(), Floor(tmp_path, TaxThreshold(60_000, 300))
    floor.hear(paper.play(WIN))
    corrections = [
        (
            1,
            "ante",
            1000,
            100,
            "The stake on ante was corrected from $10.00 to $1.00. The net of ante stays at $10.00.",
        ),
        (1, "ante", 90_000, None, "The net of ante was corrected from $10.00 to $900.00."),
        (1, "ante", 1000, None, "The net of ante was corrected from $900.00 to $10.00."),
        (4, "pair_plus", 5000, 5000, "A wager of $50.00 on pair plus was added, with a net of $50.00."),
        (4, "pair_plus", 70_000, None, "The net of pair plus was corrected from $50.00 to $700.00."),
    ]
    bodies = paper.seal(
        *(RoundCorrected(1, seat, spot, net, "", "Sam", stake) for seat, spot, net, stake, _ in corrections)
    )
    for body in bodies[::order]:
        floor.hear([body])
    assert [each.detail for each in floor.exceptions(kind="correction")] == [each[-1] for each in corrections]
    (win,) = floor.exceptions(kind="reportable_win")
    assert win.detail.endswith("ante won $900.00.")


def test_an_ante_that_follows_from_a_later_decision_is_a_late_stake(floor):
    script = (
        "bet 1 ante ?; advance; cards As Ad 7h Qs 9d 2c; bet 1 play ?; stake 1 play 100; advance; advance"
    )
    (listed,) = floor.hear(PaperTable().play(script)).exceptions()
    assert listed.detail == "Keyed after the first card: Ante $100.00, won $100.00."


def test_antes_that_are_padded_through_the_play_wager_make_a_finding(floor):
    paper = PaperTable()
    for cards, stake in [("As Ad 7h Qs 9d 2c", 100), ("Qs 9d 2c As Ad 7h", 5)] * 30:
        paper.play(f"bet 1 ante ?; advance; cards {cards}; bet 1 play ?; stake 1 play {stake}; advance")
        paper.play("advance; bet 1 play 0; bet 1 ante 0")
    assert "late_stakes 1" in [finding.subject for finding in floor.hear(paper.bodies).findings]


def test_a_stake_that_follows_from_one_keyed_before_the_cards_is_not_late(floor):
    script = "bet 1 ante_across ?; bet 1 ante_down ?; advance; stake 1 ante_down 10; cards As; rule void"
    bodies = PaperTable(game="criss-cross").play(script)
    assert b"implied" in bodies[-1]
    assert floor.hear(bodies).kinds == ["void"]


@pytest.mark.parametrize(("multiple", "listed"), [(40, 1), (41, 0)])
def test_a_win_that_was_never_keyed_is_reportable_by_its_odds(tmp_path, multiple, listed):
    bodies = PaperTable().play("bet 1 pair_plus ?; advance; cards As Ks Qs Qd 9d 2c; advance; advance")
    found = Floor(tmp_path, TaxThreshold(60_000, multiple)).hear(bodies).exceptions()
    told = "At or over the reporting threshold: Pair Plus, won an unknown amount."
    assert [each.detail for each in found] == [told] * listed


def test_a_share_of_a_meter_is_reportable_without_its_amount(tmp_path):
    """Before rules version 3, a round could finish with its jackpot not awarded."""
    jackpot = replace(wager("win", 100, None, spot="progressive"), prize="100% of meter")
    bodies = PaperTable().seal(finished(1, jackpot))
    (win,) = Floor(tmp_path, TaxThreshold(60_000, 300)).hear(bodies).exceptions(kind="reportable_win")
    assert "won an unknown amount" in win.detail
