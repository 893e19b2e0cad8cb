"""One way out for Ctrl-C, SIGTERM, a closed terminal and a closed pipe."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Interrupted(BaseException):
    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def until_interrupted(*, unfinished_is_failure: bool) -> Iterator[None]:
    """Unwinds the block quietly. If it had work left, the exit status is the shell's for that signal."""

    def interrupt(number: int, _frame: object) -> None:
        for each in _SIGNALS:  # A second Ctrl-C must not cut the cleaning up short.
            signal.signal(each, signal.SIG_IGN)
        raise Interrupted(number)

    for number in _SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, interrupt)
    try:
        yield
    except Interrupted as interrupted:
        if unfinished_is_failure:
            sys.exit(128 + interrupted.number)
    except BrokenPipeError:
        # Python flushes standard output as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
