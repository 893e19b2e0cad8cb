"""Every game that a table can run."""

from controller.games.caribbean_stud import CARIBBEAN_STUD
from controller.games.criss_cross import CRISS_CROSS
from controller.games.five_star_stud import FIVE_STAR_STUD
from controller.games.pai_gow import PAI_GOW
from controller.games.three_card_poker import THREE_CARD_POKER

GAMES = {game.name: game for game in (THREE_CARD_POKER, CARIBBEAN_STUD, FIVE_STAR_STUD, CRISS_CROSS, PAI_GOW)}
DEFAULT_GAME = THREE_CARD_POKER.name
