"""Fuzzes each parser in turn: `python -m hil_tests.fuzz --help`."""

import subprocess
import sys
from tempfile import TemporaryDirectory

import click

from hil_tests.fuzz.targets import TARGETS


@click.command()
@click.argument("targets", nargs=-1, type=click.Choice(list(TARGETS)))
@click.option("--seconds", default=120, show_default=True, type=click.IntRange(1), help="For each target.")
@click.option("--seed", default=1, show_default=True, type=click.IntRange(1))
def main(targets, seconds, seed):
    """Fuzz every parser, or only TARGETS. Exit 1 if one breaks: its input is kept in hil_tests/fuzz/found."""
    failed = False
    for name in targets or TARGETS:
        flags = [f"-max_total_time={seconds}", f"-seed={seed}", "-timeout=30"]
        with TemporaryDirectory(prefix="fuzz-") as scratch:
            command = [sys.executable, "-m", "hil_tests.fuzz.engine", name, scratch, *flags]
            run = subprocess.run(command, capture_output=True, text=True, errors="replace")
        last_words = run.stderr.splitlines()[-1]
        click.echo(f"{name}: {'FAILED' if run.returncode else 'passed'}. {last_words}")
        if run.returncode:
            failed = True
            click.echo(run.stdout or run.stderr[-3000:])
    sys.exit(failed)


if __name__ == "__main__":
    main()
