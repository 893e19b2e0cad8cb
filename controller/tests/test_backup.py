import os
import sqlite3
import stat
import zipfile
from contextlib import closing

import pytest

from controller.journal.audit.read import journal_files
from controller.journal.folder import hold_folder
from controller.journal.retired import RetiredJournals
from controller.tests.journals import Recorded, run
from controller.tests.scripts import rules_for


@pytest.fixture
def table(tmp_path):
    with Recorded(tmp_path / "old") as recorded:
        yield recorded.then("dealer Bo; limits ante 5 50").rounds(2).then("correct 1 1 ante 0 Slip")


@pytest.fixture
def backup(table, tmp_path):
    assert table.run("backup", tmp_path / "backup.zip").status == 0
    return tmp_path / "backup.zip"


def on_a_new_card(table, source, folder):
    folder.mkdir()
    (folder / "table.toml").write_text(table.config.read_text())
    ran = run("restore", "--config", folder / "table.toml", source)
    assert ran.status == 0, ran.err
    return Recorded(folder)


def test_a_restored_table_goes_on_under_a_new_id_with_its_old_rounds(table, backup, tmp_path):
    with on_a_new_card(table, backup, tmp_path / "new") as new:
        assert (new.journal.id != table.journal.id, new.journal.last_seq) == (True, 0)
        assert (new.table.shift.dealer, new.table.shift.limits) == ("Bo", {"ante": (500, 5000)})
        assert new.rounds(1).numbers() == [1, 2, 3]
        assert new.recalled("1-2") == table.recalled()
        assert "cards As" in new.run("recall", "--script", 1).out
        ran = new.run("verify")
        assert (ran.status, ran.out.count("intact")) == (0, 2)
        assert new.run("backup", tmp_path / "second.zip").status == 0
    with on_a_new_card(table, tmp_path / "second.zip", tmp_path / "third") as third:
        assert third.rounds(1).numbers() == [1, 2, 3, 4]
        assert third.run("verify").out.count("intact") == 3


def test_a_restored_table_does_not_deal_on_from_the_backups_shoe(tmp_path):
    with Recorded(tmp_path, rules_for("baccarat")) as table:
        assert not table.then("new-shoe; cards As 2c").table.shift.shoe.over
        table.run("backup", tmp_path / "backup.zip")
        table.journal.close()
        assert table.run("restore", tmp_path / "backup.zip").status == 0
        assert table.restart().table.shift.shoe.over


def test_a_backup_is_private_and_holds_no_card_of_the_open_round(table, tmp_path):
    table.then("bet 1 play 0; advance; cards Kh Kc 8s")
    (tmp_path / "stick").mkdir()
    assert table.run("backup", tmp_path / "stick").status == 0
    (written,) = (tmp_path / "stick").iterdir()
    assert (written.name[:8], stat.S_IMODE(written.stat().st_mode)) == ("pit1-07-", 0o600)
    with zipfile.ZipFile(written) as bundle:
        content = bundle.read("0001.sqlite")
    assert (b"cards As" in content, b"cards Kh" in content) == (True, False)
    with on_a_new_card(table, written, tmp_path / "new") as new:
        assert new.rounds(1).numbers() == [1, 2, 4]
        assert new.run("verify").status == 0


def test_a_backup_overwrites_nothing_and_names_a_bad_target(table, backup, tmp_path):
    before = backup.read_bytes()
    assert "already exists" in table.rounds(1).run("backup", backup).err
    assert backup.read_bytes() == before
    assert "no folder" in table.run("backup", tmp_path / "unmounted").err
    assert "cannot be written" in table.run("backup", tmp_path / "no" / "such.zip").err


def test_a_backup_of_an_altered_journal_says_so_and_is_not_restored(table, tmp_path):
    table.sql("DELETE FROM events WHERE seq = 2")
    ran = table.run("backup", tmp_path / "bad.zip")
    assert (ran.status, "Event 2 is missing" in ran.err) == (1, True)
    assert "is damaged: Event 2 is missing" in table.run("restore", tmp_path / "bad.zip").err


def test_a_restore_sets_the_journal_aside_and_reuses_no_round_number(table, backup):
    table.rounds(2).journal.close()
    ran = table.run("restore", backup)
    assert "begins at round 5" in ran.out
    (aside,) = table.journal.path.parent.glob("replaced-*")
    db = sqlite3.connect(aside / "journal.sqlite")
    assert db.execute("SELECT count(*) FROM rounds").fetchone() == (4,)
    db.close()
    again = table.run("restore", backup)
    assert (again.status, "Only it has" in again.err) == (0, False)
    assert table.restart().rounds(1).numbers() == [1, 2, 5]


def test_a_restore_leaves_every_unsent_round_for_the_table_to_send(table, backup):
    written = table.rounds(1).journal.events(1, 500)
    table.journal.close()
    assert "Only it has round 3," in table.run("restore", backup).err
    with closing(RetiredJournals(table.journal.path, "pit1-07")) as retired:
        assert retired.take_alerts() == []
        owed = {event for each in retired.served for event in each.events(each.delivered + 1, each.last_seq)}
    assert owed == set(written)


def test_a_restore_replaces_a_journal_that_cannot_be_read(table, backup):
    table.journal.close()
    table.journal.path.write_bytes(b"worn out" * 999)
    assert table.run("restore", backup).status == 0
    assert table.restart().rounds(1).numbers() == [1, 2, 3]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: data[: len(data) // 2], "is damaged, or is not a backup"),
        (lambda data: data[:500] + bytes([data[500] ^ 1]) + data[501:], "is damaged"),
        (lambda _: b"[table]", "is not a backup"),
        (lambda data: data.replace(b"tablectl backup 1", b"tablectl backup 2"), "newer tablectl"),
    ],
)
def test_a_bad_backup_is_refused_and_changes_nothing(table, backup, spoil, words):
    backup.write_bytes(spoil(backup.read_bytes()))
    ran = table.run("restore", backup)
    assert (ran.status, words in ran.err) == (2, True)
    assert not [path for path in table.journal.path.parent.iterdir() if path.is_dir()]
    assert table.numbers() == [1, 2]


def test_another_tables_backup_is_refused(table, backup):
    table.config.write_text(table.config.read_text().replace("pit1-07", "pit9"))
    assert 'backup of table "pit1-07", and this is "pit9"' in table.run("restore", backup).err


def test_a_restore_waits_for_the_controller_to_stop(table, backup):
    with hold_folder(table.data_dir):
        assert "Stop it first" in table.run("restore", backup).err


def test_files_stay_with_the_data_folders_owner(table, tmp_path):
    """Only root can give a folder away, so only under root does the owner differ from this user."""
    table.journal.close()
    owner = 54321 if os.geteuid() == 0 else os.geteuid()
    for path in (table.data_dir, *table.data_dir.rglob("*")):
        os.chown(path, owner, -1)
    for arguments in (["backup", tmp_path / "b.zip"], ["restore", tmp_path / "b.zip"], ["verify"]):
        assert table.run(*arguments).status == 0
        assert {path.stat().st_uid for path in (*table.data_dir.rglob("*"), tmp_path / "b.zip")} == {owner}
    assert len(journal_files(table.data_dir)) == 2


def test_a_restore_names_the_rounds_that_it_leaves_behind(table, backup):
    newest = table.rounds(2).then("bet 1 ante 10; advance").table.round.number
    table.journal.close()
    warned = table.run("restore", backup).err
    assert f"rounds {newest - 2} to {newest}" in warned
    assert f"Round {newest} was open" in warned
