"""The `seaweed` fixture: SeaweedFS, as an S3 store that takes the keys of s3_servers.py."""

import json
import os
from pathlib import Path

import pytest
from s3_servers import ACCESS_KEY, SECRET_KEY, Front, forward_to
from service import Service, free_port

WEED = Path(os.environ.get("FIRESTEEL_WEED", Path(__file__).parents[2] / ".venv-seaweedfs" / "bin" / "weed"))


def is_writable(store):
    try:
        with Front(store) as front:
            front.put("probe", bytes(1 << 16))
    except (AssertionError, OSError):
        return False
    return True


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory):
    """A store for s3_servers.Front."""
    folder = tmp_path_factory.mktemp("seaweed")
    keys = {"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}
    identity = {"name": "tests", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    options = ports | {
        "dir": ".",
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 64,
        "volume.max": 5000,
        "filer.localSocket": "filer.sock",
        "s3.localSocket": "s3.sock",
        "s3.config": "s3.json",
        "s3.port.iceberg": 0,
    }
    with Service(
        "seaweed", [WEED, "server", "-s3", *(f"-{key}={value}" for key, value in options.items())], folder
    ) as service:
        store = forward_to(ports["s3.port"])
        service.wait_until(lambda: is_writable(store))
        yield store
