"""Every change to the supervisors or dealers reaches the journal, by name and once."""

import json

import pytest
from click.testing import CliRunner

from controller.cli import tablectl
from controller.console.staff import MOST_NAMES, Supervisors
from controller.floor.messages import LONGEST_MESSAGE
from controller.journal.faults import JournalFault
from controller.messages.narration import Narrator
from controller.tests.services import DEAL, PLAY_OUT, ROUND, Served

EVENT = "supervisors-changed"


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setattr("controller.web.credentials._PASSES", 1)
    served = Served(tmp_path, monkeypatch)
    yield served
    served.stop()


def command(table, line, login="maria"):
    arguments = [*line.split(), "--config", str(table.path)]
    done = CliRunner().invoke(tablectl, arguments, input="4711\n", env={"SUDO_USER": login})
    assert done.exit_code == 0, done.output


def replace_file(table, *names, salt="c2FsdA=="):
    people = [{"name": name, "salt": salt, "scrypt": "aGFzaA=="} for name in names]
    text = json.dumps({"version": 1, "supervisors": people}, ensure_ascii=False)
    Supervisors(table.data_dir).path.write_text(text)


def words(table):
    return [Narrator().tell(EVENT, data) for data in table.told(EVENT)]


def test_a_command_is_told_within_a_checkup_with_who_gave_it_and_no_secret(table):
    command(table, "supervisor add Ana")
    table.wait(10)
    command(table, "supervisor add Ana", login="omar")
    command(table, "dealer add Bo")
    table.wait(10).wait(10)
    assert table.told(EVENT) == [
        {"by": "login maria", "old": [], "new": ["Ana"], "role": "supervisor", "pins_reset": []},
        {"by": "login omar", "old": ["Ana"], "new": ["Ana"], "role": "supervisor", "pins_reset": ["Ana"]},
        {"by": "login maria", "old": [], "new": ["Bo"], "role": "dealer", "pins_reset": []},
    ]
    inventory = table.screen.health.inventory
    assert (inventory.supervisors, inventory.dealers) == (["Ana"], ["Bo"])
    assert not list(table.data_dir.glob("*.change-*"))


@pytest.mark.parametrize("in_round", [False, True])
def test_a_dealer_who_is_removed_finishes_the_round_and_starts_no_other(table, in_round):
    for name in ("Bo", "Cy", "Di"):
        command(table, f"dealer add {name}")
    table.configure(table={"dealer_sign_in": True}).reload().then("dealer Bo")
    command(table, "dealer remove Cy")
    table.then(DEAL if in_round else ROUND)
    command(table, "dealer remove bo")
    table.then(PLAY_OUT) if in_round else table.wait(10)
    assert "Sign in" in table.screen.view.prompt
    assert (table.screen.view.display.dealer, table.screen.view.display.next_dealer) == (None, None)
    assert table.stop().start().ask("advance").reason == "no_dealer"
    table.then(f"dealer Di; {ROUND}")
    assert [result["dealer"] for result in table.told("round-finished")] == ["Bo", "Di"]


def test_a_name_added_again_in_another_case_is_a_new_pin(table):
    command(table, "supervisor add Ana")
    command(table, "supervisor add ana")
    assert words(table.wait(10))[1:] == ["Supervisors changed by login maria: new PIN for ana."]


def test_what_happened_while_it_was_stopped_is_told_in_order_and_once(table):
    replace_file(table, "Ana")
    table.wait(10).stop()
    command(table, "supervisor add Eve")
    command(table, "supervisor remove Eve", login="omar")
    replace_file(table, "Ana", "Bo", salt="b3RoZXI=")
    table.start().stop().start()
    assert words(table) == [
        "Supervisors changed in their file: added Ana.",
        "Supervisors changed by login maria: added Eve.",
        "Supervisors changed by login omar: removed Eve.",
        "Supervisors changed in their file: added Bo; new PIN for Ana.",
    ]


def test_a_new_name_is_told_before_anything_that_it_does(table):
    replace_file(table, "ana")
    table.then("limits ante 5 50")
    assert [name for (name,) in table.sql("SELECT name FROM events")][-2:] == [EVENT, "settings-changed"]


def test_a_change_outlasts_a_commit_that_fails(table, monkeypatch):
    def fail(*_):
        raise JournalFault("database or disk is full")

    command(table, "supervisor add Ana")
    with monkeypatch.context() as full_disk:
        full_disk.setattr(table.journal, "write", fail)
        table.wait(10)
    table.wait(1)
    assert words(table) == ["Supervisors changed by login maria: added Ana."]


def test_a_damaged_file_is_a_fault_and_hides_no_change(table):
    replace_file(table, "Ana")
    table.wait(10)
    Supervisors(table.data_dir).path.write_text("{")
    assert "is damaged" in table.wait(10).screen.health.faults["supervisors"]
    replace_file(table, "Ana", salt="b3RoZXI=")
    assert "supervisors" not in table.wait(10).screen.health.faults
    Supervisors(table.data_dir).path.unlink()
    assert words(table.wait(10))[1:] == [
        "Supervisors changed in their file: new PIN for Ana.",
        "Supervisors changed in their file: removed Ana.",
    ]


def test_with_its_record_gone_a_table_tells_the_whole_list_again(table):
    replace_file(table, "Ana")
    table.wait(10).stop()
    (table.data_dir / "supervisors.told").unlink()
    replace_file(table, "Ana", "Eve")
    assert table.start().told(EVENT)[-1]["new"] == ["Ana", "Eve"]


def test_the_first_start_after_an_upgrade_tells_only_what_commands_changed(table):
    table.stop()
    for record in table.data_dir.glob("*.told"):  # Release 1.0.0 kept none.
        record.unlink()
    replace_file(table, "Ana", "Bo")
    command(table, "supervisor add Eve")
    assert words(table.start()) == ["Supervisors changed by login maria: added Eve."]
    assert table.screen.health.inventory.supervisors == ["Ana", "Bo", "Eve"]
    replace_file(table.stop(), "Ana", "Zed")
    assert "added Zed" in words(table.start())[-1]


def test_a_padded_file_makes_a_bounded_event_that_still_names_the_newcomer(table):
    padding = [f"{number:03}" + "\U0001d400" * 37 for number in range(900)]
    replace_file(table, *padding)
    table.wait(10)
    replace_file(table, *padding, "Zed\x1b", salt="b3RoZXI=")
    last = table.wait(10).told(EVENT)[-1]
    assert ("Zed?" in last["new"], len(last["new"]), last["left_out"]) == (True, MOST_NAMES, 701)
    assert max(map(len, table.bodies())) < LONGEST_MESSAGE
