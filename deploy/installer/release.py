"""A release: one version in a virtual environment of its own, with its units and rules beside it."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from installer import bundle
from installer.host import Host, replace_file, replace_link, run, say

# Compiling these takes most of an install's time, and the service imports neither.
_NOT_COMPILED = "/(setuptools|pygments/lexers)/"


@dataclass(frozen=True)
class Release:
    folder: Path

    def __str__(self) -> str:
        return self.folder.name

    @property
    def python(self) -> Path:
        return self.folder / "bin/python"

    @property
    def tablectl(self) -> Path:
        return self.folder / "bin/tablectl"

    def system_files(self, host: Host) -> dict[Path, Path]:
        """Each file of ours under /etc, and its original."""
        systemd = self.folder / "deploy/systemd"
        return {
            host.root / "etc/sysusers.d/tablectl.conf": systemd / "sysusers.conf",
            **{host.units / unit.name: unit for unit in systemd.glob("*.service")},
            **{host.udev_rules / rules.name: rules for rules in self.folder.glob("udev/*.rules")},
        }

    def add_users(self, host: Host) -> None:
        host.run("systemd-sysusers", f"--root={host.root}", self.folder / "deploy/systemd/sysusers.conf")

    def make_current(self, host: Host) -> None:
        for path, original in self.system_files(host).items():
            replace_file(path, original.read_bytes())
        replace_link(host.current, self.folder)
        replace_link(host.command, host.current / "bin/tablectl")
        # Before it can migrate the journal, the disk must know that this is the version to run.
        run("sync", host.home)
        host.run("systemctl", "daemon-reload")


def current_release(host: Host) -> Release | None:
    return Release(host.current.resolve()) if host.current.exists() else None


def stage(host: Host, source: Path) -> Release:
    """Builds the release beside the one that runs. It has the name of its Python, which it cannot outlive."""
    with bundle.wheels(host, source) as wheels:
        python = f"py{sys.version_info.major}.{sys.version_info.minor}"
        release = Release(host.releases / f"{bundle.release_name(source, wheels)}-{python}")
        complete = release.folder / "complete"
        if not complete.exists():
            say(f"Unpacking {release}.")
            shutil.rmtree(release.folder, ignore_errors=True)
            _build(release, source, wheels)
            run("sync", "--file-system", release.folder)
            complete.touch()
    _lend_lgpio(host, release)
    return release


def _build(release: Release, source: Path, wheels: Path) -> None:
    run(sys.executable, "-m", "venv", "--without-pip", release.folder)
    pip = bundle.one_wheel(wheels, "pip")
    run(
        release.python,
        pip / "pip",
        *("--isolated", "install", "--no-index", "--no-compile", f"--find-links={wheels}"),
        bundle.one_wheel(wheels, "table_controller"),
        failure="The packages could not be unpacked. Check the free space, and that the system is 64-bit.",
    )
    # The service cannot write here, so it would otherwise compile itself at every start.
    run(release.python, "-m", "compileall", "-q", "-x", _NOT_COMPILED, release.folder / "lib")
    bundle.copy_system_files(source, release.folder)


def _lend_lgpio(host: Host, release: Release) -> None:
    """lgpio comes from apt. It alone is linked in, and the environment stays private."""
    (packages,) = release.folder.glob("lib/python3*/site-packages")
    for pattern in ("lgpio.py", "_lgpio*.so"):
        for module in (host.root / "usr/lib/python3/dist-packages").glob(pattern):
            replace_link(packages / module.name, module)


def remove_all_but(host: Host, *kept: Release | None) -> None:
    for folder in host.releases.iterdir():
        if Release(folder) not in kept:
            (folder / "complete").unlink(missing_ok=True)
            shutil.rmtree(folder)
