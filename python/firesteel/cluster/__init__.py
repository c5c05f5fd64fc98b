"""The Ray half of src/cluster. `host` is Ray's driver, `task` runs in its workers, and `copies` in both."""
