"""Operators, mathematics, casts, hashes and conditions."""

from bench.functions.calls.call import Calls

CALLS: Calls = {}
