"""Draws the diagram and pay tables on each game's page: `python -m controller.tests.game_pages`."""

import re
from pathlib import Path

from controller.games.odds import house_edge
from controller.games.paytables import built_in, default_paytable
from controller.games.registry import GAMES
from controller.table.machine import Phases

FOLDER = Path(__file__).parents[2] / "docs" / "games"


def paytables(game):
    parts = []
    for key, family in game.paytables.items():
        default = default_paytable(family)
        edged = house_edge(default) is not None
        heads = [f"`{key}`", *(line.replace("_", " ") for line in default.pays), *["house edge"] * edged]
        rows = [heads, ["---"] * len(heads)]
        for name, table in built_in(family).items():
            edge = [f"{float(house_edge(table)):.2%}"] if edged else []
            rows.append([f"**{name}**" if table == default else name, *map(str, table.pays.values()), *edge])
        parts.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    return "\n\n".join(parts)


def redrawn(game):
    page = (FOLDER / f"{game.name}.md").read_text()
    blocks = {
        "diagram": f"```mermaid\n{Phases(game, play=None).diagram()}\n```",
        "paytables": paytables(game),
    }
    for name, block in blocks.items():
        page, found = re.subn(rf"(?s)(<!-- {name} -->\n).*?(<!-- end -->)", rf"\g<1>{block}\n\g<2>", page)
        assert found == bool(block), f"{game.name}.md needs one {name} block"
    return page


if __name__ == "__main__":
    for each in GAMES.values():
        (FOLDER / f"{each.name}.md").write_text(redrawn(each))
