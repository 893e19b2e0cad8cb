import threading
import time
from random import Random

import pytest

from controller.service.inbox import Inbox, Signal


@pytest.mark.timeout(60)
def test_a_deadline_that_is_microseconds_away_is_not_slept_through():
    inbox, random = Inbox(), Random(1)
    for _ in range(5000):
        inbox.signal(Signal.RELOAD)
        assert inbox.take(until=0) is Signal.RELOAD
        assert inbox.take(time.monotonic() + random.uniform(0, 5e-6)) is Signal.WAKE


def test_every_message_of_every_thread_wakes_the_table():
    inbox = Inbox()
    threads = [
        threading.Thread(target=lambda: [inbox.signal(Signal.RELOAD) for _ in range(2000)]) for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    assert {inbox.take(time.monotonic() + 30) for _ in range(8000)} == {Signal.RELOAD}
    assert inbox.take(until=0) is Signal.WAKE
