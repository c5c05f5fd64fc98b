"""Strings and regular expressions."""

from bench.functions.calls.call import Calls

CALLS: Calls = {}
