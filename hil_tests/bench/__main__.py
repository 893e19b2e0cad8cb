"""`python -m hil_tests.bench [NAME...]`: the named benchmarks, or all the quick ones."""

import sys
from importlib import import_module

QUICK = ("card", "settling", "footprint", "start", "ranking")

for name in sys.argv[1:] or QUICK:
    import_module(f"hil_tests.bench.{name}").measure()
    print(flush=True)
