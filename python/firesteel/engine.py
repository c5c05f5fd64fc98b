"""A `firesteel connect` of this process's own, on a socket in a folder that no other user can enter."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Mapping
from pathlib import Path

# Whatever the site sets for its shared servers, this one admits its own user, and keeps an idle job's session.
PRIVATE = {"spark.connect.authenticate.token": "", "spark.connect.session.manager.defaultSessionTimeout": "-1"}
EXIT_ABANDONED_TRANSACTION = 3


def find_program() -> str:
    """The command that FIRESTEEL names, else the one that was installed with this package, else the one on the PATH."""
    schemes = sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")
    folders = [*(sysconfig.get_path("scripts", scheme) for scheme in schemes), os.environ.get("PATH", "")]
    program = os.environ.get("FIRESTEEL") or shutil.which("firesteel", path=os.pathsep.join(folders))
    if not program:
        raise RuntimeError("Cannot find the firesteel command. Install it, or name it in FIRESTEEL.")
    return program


def is_ray(master: str) -> bool:
    return master.partition("://")[0] == "ray"


def as_property(text: str) -> str:
    escapes = {"\n": "\\n", "\r": "\\r", "\t": "\\t", **{mark: "\\" + mark for mark in "\\ =:#!"}}
    return "".join(escapes.get(character, character) for character in text)


class Engine:
    flag = "--attached"
    has_abandoned_transaction = False  # whether any engine has had to roll back a session that closed inside one

    def __init__(self, settings: Mapping[str, str], reads_defaults: bool = True) -> None:
        self.owner = os.getpid()
        self.folder = Path(tempfile.mkdtemp(prefix="firesteel-"))
        self.socket = self.folder / "socket"
        self.shared = Path(tempfile.mkdtemp(prefix="firesteel-"))  # what tasks read; a cluster's nodes get copies
        # Other users can read a command line, and settings may hold passwords.
        properties = self.folder / "settings"
        lines = (f"{as_property(key)}={as_property(value)}\n" for key, value in {**settings, **PRIVATE}.items())
        properties.write_text("".join(lines), encoding="utf-8")
        self.process = subprocess.Popen(
            [find_program(), "connect", self.flag, "--socket", str(self.socket)]
            + ["--properties-file", str(properties)]
            + (["--load-spark-defaults"] if reads_defaults else []),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={
                "PYTHONHASHSEED": "0",
                **os.environ,
                "PYSPARK_PYTHON": sys.executable,
                "FIRESTEEL_WORKER_PATH": json.dumps(sys.path),
                "FIRESTEEL_JOB_FOLDER": str(self.shared),
            },
            start_new_session=True,  # Ctrl-C is for the job, which may well go on
        )
        assert self.process.stdout
        with self.process.stdout as announcement:
            listening = announcement.readline()
        if not listening:
            Engine.stop(self)
            raise RuntimeError("Firesteel did not start. See standard error for the cause.")

    def stop(self) -> None:
        if self.owner != os.getpid():
            return
        self.process.terminate()
        self.process.communicate()
        Engine.has_abandoned_transaction |= self.process.returncode == EXIT_ABANDONED_TRANSACTION
        self.remove_folders()

    def remove_folders(self) -> None:
        for folder in self.folder, self.shared:
            shutil.rmtree(folder, ignore_errors=True)
