"""Logs: JSON for systemd and files, plain lines on a terminal."""

import logging
import sys
import traceback
from contextlib import suppress
from typing import Any, TextIO

import structlog
from structlog.typing import EventDict, Processor

_bound: dict[str, Any] = {}


def start_logging(stream: TextIO | None = None) -> None:
    stream = stream or sys.stderr
    renderer: Processor = structlog.processors.JSONRenderer()
    if stream.isatty():
        renderer = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
    structlog.configure(
        processors=[
            _add_bound,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            _trace_without_values,
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=lambda *_: _Lines(stream),
    )
    logging.basicConfig(level=logging.WARNING, handlers=[_LibraryLogs()], force=True)


def bind(**values: Any) -> None:
    """Add `values` to every later line, from every thread."""
    _bound.update(values)


def _add_bound(_logger: object, _method: str, line: EventDict) -> EventDict:
    return {**_bound, **line}


def _trace_without_values(_logger: object, _method: str, line: EventDict) -> EventDict:
    """Local variables and an exception's own text can both hold a hole card, so log only where it was."""
    error = line.pop("exc_info", None)
    if not isinstance(error, BaseException):
        error = sys.exception() if error else None
    if error is not None:
        frames = traceback.extract_tb(error.__traceback__)
        line["error"] = type(error).__name__
        line["trace"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return line


class _Lines:
    """A full disk or a closed pipe costs the line, and must not stop the table."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def _write(self, line: str) -> None:
        with suppress(OSError):
            self._stream.write(f"{line}\n")
            self._stream.flush()

    debug = info = warning = error = critical = exception = _write


class _LibraryLogs(logging.Handler):
    """Passes the warnings of libraries through the same processors."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        structlog.get_logger().warning(record.getMessage(), library=record.name, exc_info=error)
