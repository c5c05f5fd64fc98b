"""Window functions and generators."""

from bench.functions.calls.call import Calls

CALLS: Calls = {}
