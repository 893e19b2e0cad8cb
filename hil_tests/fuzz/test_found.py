"""What fuzzing has found stays fixed, and the targets keep up with the code. Neither needs atheris."""

import pytest

from hil_tests.fuzz.targets import FOUND, TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_parser_takes_its_seeds_and_survives_what_once_broke_it(name, tmp_path):
    check, seeds, _ = TARGETS[name]
    assert {check(seed, tmp_path) for seed in seeds()} == {True}
    for path in FOUND.glob(f"{name}-*"):
        check(path.read_bytes(), tmp_path)
