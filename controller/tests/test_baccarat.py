"""A coup, and the shoe that it is dealt from."""

from itertools import product
from random import Random

import msgspec
import pytest

from controller.config.paytable_checks import check_paytables
from controller.errors import UserError
from controller.games.baccarat import places_for
from controller.games.paying.odds import odds_of
from controller.poker.cards import DECK
from controller.table import events as e
from controller.table.rules import game_of
from controller.tests.journals import Recorded, run
from controller.tests.scripts import play, rules_for

SHOE = "new-shoe; cards 2h 7d Jc"
# Player has a natural 9, and Banker 7.
NATURAL = "cards 9s 3d Kh 4c"
# The published tableau: for Banker's totals of 0 to 7, whether it draws against a third card of 0 to 9.
TABLEAU = ["DDDDDDDDDD"] * 3 + ["DDDDDDDDSD", "SSDDDDDDSS", "SSSSDDDDSS", "SSSSSSDDSS", "SSSSSSSSSS"]
BY_VALUE = [f"{rank}s" for rank in "KA23456789"]


def baccarat(script, options=""):
    return play(script, "baccarat", f"[game]\n{options}")


def all_told(played):
    return msgspec.json.encode([played.events, played.view]).decode()


def test_the_cards_follow_the_tableau():
    for player, banker, third in product(range(10), repeat=3):
        places = places_for([BY_VALUE[player], BY_VALUE[banker], "Td", "Qd", BY_VALUE[third]])[4:]
        if max(player, banker) >= 8:
            assert places == []
        elif player >= 6:
            assert places == ["banker"] * (banker <= 5)
        else:
            assert places == ["player"] + ["banker"] * (TABLEAU[banker][third] == "D")


@pytest.mark.parametrize(
    ("options", "cards", "nets"),
    [
        ("", "Ks 9d Kh Kc", [-2500, 2375, -2500]),
        ("commission_step = 0.5", "Ks 9d Kh Kc", [-2500, 2350, -2500]),
        ("tie_pays = 9", "9s 9d Kh Kc", [0, 0, 22500]),
        ('banker_pays = "ez"', "6s 2d Kh Kc 5d", [-2500, 0, -2500]),
        ('banker_pays = "ez"', "6s 7d Kh Kc", [-2500, 2500, -2500]),
        ('banker_pays = "six_pays_half"', "Ks 6d Kh Kc 2d", [-2500, 1250, -2500]),
    ],
)
def test_how_the_three_wagers_settle(options, cards, nets):
    played = baccarat(
        f"{SHOE}; bet 1 player 25; bet 1 banker 25; bet 1 tie 25; cards {cards}; advance", options
    )
    by_spot = {spot: net for _, spot, _, net in played.wagers}
    assert [by_spot[spot] for spot in ("player", "banker", "tie")] == nets


def test_a_whole_shoe_needs_no_wager_and_no_key():
    random = Random(1)
    cards = random.sample(DECK * 8, 416)
    played = baccarat("new-shoe")
    while played.view.display.shoe.stage != "over":
        played.then(f"wait 11; cards {cards.pop()}" + "; cut-card" * (len(cards) == 20))
    finished = played.all(e.RoundFinished)
    assert (played.flags, played.refusals) == (["stray_card"], [])
    assert {(each.status, each.shoe) for each in finished} == {("complete", 1)}
    assert [coup[0] for coup in played.view.display.shoe.coups] == [
        each.winner[0].upper() for each in finished
    ]
    assert played.all(e.ShoeFinished)[0].coups == len(finished) > 70
    assert played.then(f"count {len(cards) + 1}").all(e.DeckCounted)[0].correct


def test_each_card_is_shown_as_it_is_drawn_and_the_screen_says_where_the_next_goes():
    played = baccarat(f"{SHOE}; cards 2s Kd 3h")
    assert (played.view.cards, played.view.next) == ({"player": ["2s", "3h"], "banker": ["Kd"]}, "banker")
    assert played.then("cards 7c").view.prompt == "Next card: player."
    assert (played.then("cards 4d").phase, played.view.display.shoe.coups) == ("payout", ("P9",))


@pytest.mark.parametrize(
    ("options", "cards", "burned"),
    [
        ("", "Ks" + " 2c" * 10, 10),
        ("", "As 2c", 1),
        ("opening_burn = 2", "Ks 2c", 2),
        ("opening_burn = 0", "", 0),
    ],
)
def test_the_opening_burn(options, cards, burned):
    played = baccarat("new-shoe", options)
    for card in cards.split():
        played.then(f"advance; cards {card}")
    assert played.refusals == ["burning"] * len(cards.split())
    assert played.all(e.ShoeStarted)[0].burn == burned
    assert len(played.then(f"{NATURAL}; advance; new-shoe").all(e.ShoeFinished)[0].burned) == burned


def test_a_chip_that_changes_at_any_seat_is_flagged_until_the_coup_settles():
    played = baccarat(f"{SHOE}; cards 9s; bet 5 player 10; cards 3d Kh 4c")
    assert (played.flags, played.phase) == (["bet_changed"], "dealing")
    assert (played.then("rule resume; bet 6 tie 5; advance").flags, played.wagers) == (["bet_changed"], [])


@pytest.mark.parametrize(
    ("cards", "card", "flags", "hands"),
    [
        ("cards Ks 2d Kh; misread; cards 5d 6d", "Kc", [], (["Ks", "Kh", "5d"], ["2d", "Kc", "6d"])),
        ("cards Ks 2d Kh; misread; cards 5d", "5c", [], (["Ks", "Kh", "5d"], ["2d", "5c"])),
        ("cards Ks 2d Kh; misread; cards 5d 6d", "7c", ["extra_card"] * 2, (["Ks", "Kh"], ["2d", "7c"])),
        ("cards Ks 3d Kh Kc; misread; cards 6d", "8c", ["extra_card"], (["Ks", "Kh", "8c"], ["3d", "Kc"])),
    ],
)
def test_the_cards_drawn_behind_a_misread_take_their_places(cards, card, flags, hands):
    played = baccarat(f"{SHOE}; {cards}; rule identify {card}{'; rule discard' * bool(flags)}; advance")
    assert (played.flags[1:], tuple(played.result.cards.values())) == (flags, hands)


class TestOverdraws:
    OVERDRAWN = f"{SHOE}; {NATURAL} 8d"

    @pytest.mark.parametrize("ruling", ["discard; advance", "carry; advance", "void"])
    def test_the_card_stays_hidden_until_the_shoe_ends(self, ruling):
        played = baccarat(f"{self.OVERDRAWN}; rule {ruling}")
        assert [card for card in ("7d", "Jc", "8d") if f'"{card}"' in all_told(played)] == []
        finished = played.then("new-shoe").all(e.ShoeFinished)[0]
        assert (finished.burned, finished.discarded) == (["7d", "Jc"], ["8d"])

    def test_the_next_round_needs_an_advance_and_no_reshuffle(self):
        played = baccarat(f"{self.OVERDRAWN}; rule discard; advance; cards 5s")
        assert (played.flags[-1], "shuffle" in played.view.prompt) == ("stray_card", False)

    @pytest.mark.parametrize("script", ["call exposed_card", "cards 9d"])
    def test_a_card_that_was_exposed_or_is_one_of_two_is_not_carried(self, script):
        played = baccarat(f"{self.OVERDRAWN}; {script}; rule carry; rule discard; advance")
        assert (played.refusals, played.result.status) == (["ruling_not_allowed"], "complete")

    def test_a_carried_card_outlasts_a_restart_and_no_recall_gives_it_away(self, tmp_path):
        with Recorded(tmp_path, rules_for("baccarat")) as table:
            table.then("new-shoe; cards 2h 7d").restart().then(
                f"cards Jc; bet 1 tie 5; {NATURAL} 8d; rule carry"
            ).restart()
            table.then("rule resume; advance").restart()
            for form in ([], ["--json"], ["--csv"], ["--script"]):
                words = set(table.run("recall", *form).out.replace('"', " ").split())
                assert ("9s" in words, words & {"7d", "Jc", "8d"}) == (True, set())
            table.then("advance; cards 2s Qc 5h; advance")
            assert table.recalled()[-1]["cards"] == {"player": ["8d", "Qc"], "banker": ["2s", "5h"]}
            assert table.run("verify").status == 0
            script = table.run("recall", "--script").out
            assert "complete (player)" in run("play", "--game", "baccarat", "-", stdin=script).out


def test_with_its_first_card_unread_every_card_is_burned_until_the_dealer_advances():
    played = baccarat("new-shoe; misread; cards As 7d 8c 3h 5s 6s")
    assert (played.flags, played.table.round) == ([], None)
    assert played.view.prompt.startswith("The first card was not read.")
    assert played.then(f"advance; {NATURAL}; advance; {NATURAL}; advance").result.round == 2
    assert played.then("new-shoe").all(e.ShoeFinished)[0].burned == ["As", "7d", "8c", "3h", "5s", "6s"]


def test_a_carried_card_that_is_then_exposed_is_not_dealt():
    played = baccarat(f"{SHOE}; {NATURAL} 5d; rule carry; call exposed_card")
    assert played.view.display.rulings == ["discard", "void"]
    assert not played.then("rule void").view.display.shoe.carrying


@pytest.mark.parametrize(
    ("script", "status"),
    [
        (
            "misread; cards 3d Kh 4c; misread; rule identify 9s; rule identify 5d; rule carry; advance",
            "complete",
        ),
        ("misread; cards 3d Kh 4c 5d; rule identify 9s; rule discard; advance", "complete"),
        (f"{NATURAL}; count 45; advance", "complete"),
        (f"{NATURAL}; count; cards 5d; rule void", "void"),
        ("cards 9s 3d Kh 2h; wait 20; cards 5d; rule void", "void"),
    ],
)
def test_a_recalled_coup_plays_alone_and_names_no_hidden_card(tmp_path, script, status):
    with Recorded(tmp_path, rules_for("baccarat", "[game]\ndecks = 1")) as table:
        recalled = table.then(f"{SHOE}; bet 1 player 10; {script}").run("recall", "--script").out
    played = baccarat(recalled.replace("; ", ", "), "decks = 1")
    assert ("5d" in recalled.split(), [each.status for each in played.all(e.RoundFinished)]) == (
        False,
        [status],
    )
    assert played.wagers == [(1, "player", "win", 1000) if status == "complete" else (1, "player", "void", 0)]


def test_a_coup_without_wagers_is_not_told_as_the_house_breaking_even(tmp_path):
    with Recorded(tmp_path, rules_for("baccarat")) as table:
        told = table.then(f"{SHOE}; {NATURAL}; advance").run("recall").out
    assert "(player): no wager was recorded." in told


def test_a_keyed_wager_that_its_sensor_denies_holds_the_coup():
    played = baccarat(f"{SHOE}; offline sensors; keyed 1 player 10; advance; online sensors; {NATURAL}")
    assert (played.flags, played.phase) == (["bet_changed"], "dealing")
    assert played.then("rule resume").phase == "payout"


def test_a_count_that_is_abandoned_still_ends_the_shoe():
    assert baccarat(f"{SHOE}; count; cards 5d; restart; advance").refusals == ["no_shoe"]


def test_a_wrong_count_is_told_of_the_shoe_and_not_of_a_deck():
    (flag,) = baccarat(f"{SHOE}; {NATURAL}; count 400").all(e.IrregularityFlagged)
    assert flag.message == "A count of 400 does not complete the shoe."


def test_more_copies_of_a_card_than_there_are_decks():
    played = baccarat(f"{SHOE}; {NATURAL}; advance; cards 9s; cards 9s", "decks = 2")
    assert (played.flags, played.view.display.rulings) == (["duplicate_card"], ["void"])


class TestFalseShuffles:
    ORDER = tuple(Random(5).sample(DECK, 40))

    def deal(self, played, cards):
        played.then("new-shoe")
        for card in cards:
            played.then(f"wait 11; cards {card}")
            if played.view.held:
                played.then("rule resume")
        if played.table.round:
            played.then("rule void")
        return played

    @pytest.mark.parametrize("way", [1, -1])
    @pytest.mark.parametrize(("run", "between", "flags"), [(9, 0, 0), (10, 0, 1), (20, 1, 1), (20, 2, 0)])
    def test_a_run_from_one_of_the_last_two_shoes_is_flagged_once(self, way, run, between, flags):
        played = self.deal(baccarat("wait 0", "opening_burn = 0"), self.ORDER)
        for seed in range(between):
            self.deal(played, Random(seed).sample(DECK, 40))
        self.deal(played, self.ORDER[5 : 5 + run][::way])
        assert played.flags == ["unshuffled"] * flags

    @pytest.mark.parametrize("cards", ["2h 3h 4h 5h 6h 7h 8h 9h Th Jh", "9d Td Jd Qd Kd Kc Qc Jc Tc 9c"])
    def test_a_run_from_a_new_deck(self, cards):
        assert self.deal(baccarat("wait 0", "opening_burn = 0"), cards.split()).flags == ["unshuffled"]


@pytest.mark.parametrize(
    ("script", "rounds"),
    [("cut-card", 1), ("advance; cut-card; cards 9s 3d Kh 4c; advance", 2), ("cut-card; advance; reopen", 2)],
)
def test_exactly_one_round_is_dealt_after_the_cut_card(script, rounds):
    played = baccarat(f"{SHOE}; {script}; advance; {NATURAL}; advance; advance")
    assert (played.refusals, len(played.all(e.RoundFinished))) == (["no_shoe"], rounds)


@pytest.mark.parametrize(("left_out", "correct"), [([], True), (["5s"], False)])
def test_a_count_through_the_shoe_proves_it_and_ends_it(left_out, correct):
    left = [card for card in DECK if card not in ["2h", "7d", "Jc", *left_out]]
    played = baccarat(f"{SHOE}; count; cards {' '.join(left)}; advance", "decks = 1")
    counted = played.all(e.DeckCounted)[0]
    assert (counted.correct, counted.missing, played.view.display.shoe.stage) == (correct, left_out, "over")


class TestAShoeThatFollowsTheGame:
    BURN = "cards Ah to first; cards 7d to burn"
    COUP = "next-coup; cards 9s to player; cards 3d to banker; cards Kh to player; cards 4c to banker"

    def test_it_begins_a_shoe_and_each_round_with_no_advance_even_after_a_restart(self):
        played = baccarat(
            f"{self.BURN}; restart; {self.COUP}; result player; restart; {self.COUP}; {self.BURN}"
        )
        assert (played.flags, [each.winner for each in played.all(e.RoundFinished)]) == ([], ["player"] * 2)
        assert [each.shoe for each in played.all(e.ShoeStarted)] == [1, 2]

    @pytest.mark.parametrize(
        "script",
        [
            f"{COUP}; result banker",
            "next-coup; cards 9s to banker",
            "next-coup; cards 9s to player; result player",
            "next-coup; cards 9s to player; next-coup",
            f"{COUP.replace('cards 4c', 'misread')}; result tie; rule identify 4c",
        ],
    )
    def test_any_disagreement_can_only_be_voided(self, script):
        played = baccarat(f"{self.BURN}; {script}")
        assert (played.flags[-1], played.view.display.rulings) == ("cards_differ", ["void"])

    def test_a_restart_holds_a_coup_whose_result_it_has_not_given(self):
        assert baccarat(f"{self.BURN}; {self.COUP}; restart").flags == ["interrupted"]

    @pytest.mark.parametrize("before", ["advance", "next-coup; misread to player", f"{COUP}; call other"])
    def test_a_burn_that_comes_in_a_round_stays_hidden_and_begins_its_shoe_afterwards(self, before):
        played = baccarat(f"{self.BURN}; {before}; cards 2s to first; cards Qd 8c to burn; rule void")
        assert [card for card in ("Qd", "8c") if f'"{card}"' in all_told(played)] == []
        assert played.then(f"{self.COUP}; advance; new-shoe").result.shoe == 2
        assert played.all(e.ShoeFinished)[-1].burned == ["Qd", "8c"]

    def test_a_coup_that_is_joined_half_way_starts_no_round(self):
        played = baccarat(f"{self.BURN}; cards 3d to banker")
        assert (played.flags, played.table.round) == (["stray_card"], None)

    def test_it_gives_the_value_of_a_card_that_was_carried_unread(self):
        played = baccarat(f"{self.BURN}; {self.COUP}; misread to extra; rule carry; {self.COUP}; advance")
        assert (played.flags, played.result.winner) == (["extra_card"], "player")
        assert played.then(f"count {416 - 10}").all(e.DeckCounted)[0].correct


def test_a_house_chooses_among_the_rulings_of_its_own_game():
    played = play(f"{SHOE}; {NATURAL} 8d", "baccarat", '[rulings]\nextra_card = ["discard", "void"]')
    assert played.view.display.rulings == ["discard", "void"]
    with pytest.raises(UserError, match="must be a list"):
        rules_for(more='[rulings]\nextra_card = ["carry", "void"]')
    assert play("new-shoe; cut-card").refusals == ["not_offered"] * 2


@pytest.mark.parametrize(("commission", "grades"), [(2.79, ["FAILED"]), (2.8, [])])
def test_a_commission_that_favours_the_player_fails_the_check(commission, grades):
    rules = rules_for("baccarat", f"[game]\ndecks = 1\ncommission = {commission}")
    assert [finding.grade.name for finding in check_paytables(rules, {})] == grades
    assert (odds_of(game_of(rules), "banker").house_edge < 0) == bool(grades)
