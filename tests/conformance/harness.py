"""What both runners need: a session on an engine of its own, so that no test affects the next, and the tally."""

import contextlib
import fnmatch
import os
import signal
import tempfile

import firesteel
from sql_script import FIRESTEEL

TIME_LIMIT = 300  # seconds


class EngineFault(BaseException):
    """The engine crashed or hung. It is no Exception, so that it passes the code that catches a statement's error."""


def give_up(*_):
    raise EngineFault(f"no answer within {TIME_LIMIT} s")


@contextlib.contextmanager
def new_session(settings):
    """Runs in a new folder, which is also the warehouse's parent."""
    os.environ["FIRESTEEL"] = str(FIRESTEEL)
    home = os.getcwd()
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as cleanup:
        os.chdir(folder)
        cleanup.callback(os.chdir, home)
        # An empty address keeps the tests' DROP statements away from a metastore that the machine is set up for.
        session = firesteel.session({"hive.metastore.uris": "", "spark.sql.warehouse.dir": "warehouse", **settings})
        process = session.sparkContext.engine.process
        cleanup.callback(session.stop)
        cleanup.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, give_up))
        cleanup.callback(signal.alarm, 0)
        signal.alarm(TIME_LIMIT)
        try:
            yield session
        except EngineFault:
            process.kill()
            raise
    if process.returncode != 0:
        raise EngineFault(f"the engine ended with status {process.returncode}")


def matches(name, patterns):
    return any(fnmatch.fnmatch(name, pattern) for pattern in patterns)


def share(passed, total):
    return f"{passed} of {total} ({100 * passed / total:.1f}%)" if total else "none"
