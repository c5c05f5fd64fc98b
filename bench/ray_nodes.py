"""A Ray cluster of one-core nodes on this machine, which lasts until the process ends."""

import atexit
import functools
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STORE_SIZE = 2 << 30


def stop(node: subprocess.Popen[bytes]) -> None:
    node.terminate()
    node.wait()


def start_node(arguments: list[str], log: Path, environment: dict[str, str]) -> None:
    command = [str(Path(sys.executable).with_name("ray")), "start", "--block", "--node-ip-address=127.0.0.1"]
    command += ["--num-cpus=1", "--num-gpus=0", f"--object-store-memory={STORE_SIZE}", "--disable-usage-stats"]
    with log.open("wb") as output:
        node = subprocess.Popen([*command, *arguments], env=os.environ | environment, stdout=output, stderr=output)
    atexit.register(stop, node)
    while "runtime started" not in log.read_text():
        if node.poll() is not None:
            raise RuntimeError(f"Ray did not start: {log.read_text()[-2000:]}")
        time.sleep(0.2)


@functools.cache
def ray_environment(node_count: int) -> dict[str, str]:
    """The variables with which a job finds the cluster."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("Ray calls outside addresses, so this suite runs only under tools/loopback-only")
    folder = Path(tempfile.mkdtemp(prefix="ray-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    environment = {"RAY_TMPDIR": str(folder), "RAY_AUTH_TOKEN": secrets.token_hex(16), "RAY_USAGE_STATS_ENABLED": "0"}
    start_node(["--head", "--port=6379", "--include-dashboard=false"], folder / "0.log", environment)
    for number in range(1, node_count):
        start_node(["--address=127.0.0.1:6379"], folder / f"{number}.log", environment)
    return environment | {"RAY_ADDRESS": "127.0.0.1:6379"}
