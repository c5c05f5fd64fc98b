"""How a call of the engine's fails. src/cluster/ray_cluster.c has the condition of each status."""

import enum


class Status(enum.IntEnum):
    DONE = 0
    NOT_INSTALLED = 1
    UNAVAILABLE = 2
    TASK_LOST = 3
    ROWS_LOST = 4
    NOT_SHARED = 5


class Refusal(Exception):
    def __init__(self, status: Status, *parameters: str) -> None:
        self.outcome = bytes([status]) + "\0".join(parameters).encode(errors="backslashreplace")
