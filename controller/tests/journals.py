"""A table on a real journal, worked by scripts."""

import sqlite3
from contextlib import closing

from controller.games.forms import Dice
from controller.journal.folder import hold_folder
from controller.journal.recorder import Recorder
from controller.journal.store import Journal
from controller.table.corrections import correct
from controller.table.inputs import Correct, Upset, Wait
from controller.table.script import parse_line
from controller.tests.scripts import rules_for

DEAL = "bet 1 play 0; bet 1 ante 10; advance; cards As Ad 7h Qs 9d 2c"
ROUND = f"{DEAL}; bet 1 play 10; advance; advance"
CONFIG = '[table]\nid = "pit1-07"\ngame = "three-card-poker"\ndeal = "packets"\ndata_dir = "data"\n'


class Recorded:
    """Feeds a recorder as the service does, on a clock that only `wait` moves."""

    def __init__(self, folder, rules=None, table_id="pit1-07"):
        self.data_dir = folder / "data"
        self.config = folder / "table.toml"
        with hold_folder(self.data_dir) as path:
            self.journal = Journal(path, table_id)
        if not self.config.exists():
            self.config.write_text(CONFIG)
        self.rules = rules or rules_for()
        self.events = []
        self.now = 0
        self.restart()

    def restart(self):
        self.journal.open()
        self.recorder = Recorder(self.journal, self.rules, Upset.RESTART, lambda event: True)
        self.now = max(self.now, self.recorder.now_ms)
        if self.table.round:
            self.recorder.hold_open_round()
        self.events += self.recorder.commit()
        return self

    @property
    def table(self):
        return self.recorder.table

    def then(self, script, by="ana"):
        """Commands are parted by semicolons."""
        for line in script.split(";"):
            for command in parse_line(line.strip(), by):
                self._apply(command, by)
                self.events += self.recorder.commit()
        return self

    def rounds(self, count):
        return self.then(";".join([ROUND] * count))

    def _apply(self, command, by):
        if isinstance(command, Correct):
            self.recorder.announce(correct(command, self.journal.result(command.round)))
            return
        if isinstance(command, Wait):
            self.now += command.ms
            command = Wait()
        for input in self.table.spell_out(command, self.now):
            self.recorder.apply(input, by, self.now)
            if self.table.lot:
                self.recorder.apply(Dice(self.now % self.table.lot + 1), "controller", self.now)

    def sql(self, statement, *values):
        """Reaches into the file behind the journal's back."""
        with closing(sqlite3.connect(self.journal.path, isolation_level=None)) as db:
            return db.execute(statement, values).fetchall()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.journal.close()
