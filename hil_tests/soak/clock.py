"""A wall clock for one process, through libfaketime. The machine's clocks are left alone."""

from pathlib import Path


class SteppedClock:
    def __init__(self, folder):
        library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
        assert library, "libfaketime is not installed. Run: sudo apt-get install libfaketime"
        self._file = folder / "clock"
        self._offset = 0
        self.step(0)
        self.environment = {
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "NO_FAKE_STAT": "1",
        }

    def step(self, seconds):
        self._offset += seconds
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{self._offset:+}\n")
        draft.replace(self._file)

    def tidy_after(self, pid):
        """A killed process cannot remove the library's shared memory."""
        for name in (f"faketime_shm_{pid}", f"sem.faketime_sem_{pid}"):
            Path("/dev/shm", name).unlink(missing_ok=True)
