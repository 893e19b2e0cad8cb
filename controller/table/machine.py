"""A game's steps as a `transitions` machine, which alone holds the phase."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Protocol

from transitions import Machine, State

from controller.games.steps import Deal, Game, Settle, Step

CLOSED = "closed"
COUNTING = "counting"


class Play(Protocol):
    """What the machine asks of the open round, and tells it."""

    @property
    def held(self) -> bool: ...
    def has_live(self, stage: str) -> bool: ...
    def leave(self, step: Step) -> None: ...
    def enter(self, step: Step) -> None: ...


@dataclass(frozen=True)
class _Guard:
    label: str
    test: Callable[[], bool]

    def __call__(self) -> bool:
        return self.test()

    def __str__(self) -> str:
        return self.label


class Phases:
    """Triggers: `advance`, `dealt` (a plan's last card), `void`, `close`, `open` and `count`."""

    def __init__(self, game: Game, play: Callable[[], Play], *, closed: bool = False) -> None:
        if any(isinstance(a, Deal) and isinstance(b, Settle) for a, b in pairwise(game.steps)):
            raise ValueError(f"{game.name} would settle on a card: a Deal needs a step before its Settle")
        self._steps = game.steps
        self._by_phase = {step.phase: step for step in game.steps}
        self._play = play
        betting, *in_round = game.steps
        self._machine = Machine(
            states=[
                betting.phase,
                *(State(step.phase, on_enter=partial(self._enter, step)) for step in in_round),
                CLOSED,
                COUNTING,
            ],
            initial=CLOSED if closed else betting.phase,
            auto_transitions=False,
        )
        add = self._machine.add_transition
        for step in game.steps:
            trigger = "dealt" if isinstance(step, Deal) else "advance"
            # A card is drawn whether or not the round is held, so only `advance` can be stopped.
            held = [] if isinstance(step, Deal) else [_Guard("held", lambda: play().held)]
            for following, guards in self._ways_on(step):
                before = partial(self._leave, step)
                add(trigger, step.phase, following.phase, conditions=[*guards], unless=[*held], before=before)
        add("void", [step.phase for step in in_round], betting.phase)
        add("close", betting.phase, CLOSED)
        add("open", CLOSED, betting.phase)
        add("count", betting.phase, COUNTING)
        add("advance", COUNTING, betting.phase)

    @property
    def phase(self) -> str:
        phase: str = self._machine.state
        return phase

    @property
    def step(self) -> Step | None:
        """None while the table is closed or counting its deck."""
        return self._by_phase.get(self.phase)

    @property
    def next_step(self) -> Step:
        """Where an open round would go from here."""
        ways = self._ways_on(self._by_phase[self.phase])
        return next(step for step, guards in ways if all(guard() for guard in guards))

    def fire(self, trigger: str) -> None:
        moved = self._machine.events[trigger].trigger(self._machine)
        assert moved, f"{trigger} was not refused, yet could not leave {self.phase}"

    def _ways_on(self, step: Step) -> Iterator[tuple[Step, list[_Guard]]]:
        """The steps that can follow `step`, each with its guards. The first whose guards hold is taken."""
        later = self._steps[self._steps.index(step) + 1 :]
        skipped = None
        for following in later:
            stage = following.only_for
            if stage is None or stage == step.only_for:
                yield following, []
                return
            if stage != skipped:
                yield following, [_Guard(f"{stage} is live", partial(self._has_live, stage))]
                skipped = stage
        yield self._steps[0], []

    def _has_live(self, stage: str) -> bool:
        return self._play().has_live(stage)

    def _enter(self, step: Step) -> None:
        self._play().enter(step)

    def _leave(self, step: Step) -> None:
        self._play().leave(step)

    def diagram(self) -> str:
        """The phases of a round in Mermaid, read back from the machine. Voids are left out."""
        lines = ["stateDiagram-v2", f"    [*] --> {self._steps[0].phase}"]
        for phase in self._by_phase:
            for trigger, label in (("advance", "advance"), ("dealt", "last card")):
                for transition in self._machine.get_transitions(trigger, source=phase):
                    guards = [str(condition.func) for condition in transition.conditions if condition.target]
                    lines.append(f"    {phase} --> {transition.dest}: {' if '.join([label, *guards])}")
        return "\n".join(lines)
