"""Ray's driver, as a child of the engine. It serves the calls of src/cluster/ray_cluster.c, with a thread for each
socket that the engine sends to its standard input, and ends when the engine does."""

from __future__ import annotations

import contextlib
import json
import os
import select
import socket
import struct
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from firesteel.channel import BATCH, END, Channel
from firesteel.cluster.refusal import Refusal, Status

if TYPE_CHECKING:
    from firesteel.cluster.driver import Driver

OBJECT_ID = struct.Struct("=Q")


class Line(Channel):
    def hang_up(self) -> None:
        raise ConnectionError

    def is_cancelled(self) -> bool:
        watched = select.poll()
        watched.register(self.connection, select.POLLIN)
        return bool(watched.poll(0))

    def answer(self, serve: Callable[..., None]) -> None:
        job = json.loads(self.receive()[1].decode(errors="surrogateescape"))
        attachments = [bytes(self.receive()[1]) for _ in range(job.get("attachments", 0))]
        try:
            serve(self, job, *attachments)
            outcome = bytes([Status.DONE])
        except Refusal as refusal:
            outcome = refusal.outcome
        except Exception as error:
            outcome = Refusal(
                Status.UNAVAILABLE, " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".")
            ).outcome
        self.send(END, outcome)


class Host:
    driver: Driver | None = None

    def start(self, line: Line, job: dict[str, Any], access: bytes | None = None) -> None:
        if job["call"] != "start":
            raise Refusal(Status.UNAVAILABLE, "the connection to it was lost")
        try:
            from firesteel.cluster.driver import Driver
        except ImportError as error:
            raise Refusal(Status.NOT_INSTALLED, sys.executable, str(error)) from None

        def give_up() -> None:
            address = os.environ.get("RAY_ADDRESS", "it") if job["master"] == "ray" else job["master"]
            line.send(END, Refusal(Status.UNAVAILABLE, f"{address} did not answer in {job['timeout']} seconds").outcome)
            os._exit(1)

        timer = threading.Timer(job["timeout"], give_up)
        timer.start()
        try:
            self.driver = driver = Driver(job)
            driver.check_nodes(job["warehouse"], access)
        except ImportError as error:  # Ray's client has packages of its own
            raise Refusal(Status.NOT_INSTALLED, sys.executable, str(error)) from None
        finally:
            timer.cancel()
        line.send(BATCH, struct.pack("=3Q", driver.cores, driver.memory, driver.started_ray))

    def call(self, line: Line, job: dict[str, Any], *attachments: bytes) -> None:
        driver = self.driver
        if not driver:
            raise Refusal(Status.UNAVAILABLE, "the connection to it was lost")
        match job["call"]:
            case "run":
                references = driver.submit(attachments, job["inputs"], job["first_object"], job["object_count"])
                for task, node, report in driver.reports(references, line.is_cancelled):
                    line.send(BATCH, struct.pack("=II", task, node) + report)
            case "fetch":
                line.send(BATCH, driver.fetch(job["object"]))
            case "survey":
                line.send(BATCH, driver.lost_nodes())
            case "carry":
                driver.originals.add(job["folder"])
            case "release":
                while True:
                    driver.objects.pop(OBJECT_ID.unpack(line.read(OBJECT_ID.size))[0], None)

    def serve(self, line: Line) -> None:
        with line.connection, contextlib.suppress(ConnectionError):
            while True:
                line.answer(self.call)


def main() -> None:
    control, host, is_first = socket.socket(fileno=os.dup(0)), Host(), True
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        line = Line(socket.socket(fileno=descriptors[0]))
        line.connection.set_inheritable(False)
        if is_first:  # on this thread, since what Ray starts ends with the thread that started it
            with contextlib.suppress(ConnectionError):
                line.answer(host.start)
            is_first = False
        threading.Thread(target=host.serve, args=[line], daemon=True).start()
    if host.driver:
        host.driver.stop()
    os._exit(0)
