"""Two real Ray nodes of one core each. The second can be killed, and has a folder that is not the driver's."""

import os
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from service import Service, free_port
from sql_script import FIRESTEEL

# The head takes a node for dead in about five seconds.
HEALTH = {"RAY_health_check_period_ms": "1000"}
LIVE_NODES = "import ray; ray.init('auto'); print(sum(node['Alive'] for node in ray.nodes()))"


class RayCluster:
    """Tasks find their node's name, `head` or `worker`, in the variable NODE."""

    def __init__(self, folder):
        self.folder, self.port, self.client_port = folder, free_port(), free_port()
        self.unshared = folder / "unshared"
        self.unshared.mkdir()
        self.variables = {
            "RAY_ADDRESS": f"127.0.0.1:{self.port}",
            "RAY_AUTH_TOKEN": secrets.token_hex(16),
            "RAY_TMPDIR": str(folder),
            "RAY_USAGE_STATS_ENABLED": "0",
            "PYSPARK_PYTHON": sys.executable,
            "FIRESTEEL": str(FIRESTEEL),
        }
        self.nodes = {}

    def start_node(self, name, arguments, before=()):
        command = [*before, Path(sys.executable).with_name("ray"), "start", "--block", "--node-ip-address=127.0.0.1"]
        command += ["--num-cpus=1", "--num-gpus=0", "--object-store-memory=400000000", "--disable-usage-stats"]
        command += ["--include-log-monitor=false"]
        variables = {key: value for key, value in self.variables.items() if key != "RAY_ADDRESS"}
        # A node gives up if its parts take half a minute to start, as they can on a busy machine.
        for attempts_left in 2, 1, 0:
            log = self.folder / f"{name}.log"
            log.unlink(missing_ok=True)
            node = self.nodes[name] = Service(
                name, [*command, *arguments], self.folder, variables | HEALTH | {"NODE": name}
            )
            try:
                return node.wait_until(lambda log=log: "runtime started" in log.read_text())
            except RuntimeError:
                node.kill()
                if not attempts_left:
                    raise

    def start_head(self):
        ports = [f"--port={self.port}", f"--ray-client-server-port={self.client_port}"]
        self.start_node("head", ["--head", "--include-dashboard=false", "--no-monitor", *ports])

    def start_worker(self):
        own_disk = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', self.unshared]
        self.start_node("worker", [f"--address=127.0.0.1:{self.port}"], own_disk)

    def client_servers(self):
        """The ids of the processes that the head has started for its clients."""
        command = ["pgrep", f"--session={self.nodes['head'].process.pid}", "--full", "mode=specific-server"]
        return set(map(int, subprocess.run(command, capture_output=True).stdout.split()))

    def kill_worker(self):
        self.nodes.pop("worker").kill()

    def wait_until_worker_is_missed(self):
        command = [sys.executable, "-c", LIVE_NODES]
        while (
            subprocess.run(command, env=os.environ | self.variables, capture_output=True, check=True).stdout != b"1\n"
        ):
            time.sleep(0.5)


@pytest.fixture(scope="session")
def ray_nodes():
    with tempfile.TemporaryDirectory(prefix="ray-", ignore_cleanup_errors=True) as folder:  # short, for its sockets
        cluster = RayCluster(Path(folder))
        try:
            cluster.start_head()
            yield cluster
        finally:
            for node in cluster.nodes.values():
                node.kill()


@pytest.fixture
def ray(ray_nodes, monkeypatch):
    """The whole cluster, which the processes that the test starts will find."""
    if "worker" not in ray_nodes.nodes:
        ray_nodes.start_worker()
    for name, value in ray_nodes.variables.items():
        monkeypatch.setenv(name, value)
    return ray_nodes
