"""The parent of the Python workers. It imports the large libraries once, and forks a worker for each socket that the
engine sends to its standard input. It kills a worker whose socket the engine closes, and all when the engine ends."""

import contextlib
import gc
import json
import os
import select
import signal
import socket
import sys
import traceback
from typing import NamedTuple, NoReturn

from firesteel import worker


class Child(NamedTuple):
    pid: int
    connection: int  # kept open here, to see the engine close its end
    lifeline: int  # a pipe that closes when the child ends


def become_worker(connection: int, inherited: list[int]) -> NoReturn:
    try:
        for descriptor in inherited:
            os.close(descriptor)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        worker.serve(socket.socket(fileno=connection))
    except ConnectionError:
        pass  # the engine wants no more of it
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def start_child(connection: int, others: dict[int, Child]) -> Child:
    os.set_inheritable(connection, False)
    lifeline, held_by_child = os.pipe()
    pid = os.fork()
    if pid == 0:
        become_worker(connection, [*others, lifeline])
    os.close(held_by_child)
    return Child(pid, connection, lifeline)


def end_child(child: Child) -> None:
    os.kill(child.pid, signal.SIGKILL)
    os.waitpid(child.pid, 0)
    os.close(child.connection)
    os.close(child.lifeline)


def enter_job_environment() -> None:
    """Start again under the variables of spark.executorEnv.*, since Python reads some only as it starts."""
    if variables := json.loads(os.environ.pop("FIRESTEEL_WORKER_ENVIRONMENT", "{}")):
        os.execve(sys.executable, sys.orig_argv, {**os.environ, **variables})


def main() -> None:
    enter_job_environment()
    sys.path[0] = os.getcwd()
    sys.path[1:1] = [
        entry for entry in json.loads(os.environ.pop("FIRESTEEL_WORKER_PATH", "[]")) if entry not in sys.path
    ]
    sys.modules["__main__"].__file__ = __file__  # or newer clients take a worker for a doctest, and exit
    # Each worker is one of the engine's threads' share of the machine.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    with contextlib.suppress(ImportError):  # each job then fails with it, where the user sees it
        import firesteel.functions
        import firesteel.rdd.context  # noqa: F401 (and with it every step that an RDD's task can name)
    gc.freeze()
    control = socket.socket(fileno=0)
    children: dict[int, Child] = {}  # under both of their descriptors
    watched = select.poll()
    watched.register(control, select.POLLIN)
    while True:
        descriptor = watched.poll()[0][0]
        if descriptor in children:
            child = children[descriptor]
            for own in child.connection, child.lifeline:
                watched.unregister(own)
                del children[own]
            end_child(child)
        elif connections := socket.recv_fds(control, 1, 1)[1]:
            child = start_child(connections[0], children)
            for own in child.connection, child.lifeline:
                watched.register(own, select.POLLHUP)
                children[own] = child
        else:
            break
    for child in set(children.values()):
        end_child(child)
    os._exit(0)
