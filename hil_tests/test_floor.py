"""The monitor as a process, with a real broker: whatever fails, it ends with every round exactly once."""

import base64
import csv
import io
import json
import re
import resource
import ssl
import zlib

import pytest

from controller.cli.floor import command
from controller.errors import UserError
from controller.tests.floor_tables import VOID, WIN, PaperTable, finished
from controller.tests.processes import free_port, tablectl
from hil_tests.rigs.broker import Broker, Subscriber
from hil_tests.rigs.monitor import Monitor
from hil_tests.rigs.secure_broker import SecureBroker, issue_floor
from hil_tests.rigs.table import Rig
from hil_tests.rigs.web import open_url

TOKEN = "correct-horse-battery"


def play_rounds(table, count):
    for _ in range(count):
        table.bet(1, "ante", 10)
        table.press(phase="dealing")
        table.draw("As Ad 7h Qs 9d 2c", phase="decision")
        table.bet(1, "play", 10)
        table.press(phase="payout")
        table.press(phase="betting")
        table.bet(1, "play", 0)


def assert_every_round_once(monitor, count):
    monitor.wait_for_table(rounds=count, missing=0)
    rows = csv.DictReader(io.StringIO(monitor.request("/api/wagers.csv?table=pit1-07")[1].decode()))
    assert sorted((int(row["round"]), row["spot"], row["net"]) for row in rows) == [
        (number, spot, "10.00") for number in range(1, count + 1) for spot in ("ante", "play")
    ]
    assert monitor.totals() == {"pit1-07": (count, 2000 * count, -2000 * count)}
    assert not {"conflict", "chain_broken", "events_lost", "beyond_journal"} & set(monitor.open_alerts())


def test_a_late_start_fetches_what_the_table_holds(tmp_path, broker, table):
    play_rounds(table, 2)
    with Monitor(tmp_path / "monitor", broker.url) as monitor:
        play_rounds(table, 1)
        assert_every_round_once(monitor, 3)
        assert monitor.table() == {"id": "pit1-07", "online": True, "held": False, "rounds": 3, "missing": 0}
        assert monitor.open_alerts() == []
        table.kill()
        monitor.wait_for_table(online=False)
        monitor.wait_for(lambda: monitor.open_alerts() == ["offline"], "an alert")


def test_a_killed_monitor_carries_on_from_the_brokers_queue(monitor, table):
    play_rounds(table, 1)
    monitor.kill()
    play_rounds(table, 2)
    monitor.start()
    play_rounds(table, 1)
    assert_every_round_once(monitor, 4)


def test_a_broker_that_lost_its_queue_costs_no_round(tmp_path):
    with (
        Broker(tmp_path / "broker") as broker,
        Monitor(tmp_path / "monitor", broker.url) as monitor,
        Rig(tmp_path / "table", broker.url) as table,
    ):
        play_rounds(table, 1)
        monitor.wait_for_table(rounds=1)
        assert monitor.stop() == 0
        play_rounds(table, 2)
        broker.kill()
        broker.start()
        # Nothing more is played, so only `health` can tell of the gap.
        monitor.start()
        assert_every_round_once(monitor, 3)
        assert monitor.metric('floor_messages_total{topic="replay"}') > 0


@pytest.mark.parametrize("running", [True, False], ids=["while it runs", "while it is stopped"])
def test_damaged_records_are_named_and_fetched_again(monitor, table, running):
    def damage(name, old):
        assert monitor.stop() == 0  # That folds its logs into the files.
        if running:
            monitor.start()
        path = monitor.data_dir / name
        with path.open("r+b") as file:
            file.seek(path.read_bytes().rindex(old))
            file.write(bytes(len(old)))
        if not running:
            monitor.start()

    def export():
        """If the table's clock is not synchronised, a round that comes again gets a new estimate."""
        status, served = monitor.request("/api/wagers.csv")
        return status, re.sub(rb'"[^"]+"(,"yes",.*,)"[^"]+\+00:00"', rb"\1", served)

    def is_whole():
        status, served = export()
        assert status == 503 or set(served.splitlines()) <= set(whole.splitlines())
        return served == whole

    play_rounds(table, 2)
    assert_every_round_once(monitor, 2)
    _, whole = export()
    result = next(body for _, body in monitor.stored() if b"round-finished" in body)
    damage("floor.sqlite", zlib.compress(result)[-40:])
    monitor.wait_for(
        lambda: is_whole() and monitor.open_alerts() == ["records_rebuilt"], "the round to come again"
    )
    assert monitor.metric('floor_messages_total{topic="replay"}') == 1
    damage("totals.sqlite", b"pit1-07")
    monitor.wait_for(
        lambda: is_whole() and monitor.request("/api/report")[0] == 200, "the totals to be rebuilt"
    )
    for path in monitor.data_dir.glob("totals.sqlite*"):
        path.unlink()
    play_rounds(table, 1)
    assert_every_round_once(monitor, 3)
    assert monitor.open_alerts() == ["records_rebuilt"]
    assert monitor.metric("floor_disk_ok") == 1


def test_a_second_controller_with_the_same_id_raises_alerts(monitor, client):
    first, second = PaperTable(), PaperTable(journal="b" * 32)
    for table in (first, second, first):
        table.tell(client, table.seal(finished(len(table.bodies) + 1)))
    monitor.wait_for(lambda: sorted(monitor.open_alerts()) == ["new_journal", "two_controllers"], "alerts")
    monitor.wait_for_table(rounds=3, missing=0)


def test_a_long_gap_is_fetched_a_range_at_a_time_and_the_pruned_part_is_named(monitor, client):
    table = PaperTable()
    table.seal(*(finished(number) for number in range(1, 621)))
    table.tell(client, first_seq=21)
    for turn, (first, last) in enumerate([(21, 520), (521, 620)]):
        request = {"journal": table.journal, "from": first, "to": last}
        client.wait_for(lambda request=request: client.latest("resend") == request, what=f"request {turn}")
        for body in table.bodies[first - 1 : last]:
            client.publish(table.topic("replay"), body)
    monitor.wait_for_table(rounds=600, missing=20)
    assert monitor.metric('floor_table_lost_events{table="pit1-07"}') == 20
    assert monitor.open_alerts() == ["events_lost"]


def test_every_table_of_a_large_pit_has_its_lost_round_named(monitor, client):
    replaced = [PaperTable(f"t{number}", journal="b" * 32) for number in range(25)]
    for new in replaced:
        old = PaperTable(new.id)
        old.tell(client, old.play("bet 1 ante 10; advance"))
        new.tell(client, new.seal(finished(1)))
    monitor.wait_for(lambda: sum(table["rounds"] for table in monitor.get("/api/tables")) == 25, "the events")
    for new in replaced:
        new.tell(client)
    monitor.wait_for(lambda: monitor.open_alerts().count("round_lost") == 25, "an alert for each table")


def test_bad_messages_are_counted_and_stop_nothing(monitor, client):
    table, stranger = PaperTable(), PaperTable("pit9-99")
    (good,) = table.seal(finished(1))
    results = table.topic("events/round-finished")
    bad = {
        "malformed": [
            (results, b"\xff\xfe"),
            (results, b""),
            (results, b'{"data":' + b"[" * 50_000),
            (results, good.replace(b'"seq":1', b'"seq":1' + b"0" * 30)),
            (table.topic("state"), b"[]"),
            (table.topic("health"), b'{"journal": "a", "seq": -1}'),
            (table.topic("status"), b"offline"),
        ],
        "oversized": [(results, b" " * 200_000 + good), (table.topic("state"), b" " * 200_000)],
        "misaddressed": [(results, stranger.seal(finished(1))[0]), (table.topic("events/cards-shown"), good)],
        "unknown_topic": [("casino/v1/tables//state", b"{}")],
    }
    for reason, messages in bad.items():
        for topic, payload in messages:
            client.publish(topic, payload)
        sample = f'floor_rejected_total{{reason="{reason}"}}'
        monitor.wait_for(lambda sample=sample, sent=messages: monitor.metric(sample) == len(sent), sample)
    assert monitor.get("/api/tables") == []
    table.tell(client, [good])
    monitor.wait_for_table(rounds=1, online=True)


def test_tables_and_alerts_outlast_a_restart_with_nothing_retained(monitor, client):
    table = PaperTable()
    for body in table.play(f"{WIN}; {VOID}"):
        client.publish(table.event_topic(body), body)
    monitor.wait_for_table(rounds=2)
    monitor.kill()
    monitor.start()
    assert monitor.table() == {"id": "pit1-07", "online": False, "held": False, "rounds": 2, "missing": 0}
    assert monitor.metric('floor_table_open_alerts{table="pit1-07"}') == 2
    client.publish(table.topic("health"), table.health())
    monitor.wait_for_table(online=True)


@pytest.mark.parametrize("cure", ["mend the disk", "restart"])
def test_a_failed_disk_acknowledges_nothing_and_says_so(monitor, client, cure):
    def limit_files_to(size):
        resource.prlimit(monitor.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    table = PaperTable()
    table.tell(client, table.play(VOID))
    monitor.wait_for_table(rounds=1, online=True)
    limit_files_to(4096)
    # This table serves no resend, so the round can only come again from the broker.
    table.tell(client, table.play(WIN))
    monitor.wait_for(lambda: monitor.metric("floor_disk_ok") == 0, "the disk to fail")
    assert monitor.request("/_ui/acknowledge", {"ids": [1]})[0] == 503
    assert monitor.table()["rounds"] == 1
    assert "records cannot be written" in monitor.log
    if cure == "restart":
        monitor.kill()
        monitor.start()
    else:
        limit_files_to(resource.RLIM_INFINITY)
    monitor.wait_for_table(rounds=2, missing=0)
    monitor.wait_for(lambda: monitor.metric("floor_disk_ok") == 1, "the disk to be well")


def test_a_second_monitor_on_the_folder_is_refused(monitor, broker):
    result = tablectl("floor", "--mqtt", broker.url, "--port", free_port(), "--data-dir", monitor.data_dir)
    assert result.returncode == 2
    assert "Another monitor is using" in result.stderr


def test_the_export_explains_what_it_cannot_read(monitor, client):
    table = PaperTable()
    table.tell(client, table.seal(finished(1), at_ms=1_700_000_000_000))  # 2023-11-14T22:13:20Z
    monitor.wait_for_table(rounds=1)
    for query, lines in {"from=2023-11-14&to=2023-11-15": 2, "from=2023-11-14T23:00+01:00": 2}.items():
        assert len(monitor.request(f"/api/wagers.csv?{query}")[1].splitlines()) == lines
    assert len(monitor.request("/api/wagers.csv?from=2023-11-14T23:00Z")[1].splitlines()) == 1
    for query, expected, words in [
        ("tabel=pit1-07", 400, 'Did you mean "table"'),
        ("table=pit1-70", 404, "no table"),
        ("from=yesterday", 400, "is not a time"),
        ("from=2023-11-15&to=2023-11-14", 400, "not later"),
    ]:
        status, body = monitor.request(f"/api/wagers.csv?{query}")
        assert status == expected
        assert words in json.loads(body)["message"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--host", "0.0.0.0"], "needs TLS and a token"),
        (["--host", "0.0.0.0", "--token-file", __file__], "needs TLS and a token"),
        (["--host", "::", "--cert-file", __file__, "--key-file", __file__], "needs TLS and a token"),
        (["--cert-file", __file__], "--cert-file and --key-file go together"),
        (["--host", "floor.example"], "Set --host to an IP address.* goes in --name\\."),
        (["--mqtt-password-file", __file__], "without --mqtt-username"),
    ],
)
def test_unsafe_flags_are_refused_before_anything_is_opened(monkeypatch, tmp_path, flags, words):

    # Were the guard to fail, nothing may listen off loopback.
    monkeypatch.setattr("controller.cli.floor.watch_floor", lambda *_: pytest.fail("It was started."))
    with pytest.raises(UserError, match=words):
        command.main(
            ["--mqtt", "mqtt://127.0.0.1", "--data-dir", str(tmp_path), *flags], standalone_mode=False
        )


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return issue_floor(tmp_path_factory.mktemp("floor") / "ca", tables=["pit1-07"])


def test_a_secured_monitor_fetches_through_the_shipped_acl_and_wants_a_login(tmp_path, certificates):
    (tmp_path / "token").write_text(f"{TOKEN}\n")
    login = {"Authorization": "Basic " + base64.b64encode(f"maria:{TOKEN}".encode()).decode()}
    tls = ssl.create_default_context(cafile=certificates / "ca.crt")
    with SecureBroker(tmp_path / "broker", certificates) as broker:
        flags = [f"--mqtt-{key.replace('_', '-')}={path}" for key, path in broker.keys("monitor").items()]
        flags += [
            f"--{kind}-file={certificates}/floor.{end}" for kind, end in (("cert", "crt"), ("key", "key"))
        ]
        flags.append(f"--token-file={tmp_path / 'token'}")
        with (
            broker.subscriber("table-pit1-07", topic="casino/v1/tables/pit1-07/resend") as client,
            Monitor(tmp_path / "monitor", broker.url, *flags, tls=tls, headers=login) as monitor,
        ):
            table = PaperTable()
            table.play(VOID)
            table.tell(client)
            client.wait_for(lambda: client.latest("resend"), what="a request")
            for body in table.bodies:
                client.publish(table.topic("replay"), body)
            monitor.wait_for_table(rounds=1, missing=0)
            for path in ("/", "/api/tables", "/api/wagers.csv", "/metrics", "/_ui/feed"):
                assert monitor.request(path, headers={})[0] == 401
            assert monitor.request("/_ui/acknowledge", {"ids": [1]})[0] == 200
            assert monitor.query("SELECT acknowledged_by FROM alerts WHERE id = 1") == [("maria",)]


def test_a_denied_request_is_shown_until_the_acl_is_mended(tmp_path):
    acl = "topic readwrite casino/#\ntopic deny casino/v1/tables/+/resend\n"
    with (
        Broker(tmp_path / "broker", acl=acl) as broker,
        Monitor(tmp_path / "monitor", broker.url) as monitor,
        Subscriber(broker.url, "casino/v1/tables/+/resend") as client,
    ):
        table = PaperTable()
        table.play(WIN)
        table.tell(client)
        monitor.wait_for(lambda: "ACL" in first_news(monitor), "the denial to be shown")
        broker.set_acl("topic readwrite casino/#\n")
        client.wait_for(lambda: client.latest("resend"), what="a request")
        monitor.wait_for(lambda: "ACL" not in first_news(monitor), "the denial to be withdrawn")


def first_news(monitor):
    """What a page that opens now is told."""
    with open_url(f"{monitor.url}/_ui/feed") as feed:
        return feed.readline().decode()


def test_the_monitor_logs_in_by_password_and_moves_to_the_next_broker(tmp_path, certificates):
    (tmp_path / "password").write_text("s3cret\n")
    flags = ["--mqtt-ca-file", certificates / "ca.crt", "--mqtt-protocol", "3.1.1"]
    flags += ["--mqtt-username", "monitor@floor", "--mqtt-password-file", tmp_path / "password"]
    with (
        SecureBroker(tmp_path / "first", certificates, {"monitor@floor": "s3cret"}) as first,
        SecureBroker(tmp_path / "second", certificates, {"monitor@floor": "s3cret"}) as second,
        Monitor(tmp_path / "monitor", first.password_url, "--mqtt", second.password_url, *flags) as monitor,
        second.subscriber("table-pit1-07", topic="casino/v1/tables/pit1-07/resend") as client,
    ):
        PaperTable().tell(client)
        first.kill()
        monitor.wait_for_table(online=True)
        assert "s3cret" not in monitor.log


def test_what_is_pruned_stays_in_the_report_and_is_not_asked_for_again(tmp_path, broker, client):
    table = PaperTable()
    table.seal(finished(1), finished(2), at_ms=1_700_000_000_000)  # 2023-11-15T08:43 in Adelaide
    table.seal(finished(3))
    flags = (
        "--timezone=Australia/Adelaide",
        "--day-starts=09:00",
        "--keep-days=30",
        "--edge=three-card-poker=3.37",
    )
    with Monitor(tmp_path / "monitor", broker.url, *flags) as monitor:
        table.tell(client, table.bodies)
        monitor.wait_for_table(rounds=3)
        report = monitor.get("/api/report?day=2023-11-14")
        assert [(line["rounds"], line["theoretical_cents"]) for line in report] == [(2, 67)]
        monitor.kill()
        monitor.start()
        monitor.wait_for(lambda: monitor.query("SELECT seq FROM events") == [(3,)], "the pruning")
        table.tell(client, table.bodies[:1] + table.seal(finished(4)))
        monitor.wait_for_table(rounds=4, missing=0)
        assert (monitor.get("/api/report?day=2023-11-14"), client.latest("resend")) == (report, None)
