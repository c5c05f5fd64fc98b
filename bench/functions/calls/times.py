"""Dates, timestamps and intervals."""

from bench.functions.calls.call import Calls

CALLS: Calls = {}
