"""The calls that cannot be made from a signature alone, in a module for each group of families."""

from bench.functions.calls import aggregates, containers, numbers, session, strings, times, windows
from bench.functions.calls.call import Calls

MODULES = [aggregates, containers, numbers, session, strings, times, windows]
SPECIAL_CALLS: Calls = {name: calls for module in MODULES for name, calls in module.CALLS.items()}
