"""Seeded random tables and queries, in the part of SQL on which Spark and DuckDB agree."""
