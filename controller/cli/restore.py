"""`tablectl restore`."""

from pathlib import Path

import click

from controller.cli.options import config_file
from controller.cli.progress import progress_bar
from controller.config import load_config
from controller.journal.restore import restore


@click.command("restore")
@config_file
@click.argument("source", type=click.Path(path_type=Path, readable=False))
@click.option("--accept-damage", is_flag=True, help="Go on though some of the backup's records are damaged.")
def command(config_path: Path, source: Path, accept_damage: bool) -> None:
    """Put back the backup SOURCE, and go on from it under a new journal ID. Stop the table first."""
    config = load_config(config_path)
    with progress_bar("Checking the backup") as progress:
        restored = restore(source, config.data_dir, config.table_id, progress, accept_damage=accept_damage)
    click.echo(f"Finished rounds restored: {restored.finished_rounds:,}.")
    click.echo(f"A new journal begins at round {restored.next_round}. Check the limits, seats and dealer.")
    click.echo("When the table starts, it sends the floor any events that are still unsent.")
    if restored.set_aside_in:
        click.echo(f"The journal that was here is set aside in {restored.set_aside_in}.")
    if newer := restored.left_behind:
        rounds = f"rounds {newer[0]} to {newer[-1]}" if newer[1:] else f"round {newer[0]}"
        click.echo(f"Only it has {rounds}, which recall no longer shows.", err=True)
    if restored.left_open:
        click.echo(
            f"Round {restored.left_open} was open, and will never finish. Settle it by hand.", err=True
        )
