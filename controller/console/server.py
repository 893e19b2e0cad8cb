"""The console's web server."""

from pathlib import Path

from controller.console.requests import Submit
from controller.console.settings import ConsoleSettings


class Console:
    def __init__(self, settings: ConsoleSettings, data_dir: Path, submit: Submit) -> None:
        pass

    def start(self) -> None:
        pass

    def show(self, state: bytes) -> None:
        pass

    def stop(self) -> None:
        pass
