"""What a table reports of its software, rules and certificates, and what `checksum` prints."""

import shutil
import subprocess
import threading
from datetime import datetime
from pathlib import Path

import pytest
from click.testing import CliRunner

import drivers
from controller.cli import tablectl
from controller.config import load_rules
from controller.service.inventory import rule_digests, software_digests
from controller.tests.processes import PATIENCE_S
from controller.tests.services import Served

OWN_WAY = Path(__file__).parent / "cases/own-way.toml"
BET = """name = "Lucky"
cards = ["seat"]
needs = []
on_fold = "stays"
[[line]]
hand = "flush"
pays = 9
"""


@pytest.fixture
def table(tmp_path, monkeypatch):
    served = Served(tmp_path, monkeypatch)
    yield served
    served.stop()


def test_checksum_prints_what_the_table_reports(table):
    table.configure(paytables={"pair_plus": "40-30-6-3-1"}).reload()
    assert "software" not in table.screen.health.inventory.digests  # The start did not wait for it.
    read = threading.Event()
    table.service._inventory.start(read.set)
    assert read.wait(PATIENCE_S)
    inventory = table.wait(0).screen.health.inventory
    printed = CliRunner().invoke(tablectl, ["checksum", "--config", str(table.path)]).output
    assert {line.split()[1]: line.split()[0] for line in printed.splitlines()} == inventory.digests
    assert {"software", "libraries", "paytables.pair_plus"} < inventory.digests.keys()
    assert inventory.paytables["pair_plus"] == "40-30-6-3-1"


def test_the_software_digest_follows_the_files_and_not_their_folder_or_caches(tmp_path, monkeypatch):
    here = software_digests()
    copy = shutil.copytree(
        drivers.__path__[0], tmp_path / "drivers", ignore=lambda *_: ["tests", "__pycache__"]
    )
    monkeypatch.setattr(drivers, "__path__", [str(copy)])
    assert software_digests() == here
    (copy / "port.py").write_text((copy / "port.py").read_text() + "#")
    assert software_digests()["software"] != here["software"]


def test_each_rule_changes_its_own_digest_and_a_comment_changes_none(tmp_path):
    def digests(game="", bet=BET):
        (tmp_path / "lucky.toml").write_text(bet)
        config = tmp_path / "table.toml"
        config.write_text(f'[table]\ngame = "pai-gow"\n[side_bets]\nlucky = "lucky.toml"\n[game]\n{game}')
        return rule_digests(load_rules(config)).items()

    usual = digests()
    assert digests("commission = 5", f"# Ours.\n{BET}") == usual
    assert dict(digests(bet=BET.replace("9", "8")) - usual).keys() == {"side_bets.lucky"}
    assert dict(digests(f'house_way = "{OWN_WAY}"') - usual).keys() == {"game.house_way"}
    assert dict(digests("commission = 4") - usual).keys() == {"game"}


@pytest.mark.parametrize(
    ("key", "lines"),
    [
        ("deal", 'deal = "packets"'),
        ("currency", 'currency = "EUR"'),
        ("verify_odds", "verify_odds = 30"),
        ("verify_amount", "verify_amount = 500"),
        ("count_every", "count_every = 20"),
        ("dealer_sign_in", "dealer_sign_in = true"),
        ("rulings", '[rulings]\nexposed_card = ["void"]'),
    ],
)
def test_each_rule_of_play_has_a_digest(tmp_path, key, lines):
    def digests(more):
        (tmp_path / "table.toml").write_text(f'[table]\ngame = "three-card-poker"\n{more}')
        return rule_digests(load_rules(tmp_path / "table.toml")).items()

    assert dict(digests(lines) - digests("")).keys() == {key}


def test_a_new_pay_table_and_a_limit_set_at_the_table_are_reported_at_once(table):
    before = table.screen.health.inventory
    after = table.configure(paytables={"pair_plus": "40-30-6-4-1"}).reload().screen.health.inventory
    assert dict(after.digests.items() - before.digests.items()).keys() == {"paytables.pair_plus"}
    assert table.then("limits ante 5 50").screen.health.inventory.table_limits == {"ante": (500, 5000)}


# From 2050 on, a certificate writes its dates in another form.
@pytest.mark.parametrize("days", [30, 20_000])
def test_a_certificate_runs_out_when_openssl_says(table, tmp_path, days):
    def openssl(line):
        return subprocess.run(
            ["openssl", *line.split()], cwd=tmp_path, capture_output=True, check=True
        ).stdout

    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout t.key"
    openssl(f"req -x509 {key} -subj /CN=pit1-07 -days {days} -out t.crt")
    end = openssl("x509 -in t.crt -noout -enddate -dateopt iso_8601").decode().strip().split("=")[1]
    table.configure(mqtt={"url": "mqtts://127.0.0.1", "cert_file": "t.crt", "key_file": "t.key"}).reload()
    told = table.screen.health.inventory.certificates["mqtt.cert_file"]
    assert datetime.fromisoformat(told) == datetime.fromisoformat(end)
    (tmp_path / "t.crt").write_text("-----BEGIN CERTIFICATE-----\nMAA=\n-----END CERTIFICATE-----")
    assert table.wait(10).screen.health.inventory.certificates == {}
