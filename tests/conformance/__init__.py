"""Runs the tests that Spark itself publishes, and counts those that Firesteel passes."""
