"""`check` without its devices, and `paytables --config`."""

import json

import pytest

from controller.console.staff import Dealers
from controller.tests.journals import CONFIG, Recorded, run

GENEROUS = """name = "generous"
[pays]
straight_flush = 40
three_of_a_kind = 30
straight = 6
flush = 4
pair = 2
"""
WHOLE = CONFIG.format(port=1883)


@pytest.fixture
def check(tmp_path):
    def checked(config, command="check", *options):
        (tmp_path / "table.toml").write_text(config)
        (tmp_path / "generous.toml").write_text(GENEROUS)
        return run(command, "--config", tmp_path / "table.toml", *options)

    return checked


def test_a_whole_configuration_shows_each_edge_and_makes_no_folder(check, tmp_path):
    ran = check(WHOLE + '[paytables]\npair_plus = "40-30-6-3-1"')
    assert (ran.status, ran.err) == (0, "")
    assert "pair_plus 40-30-6-3-1: house edge 7.28%" in ran.out
    assert "runner_runner" not in ran.out
    assert not (tmp_path / "data").exists()


def test_a_game_alone_passes_and_says_what_run_would_need(check):
    ran = check('[table]\ngame = "criss-cross"')
    assert (ran.status, "house edge" in ran.out) == (0, True)
    assert "[table] id, [table] deal, [shoe], [sensors], [mqtt]." in ran.err
    assert check('[table]\ngame = "criss-cross"', "check", "--devices").status == 1


@pytest.mark.parametrize("lines", ['"pai-gow"', '"baccarat"', '"criss-cross"\ndealer_sign_in = true'])
def test_what_run_would_need_includes_a_console_wherever_run_insists_on_one(check, lines):
    assert "[mqtt], [console]." in check(f"[table]\ngame = {lines}").err


def test_no_console_is_a_warning_except_in_pai_gow(check):
    keys_only = WHOLE.replace("[console]", "[sensors.wiring]\nadvance = 0\nante = [1]\n")
    keys_only = keys_only.replace("[table]", "[table]\nseats = 1")
    ran = check(keys_only + "play = [2]")
    assert (ran.status, "There is no [console]" in ran.err) == (0, True)
    ran = check(keys_only.replace("three-card-poker", "pai-gow"))
    assert (ran.status, "Add [console]" in ran.err) == (1, True)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("[journal]\nkeep_day = 3", 'Did you mean "keep_days"?'),
        ('[paytables]\npair_plus = "generous.toml"', "allow_player_edge"),
        ("[limits", "not valid TOML"),
    ],
)
def test_a_refusal_is_a_failed_check_with_its_cure(check, more, words):
    ran = check(WHOLE + more)
    assert (ran.status, words in ran.err) == (1, True)


def test_sign_in_fails_until_a_dealer_could_sign_in(check, tmp_path):
    config, dealers = WHOLE.replace("[table]", "[table]\ndealer_sign_in = true"), Dealers(tmp_path / "data")
    ran = check(config)
    assert (ran.status, "no dealer can sign in" in ran.err) == (1, True)
    dealers.add("Bo", "4711")
    assert check(config).err == ""
    dealers.path.write_text("{")
    assert check(config).status == 1


@pytest.mark.parametrize(
    ("people", "words"),
    [([], "lists nobody"), ([{"name": "Ana", "salt": "", "scrypt": ""}], "incomplete"), (7, "is damaged")],
)
def test_supervisors_who_cannot_sign_are_a_warning(check, tmp_path, people, words):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/supervisors.json").write_text(json.dumps({"version": 1, "supervisors": people}))
    ran = check(WHOLE)
    assert (ran.status, words in ran.err) == (0, True)


def test_a_table_meant_to_favour_the_player_is_a_warning(check):
    config = WHOLE + '[paytables]\npair_plus = "generous.toml"\nallow_player_edge = true'
    ran = check(config)
    assert (ran.status, "favours the player" in ran.err) == (0, True)
    used = json.loads(check(config, "paytables", "--json").out)
    assert [paytable["name"] for paytable in used] == ["generous", "5-4-1", "01A"]
    assert (used[0]["pays"]["pair"], used[0]["house_edge"] < 0) == (2, True)


@pytest.mark.parametrize(("straight", "is_warned"), [(1, False), (2, True)])
def test_a_main_game_that_pays_more_than_usual_is_a_warning(check, tmp_path, straight, is_warned):
    pays = f"pays = {{straight_flush = 4, three_of_a_kind = 3, straight = {straight}}}"
    (tmp_path / "bonus.toml").write_text(f'name = "House"\n{pays}')
    ran = check(WHOLE + '[paytables]\nante_bonus = "bonus.toml"')
    assert (ran.status, "table: straight pays 2 to 1, not 1 to 1. " in ran.err) == (0, is_warned)


def test_paytables_shows_only_those_of_the_configured_game(check):
    ran = check('[table]\ngame = "three-card-poker"\n[paytables]\npair_plus = "40-30-6-3-1"', "paytables")
    assert (ran.out.count("Hit rate"), "house edge 7.28%" in ran.out) == (2, True)
    assert check('[table]\ngame = "pai-gow"', "paytables").out == "This game has no pay tables.\n"


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ("SELECT 1", 0, "up to event 4"),
        ("PRAGMA user_version = 99", 1, "from a newer tablectl"),
        ("UPDATE head SET table_id = 'pit9'", 1, 'belongs to table "pit9"'),
        ("DELETE FROM head", 0, "is damaged"),
    ],
)
def test_the_journal_is_looked_at_and_left_alone(tmp_path, change, status, words):
    with Recorded(tmp_path) as table:
        table.rounds(1).sql(change)
    before = table.journal.path.read_bytes()
    ran = table.run("check")
    assert (ran.status, words in ran.out + ran.err) == (status, True)
    assert table.journal.path.read_bytes() == before
