"""Takes one step along the record: it books the events that are new, and raises and ends their alerts."""

from controller.floor.messages import Finished, Head, InRound, Rejected, decode
from controller.floor.store import alert_rules, alerts, events, monitor, rounds, tables
from controller.floor.store.booking import Booking
from controller.floor.store.connection import Files
from controller.floor.store.events import EVENTS, Origin, Stored
from controller.floor.store.monitor import MONITOR
from controller.floor.store.update import Update
from controller.table.events import EVENTS as KNOWN_EVENTS
from controller.table.events import ControllerStarted, RoundCorrected

# Nothing is stored during a step, so it gains only this much on what has just been stored.
EVENTS_IN_A_STEP = 50


def follow(files: Files, update: Update, just_stored: int = 0, *, more_to_come: bool = False) -> bool:
    """Take a step, and say whether more is due. Alerts have their own cursor, so a rebuild repeats none."""
    (record, derived), most = files, just_stored + EVENTS_IN_A_STEP
    with derived.transaction(synced=False):
        booking = Booking(files)
        progress = booking.step(most, more_to_come=more_to_come)
    update.touched |= booking.touched
    with record.transaction(synced=False):
        for table_id, alarm in booking.alarms:
            update.ring_once(table_id, alarm)
        clauses = f"WHERE id > ? ORDER BY id LIMIT {most}"
        batch = EVENTS.select(record, clauses, MONITOR.one(record).alerted)
        for event in batch:
            if event.origin != Origin.COPIED:
                _alert(files, update, event)
        if batch:
            monitor.change(record, alerted=batch[-1].id)
    return bool(progress.behind) or len(batch) == most


def _alert(files: Files, update: Update, event: Stored) -> None:
    head, table_id = event.head, tables.stream(files.record, event.stream).table_id
    named, at_ms = event.round(head), event.moment(head).at_ms
    round_id = named.round_id if named else ""
    try:
        alarm = alert_rules.alarm_for(head, round_id, _currency(files, table_id, head, named))
        ending = alert_rules.ending_for(head, round_id)
    except Rejected:
        # It stays stored: it is a link of the chain, and a resend would bring the same bytes.
        update.outcomes["unreadable"] += 1
        update.ring(table_id, alert_rules.unreadable(head))
        return
    update.outcomes["stored" if head.name in KNOWN_EVENTS else "unknown_type"] += 1
    if head.name == ControllerStarted.name and event.origin == Origin.LIVE:
        alerts.let_any_event_end(files.record, table_id, alert_rules.OUTLASTING_A_JOURNAL)
    if ending:
        update.end(table_id, ending, at_ms, head.seq)
    if alarm:
        recovered = event.origin == Origin.RESENT
        alerts.ring(files.record, table_id, alarm, at_ms, recovered=recovered, seq=head.seq)
        update.note_alerts_changed({table_id})


def _currency(files: Files, table_id: str, head: Head, named: InRound | None) -> str | None:
    """Gives a correction's currency, which is known only once its round has been booked."""
    row = rounds.find(files, table_id, named.round_id) if named and head.name == RoundCorrected.name else None
    finish = events.get(files.record, row.finished) if row else None
    return decode(finish.head.data, Finished).currency if finish else None
