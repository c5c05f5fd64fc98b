"""Times Firesteel beside a peer on the same files. `make bench` runs it; docs/benchmarks.md has the method."""
