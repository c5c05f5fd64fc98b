"""Aggregate functions."""

from bench.functions.calls.call import Calls

CALLS: Calls = {}
