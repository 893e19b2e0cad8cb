"""`tablectl sim` beside a separately started `tablectl run`."""

import json
import os
import subprocess
from contextlib import contextmanager

import pytest

from controller.tests.processes import PATIENCE_S, TABLECTL, free_port, tablectl
from hil_tests.rigs.broker import Subscriber
from hil_tests.rigs.table import Rig
from hil_tests.test_drivers import SENSORS, SHOES, enrol

ROUND = """
bet 1 ante 10
bet 1 runner_runner 5
advance
cards As Ad 7h Qs 9d 2c
bet 1 play 10
advance
cards Ac 3d
advance
advance
"""
# Each step here comes as soon after its like as the debouncing allows.
HURRIED = """
bet 1 ante 10
bet 2 ante 5
advance
bet 2 ante 0
bet 2 ante 5
rule resume
cards As Kd Kd
rule void
advance
advance
cards 2c
offline shoe
online shoe
rule resume
noise
misread
rule void
bet 2 ante 0
"""
# A burn, a coup with a misread and an overdraw that is carried, a void, and the shoe's last coup.
BACCARAT = """
new-shoe
cards 2s Kd Kd
bet 1 banker 20
advance
cards 2c 3d
misread
rule identify 3c
cards Kh 8s 9h
rule carry
advance
advance
cards 2d Ks 5c
advance
advance
cards 4c
cut-card
rule void
bet 1 banker 0
advance
advance
cards 8c 8d Qs Qs
advance
"""
USUAL_DEBOUNCING = {"settle_ms": None, "key_guard_ms": None}


@contextmanager
def running(table, command, *arguments):
    with (table.folder / f"{command}.log").open("w") as log:
        line = [*TABLECTL, command, "--config", table.config_path, *arguments]
        process = subprocess.Popen(line, stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        print((table.folder / f"{command}.log").read_text()[-3000:])


def script_file(table, script):
    path = table.folder / "script.txt"
    path.write_text(script)
    return path


def simulate(table, script, *options, **more):
    return tablectl("sim", "--config", table.config_path, *options, script_file(table, script), **more)


def story(events):
    """The game's events, less what differs from run to run."""
    told = ("round-started", "wagers-settled", "irregularity-flagged", "input-refused", "round-finished")
    once_each = {event["seq"]: event for event in events}.values()
    return [
        (name, *(event["data"].get(key) for key in ("kind", "message", "status", "cards", "wagers")))
        for event in once_each
        if (name := event["type"].removeprefix("casino.table.")) in told
    ]


def story_in_play(table):
    played = tablectl("play", "--json", "--config", table.config_path, table.folder / "script.txt")
    return story(map(json.loads, played.stdout.splitlines()))


def test_a_script_tells_the_same_story_as_play_despite_the_debouncing(tmp_path, broker):
    table = Rig(tmp_path, broker.url, shoe={"repeat_ms": 800}, sensors=USUAL_DEBOUNCING, console=None)
    with Subscriber(broker.url) as floor, running(table, "run"):
        assert simulate(table, HURRIED).returncode == 0
        floor.wait_for_event("round-finished", 2)
    assert story(floor.events()) == story_in_play(table)
    kinds = [flag["data"]["kind"] for flag in floor.events("irregularity-flagged")]
    assert kinds == ["bet_changed", "duplicate_card", "interrupted", "interrupted", "misread"]


@pytest.mark.parametrize("shoe", ["line", "angel-eye"])
def test_a_baccarat_script_tells_the_same_story_on_either_kind_of_shoe(tmp_path, broker, shoe):
    table = Rig(tmp_path, broker.url, "baccarat", shoe={"driver": shoe})
    tablectl("supervisor", "add", "ana", "--config", table.config_path, input="4821\n", check=True)
    with Subscriber(broker.url) as floor, running(table, "run"):
        simulate(table, BACCARAT, "--supervisor", "ana", input="4821\n", check=True)
        assert floor.wait_for_event("shoe-finished")["data"]["burned"] == ["Kd", "Kd"]
    assert story(floor.events()) == story_in_play(table)
    statuses = [result["data"]["status"] for result in floor.events("round-finished")]
    assert statuses == ["complete", "complete", "void", "complete"]


def test_the_automatic_dealer_deals_shoes_through_an_angel_eye_and_nothing_else(tmp_path, broker):
    bare = {"shoe": {"driver": "angel-eye"}, "game": {"decks": 1}, "sensors": None, "console": None}
    table = Rig(tmp_path, broker.url, "baccarat", **bare)
    with Subscriber(broker.url) as floor, running(table, "run"), running(table, "sim", "--fast"):
        floor.wait_for_event("shoe-finished", 2)
    assert floor.events("irregularity-flagged") + floor.events("input-refused") == []


@pytest.mark.parametrize(("shoe", "sensors"), [("pn532", "modbus"), ("bee-tek", "gpio")])
def test_a_script_waits_for_a_controller_that_has_no_console_and_no_broker(tmp_path, shoe, sensors):
    enrol(tmp_path, "red", 0)
    nowhere = f"mqtt://127.0.0.1:{free_port()}"
    table = Rig(tmp_path, nowhere, shoe=SHOES[shoe], sensors=SENSORS[sensors], console=None)
    line = [*TABLECTL, "sim", "--config", table.config_path, script_file(table, ROUND)]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as sim:
        assert "plugged in" in sim.stderr.readline()
        with running(table, "run"):
            try:
                assert sim.wait(PATIENCE_S) == 0
            finally:
                sim.kill()
            recalled = tablectl("recall", "--config", table.config_path, "--script", 1).stdout
    assert [line for line in recalled.splitlines() if line.startswith("advance")] == ["advance"] * 4
    assert not os.path.lexists(tmp_path / "shoe")


def test_the_automatic_dealer_waits_while_a_round_of_another_game_is_open(tmp_path, broker):
    poker = Rig(tmp_path, broker.url)
    with Subscriber(broker.url) as floor, running(poker, "run"):
        simulate(poker, "bet 1 ante 10\nadvance\ncards As Kd", check=True)
        floor.wait_for_event("round-started")
    table = Rig(tmp_path, broker.url, "baccarat")
    line = [*TABLECTL, "sim", "--fast", "--config", table.config_path]
    with running(table, "run"), subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as sim:
        try:
            assert any("still playing Three Card Poker" in said for said in sim.stderr)
        finally:
            sim.terminate()


def test_what_only_the_console_can_say_goes_by_the_console(tmp_path, broker):
    table = Rig(tmp_path, broker.url, "pai-gow")
    tablectl("supervisor", "add", "ana", "--config", table.config_path, input="4821\n", check=True)
    script = (
        "dealer Kim\ndice 4\nbet 1 ante 10\nadvance\ndice 9\nmisread\nrule identify As\nrule void torn card"
    )
    with Subscriber(broker.url) as floor, running(table, "run"):
        done = simulate(table, script, "--supervisor", "ana", input="4821\n")
        result = floor.wait_for_event("round-finished")["data"]
        wrong_pin = simulate(table, "close", "--supervisor", "ana", input="1111\n")
    assert (done.returncode, done.stderr.splitlines()[-1]) == (0, "Refused: No round is open.")
    assert (result["dealer"], result["cards"]) == ("Kim", {"seat6": ["As"]})
    assert floor.events("ruling-made")[-1]["data"].items() >= {"by": "ana", "reason": "torn card"}.items()
    assert (wrong_pin.returncode, "would not take `close`" in wrong_pin.stderr) == (2, True)


def test_all_that_cannot_be_done_is_said_before_a_device_is_plugged_in(tmp_path):
    wiring = {"advance": 0, "ante": [1], "play": [2]}
    table = Rig(tmp_path, "mqtt://127.0.0.1", table={"seats": 1}, sensors={"wiring": wiring}, console=None)
    script = "restart\nbet 1 pair_plus 5\ncall other\nrule void\ncards As from blue\noffline shoe\nmisread"
    done = simulate(table, script)
    assert done.returncode == 2
    cures = ["tablectl play", "keyed", "[console]", "wire the void key", "[shoe] deck", "online shoe"]
    for cure, objection in zip(cures, done.stderr.splitlines()[1:], strict=True):
        assert cure in objection
    assert not os.path.lexists(tmp_path / "shoe")


def test_a_port_that_is_not_the_simulators_is_left_alone(tmp_path):
    table = Rig(tmp_path, "mqtt://127.0.0.1")
    (tmp_path / "sensors").write_text("mine")
    done = simulate(table, ROUND)
    assert (done.returncode, "is not a simulator's" in done.stderr) == (2, True)
    assert (tmp_path / "sensors").read_text() == "mine"
    assert not os.path.lexists(tmp_path / "shoe")


@pytest.mark.parametrize("console", [{}, None], ids=["console", "mqtt"])
def test_the_automatic_dealer_takes_over_a_round_and_outlasts_a_restart(tmp_path, broker, console):
    table = Rig(tmp_path, broker.url, console=console, sensors={"settle_ms": 0})

    def completes_a_round_after(count):
        def done():
            return any(e["data"]["status"] == "complete" for e in floor.events("round-finished")[count:])

        floor.wait_for(done, what="a complete round")

    with Subscriber(broker.url) as floor, running(table, "run") as first:
        simulate(table, "bet 1 ante 10\nadvance\ncards As Kd", check=True)
        with running(table, "sim", "--fast", "--seed", "3") as sim:
            assert floor.wait_for_event("round-finished")["data"]["status"] == "void"
            completes_a_round_after(1)
            first.kill()
            first.wait()
            with running(table, "run"):
                floor.wait_for_event("controller-started", 2)
                completes_a_round_after(len(floor.events("round-finished")))
            sim.terminate()
            assert sim.wait(PATIENCE_S) == 0
    assert not os.path.lexists(tmp_path / "shoe")
