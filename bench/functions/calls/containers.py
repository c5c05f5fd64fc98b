"""Arrays, maps, structs, JSON, CSV, XML and Avro."""

from bench.functions.calls.call import Calls

CALLS: Calls = {}
