"""One target under atheris: `python -m hil_tests.fuzz.engine TARGET FOLDER [libFuzzer's flags]`."""

import re
import sys
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["controller", "drivers"]):
    from hil_tests.fuzz.targets import FOUND, TARGETS

_VALUE = re.compile(rb'"[^"\n]*"|\[[^][\n]*\]|[\w.+-]+')
_AWKWARD = [
    *b'0 -1 1.005 1e400 nan inf true null ? "" [] [[]] [0] [""] {} 1979-05-27 07:32:00'.split(),
    *b'9007199254740991 9223372036854775808 "9999-12-31T23:59:59-23:00" "0001-01-01T00:00:00+23:00"'.split(),
    *(f'"{text}"'.encode() for text in (" ", "\u00b2", "\u0130", "\u0663", "\u2028", "x" * 300, "mqtt://[")),
    b'"\\ud800"',
    b'"\\u0000"',
    b"9" * 400,
]


def _mutate(data, most_bytes, seed):
    """Changing bytes mostly breaks the syntax, so half the time a whole value is swapped instead."""
    random, values = Random(seed), list(_VALUE.finditer(data))
    if not values or random.random() < 0.5:
        return atheris.Mutate(data, most_bytes)
    old = random.choice(values)
    new = random.choice(_AWKWARD) if random.random() < 0.6 else random.choice(values)[0]
    return (data[: old.start()] + new + data[old.end() :])[:most_bytes]


def main(name, scratch, *flags):
    target, corpus, files = TARGETS[name], Path(scratch, "corpus"), Path(scratch, "files")
    for folder in (corpus, files, FOUND):
        folder.mkdir(exist_ok=True)
    for number, seed in enumerate(target.seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    arguments = [
        name,
        str(corpus),
        f"-artifact_prefix={FOUND / name}-",
        f"-max_len={target.most_bytes}",
        *flags,
    ]

    def run_once(data):
        target.check(data, files)

    atheris.Setup(arguments, run_once, custom_mutator=_mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
