"""Damage costs only what SQLite cannot read and no replay can prove, and that is named."""

import errno
import json
import os
import re
import shutil
from random import Random
from unittest.mock import Mock

import pytest

from controller.errors import UserError
from controller.journal.witnesses import BOOKMARK
from controller.messages.envelope import digest
from controller.tests.journals import named_rounds, readable_events, run
from controller.tests.services import DEAL, PLAY_OUT, ROUND, Served

PAGE = 4096
SECTOR = 512


@pytest.fixture
def table(tmp_path, monkeypatch):
    served = Served(tmp_path, monkeypatch)
    yield served
    served.stop()


def rounds(table, count):
    return table.then("; ".join([ROUND] * count))


def results(bodies):
    return {body for body in bodies if b'"casino.table.round-finished"' in body}


def messages(bodies, kind):
    told = (json.loads(body)["data"] for body in bodies if b'"casino.table.alert-raised"' in body)
    return " ".join(alert["message"] for alert in told if alert["kind"] == kind)


def edit(table, seq, sound, flipped):
    body = table.bodies()[seq - 1]
    assert sound in body
    table.sql("UPDATE events SET body = ? WHERE seq = ?", body.replace(sound, flipped, 1), seq)


def seq_of(table, name, number):
    return table.sql("SELECT seq FROM events WHERE name = ? AND round IS ?", name, number)[0][0]


def zero(path, offset, size=SECTOR):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(bytes(size))


def kill_page_of(path, body):
    """A page that has split may keep a stale copy, so every page that has one goes."""
    while (offset := path.read_bytes().find(body)) >= 0:
        zero(path, offset // PAGE * PAGE, PAGE)


@pytest.mark.parametrize(
    ("sound", "flipped"),
    [
        (b'"net_cents":1000', b'"net_cents":9000'),
        (b"round-finished", b"round+finished"),
        (b"{", b"\xfb"),
        (b'"prev":', b'"prev";'),
    ],
    ids=["money", "type", "not JSON", "the link's name"],
)
def test_a_flipped_result_is_rebuilt_and_never_sent(table, sound, flipped):
    written = rounds(table, 2).bodies()
    edit(table, seq_of(table, "round-finished", 1), sound, flipped)
    edit(table, len(written), sound, flipped)
    sent = table.deliver()
    assert sent[:-1] == written
    assert "had to be rebuilt" in messages(sent, "journal_damaged")
    assert table.ask("correct 1 1 ante 0 Slip") is None
    assert table.wait(1).alerts() == ["journal_damaged"]


def test_a_flipped_link_costs_neither_of_its_events(table):
    written = table.then("dealer Bo; dealer Cy; dealer Di").bodies()
    prev = json.loads(written[-2])["prev"].encode()
    edit(table, len(written) - 1, prev, b"X" + prev[1:])
    assert table.deliver()[:-1] == written


def test_the_name_that_is_stored_beside_an_event_is_not_its_topic(table):
    seq = seq_of(rounds(table, 1), "round-finished", 1)
    table.sql("UPDATE events SET name = CAST(? AS TEXT) WHERE seq = ?", b"round+finishe\xe4", seq)
    assert table.stop().start().journal.events(seq, seq)[0].name == "round-finished"
    assert table.alerts() == []


def test_an_event_that_cannot_be_rebuilt_is_named_as_lost_and_the_rest_go_on(table):
    written = rounds(table, 2).bodies()
    seq = seq_of(table, "round-finished", 1)
    edit(table, seq, b'"net_cents":1000', b'"net_cents":9000')
    table.sql("UPDATE inputs SET line = 'cards 3c' WHERE round = 1 AND line = 'cards As'")
    sent = table.deliver()
    assert sent[:-1] == written[: seq - 1] + written[seq:]
    assert f"Event {seq} cannot be read or sent, with the result of round 1." in messages(
        sent, "journal_damaged"
    )
    assert table.screen.health.lost == [(seq, seq)]
    assert table.ask("correct 1 1 ante 0 Slip").reason == "journal_fault"


@pytest.mark.parametrize("meet", ["resend", "correct"])
def test_a_dead_sector_in_an_old_event_spares_the_round_in_play(table, meet):
    written = rounds(table, 14).then("dealer Bo").bodies()
    kill_page_of(table.stop().journal.path, written[seq_of(table, "round-finished", 5) - 1])
    old = table.start().then(DEAL).journal.id
    if meet == "resend":
        assert results(event.body for event in table.journal.events(1, 500)) == results(written)
    else:
        assert table.ask("correct 5 1 ante 0 Slip") is None
    assert (table.wait(0).alerts(), table.journal.id, table.screen.view.held) == (
        ["journal_damaged"],
        old,
        False,
    )

    sent = rounds(table.then(PLAY_OUT), 1).deliver()
    assert (table.journal.id != old, table.alerts()[0]) == (True, "journal_replaced")
    assert sorted(json.loads(body)["data"]["round"] for body in results(sent)) == list(range(1, 17))
    assert table.screen.view.display.dealer == "Bo"


def test_a_journal_that_is_set_aside_goes_on_sending_across_restarts_and_hides_its_open_round(table):
    written, old = rounds(table, 4).then(DEAL.replace("As", "Kh")).bodies(), table.journal.id
    table.stop().sql("UPDATE inputs SET line = 'cards Kd' WHERE line = 'cards Kh'")
    sent = table.start().stop().start().deliver()
    assert sent[: len(written)] == written
    assert not [body for body in sent if b"Kh" in body or b"Kd" in body]
    assert table.alerts() == ["journal_replaced", "round_lost"]
    assert "Round 5 has no result" in messages(sent, "round_lost")

    assert not results(table.stop().start().deliver())
    (earlier,) = table.screen.health.earlier
    assert (earlier.journal, earlier.first_seq, earlier.seq) == (old, 1, len(written))
    assert earlier.digest == digest(written[-1])
    assert [event.body for event in table.retired.served[0].events(1, 500)] == written


def test_recall_names_a_round_that_it_cannot_read_and_gives_the_rest(table):
    written = rounds(table, 14).bodies()
    seq = seq_of(table, "round-finished", 5)
    kill_page_of(table.stop().journal.path, written[seq - 1])
    ran = run("recall", "--config", table.path, "--json")
    shown = {json.loads(line)["round"] for line in ran.out.splitlines()}
    named = set(map(int, re.search(r"round ([\d, ]+) cannot be read", ran.err)[1].split(",")))
    assert (ran.status, 5 in named, len(named) < 6, shown ^ named) == (2, True, True, set(range(1, 15)))


def test_a_failing_disk_loses_nothing_and_replaces_nothing(table, monkeypatch):
    written = rounds(table, 6).bodies()
    path = table.stop().journal.path
    kill_page_of(path, written[8])
    table.start()
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", Mock(side_effect=OSError(errno.EIO, "Input/output error")))
        assert table.journal.events(1, 20) == []
    assert (table.journal.damage, table.journal.lost, table.journal.news) == (None, [], [])


def kill(table):
    """Leave the files as a power cut would, and give the log."""
    folder = table.journal.path.parent
    shutil.copytree(folder, copy := folder.with_name("as killed"), ignore=shutil.ignore_patterns("*-shm"))
    table.stop()
    shutil.rmtree(folder)
    return copy.rename(folder) / "journal.sqlite-wal"


@pytest.mark.parametrize("offset", [0, PAGE, 3 * PAGE], ids=["header", "first frame", "later frame"])
def test_a_bad_frame_of_the_log_costs_no_finished_round_and_the_open_one_is_named(table, offset):
    written = rounds(table, 4).then(f"{DEAL}; bet 1 play 10; advance; dealer Bo; dealer Cy").bodies()
    zero(kill(table), offset)
    sent = rounds(table.start(), 1).deliver()
    assert results(written) <= set(sent)
    assert table.alerts()[0] == "journal_replaced"
    assert "Round 5 has no result" in messages(sent, "round_lost")
    assert table.told("round-finished")[0]["round"] == 6
    assert [each.digest for each in table.screen.health.earlier] == [""], "its last event is lost"


def test_a_torn_last_commit_is_no_damage(table):
    old = rounds(table, 1).then("dealer Bo").journal.id
    log = kill(table)
    zero(log, log.read_bytes().rindex(b'"new":"Bo"'), 8)
    assert (table.start().journal.id, table.alerts(), table.told("dealer-changed")) == (old, [], [])


def test_the_rounds_of_a_file_that_sqlite_cannot_open_are_named_once_and_the_numbers_go_on(table):
    written, old = rounds(table, 3).bodies(), table.journal.id
    zero(table.stop().journal.path, 0, PAGE)
    damaged = table.journal.path.read_bytes()
    sent = rounds(table.start().stop().start(), 1).deliver()
    assert table.alerts() == ["journal_replaced", "round_lost"]
    assert re.search(r"rounds 1 to 3, .*sqlite3 \.recover", messages(sent, "round_lost"))
    assert [result["round"] for result in table.told("round-finished")] == [4]
    assert [(each.journal, each.lost) for each in table.screen.health.earlier] == [(old, [(1, len(written))])]
    assert next(table.data_dir.glob("journal/damaged-*/journal.sqlite")).read_bytes() == damaged


def test_a_journal_that_is_found_damaged_at_a_start_hands_on_its_shift(table):
    rounds(table, 2).then(f"dealer Bo; {DEAL}").stop().sql("UPDATE inputs SET crc = 0 WHERE round = 3")
    assert (table.start().screen.view.display.dealer, table.alerts()[0]) == ("Bo", "journal_replaced")
    assert rounds(table, 1).told("round-finished")[0]["round"] == 4


def test_an_open_round_whose_record_is_gone_is_named(table):
    rounds(table, 2).then(DEAL).stop().sql("DELETE FROM rounds WHERE number = 3")
    assert "Round 3 has no result" in messages(table.start().deliver(), "round_lost")


def test_a_flipped_amount_that_the_open_round_has_paid_is_rebuilt_and_the_round_plays_on(table):
    table.then(f"{DEAL}; bet 1 play 10; advance")
    edit(table.stop(), seq_of(table, "wagers-settled", 1), b'"net_cents":1000', b'"net_cents":9000')
    (result,) = table.start().then("rule resume; advance").told("round-finished")
    assert [wager["net_cents"] for wager in result["wagers"]] == [1000, 1000]


def test_a_backup_of_a_journal_with_a_dead_page_has_its_events_rebuilt(table, tmp_path):
    written = rounds(table, 14).bodies()
    kill_page_of(table.stop().journal.path, written[seq_of(table, "round-finished", 5) - 1])
    assert "was rebuilt in this backup" in run("backup", "--config", table.path, tmp_path / "backup.zip").err
    shutil.rmtree(table.data_dir)
    assert run("restore", "--config", table.path, tmp_path / "backup.zip").status == 0
    assert table.start().deliver()[: len(written)] == written


def test_a_page_that_leads_to_the_wrong_rows_costs_only_the_events_behind_it(table):
    written = rounds(table, 6).bodies()
    ((events,), (others,)) = table.sql(
        "SELECT rootpage FROM sqlite_master WHERE name IN ('events', 'rounds')"
    )
    with table.stop().journal.path.open("r+b") as file:
        file.seek((events - 1) * PAGE + 12)
        file.seek((events - 1) * PAGE + int.from_bytes(file.read(2)))
        file.write(others.to_bytes(4))
    readable, sent = readable_events(table.journal.path), table.start().deliver()
    assert [body for body in sent if body in written] == [body for body in written if body in readable]
    assert "events 1 to" in messages(sent, "journal_damaged")


def test_wherever_the_damage_lies_nothing_altered_is_sent_and_every_readable_result_is(table):
    written = rounds(table, 6).then(DEAL).bodies()
    path, old = table.stop().journal.path, table.journal.id
    sound, bookmark = path.read_bytes(), path.with_name(BOOKMARK).read_bytes()
    used = [offset for offset, byte in enumerate(sound) if byte]
    sectors = [(offset, bytes(SECTOR)) for offset in (*range(0, len(sound), PAGE), 2 * PAGE - SECTOR)]
    bits = [(offset, bytes([sound[offset] ^ 1 << offset % 8])) for offset in Random(1).sample(used, 30)]
    for offset, spoilt in sectors + bits:
        shutil.rmtree(path.parent)
        path.parent.mkdir()
        path.with_name(BOOKMARK).write_bytes(bookmark)
        damaged = sound[:offset] + spoilt + sound[offset + len(spoilt) :]
        path.write_bytes(damaged)
        readable = readable_events(path)
        sent = table.start().deliver()
        table.ask("rule void")
        sent += table.deliver()
        places = ((body, json.loads(body)) for body in sent)
        assert {body for body, at in places if at["journal"] == old and at["seq"] <= len(written)} <= set(
            written
        )
        told = messages(sent, "journal_damaged") + messages(sent, "round_lost")
        for result in results(written) - set(sent):
            assert result not in readable, offset
            assert json.loads(result)["data"]["round"] in named_rounds(told), offset
        assert table.screen.health.faults == {}
        table.stop()


def test_a_backup_has_the_rebuilt_event_and_can_be_restored(table, tmp_path):
    written, backup = rounds(table, 2).bodies(), tmp_path / "backup.zip"
    edit(table, seq_of(table, "round-finished", 1), b'"net_cents":1000', b'"net_cents":9000')
    table.sql("UPDATE events SET name = 'round+started' WHERE name = 'round-started'")
    ran = run("backup", "--config", table.stop().path, backup)
    assert (ran.status, "has been altered" in ran.err, "was rebuilt in this backup" in ran.err) == (
        1,
        True,
        True,
    )
    shutil.rmtree(table.data_dir)
    assert run("restore", "--config", table.path, backup).status == 0
    assert run("verify", "--config", table.path).status == 0
    assert table.start().deliver()[: len(written)] == written


def test_a_record_that_cannot_be_rebuilt_need_not_cost_the_whole_backup(table, tmp_path):
    written, backup = rounds(table, 2).bodies(), tmp_path / "backup.zip"
    table.sql("UPDATE inputs SET line = 'cards Ac' WHERE round = 1 AND line = 'cards As'")
    assert "only with --accept-damage" in run("backup", "--config", table.stop().path, backup).err
    shutil.rmtree(table.data_dir)
    assert "--accept-damage" in run("restore", "--config", table.path, backup).err
    assert "rounds restored: 2." in run("restore", "--config", table.path, backup, "--accept-damage").out
    assert table.start().deliver()[: len(written)] == written


def flip_in_header(table, at):
    rounds(table, 1).stop()
    content = bytearray(table.journal.path.read_bytes())
    content[at] ^= 0xFF
    table.journal.path.write_bytes(content)


def test_a_header_that_forbids_writing_is_damage_and_costs_no_round(table):
    flip_in_header(table, 18)
    rounds(table.start().wait(1), 1)
    assert "journal_replaced" in table.alerts()
    assert len(results(table.deliver())) == 2


def test_a_damaged_format_number_is_named_with_a_cure_that_works(table):
    flip_in_header(table, 63)
    with pytest.raises(UserError, match="its header is damaged") as refusal:
        table.start()
    table.journal.close()
    table.sql(re.search(r"PRAGMA [^']+", str(refusal.value))[0])
    assert len(results(rounds(table.start(), 1).deliver())) == 2
