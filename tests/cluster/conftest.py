"""Tests against real services. `make test-cluster` runs them. Each service has a file with its fixture, named here."""

import socket

import pytest
from metastore_service import metastore, ours, real_spark, theirs  # noqa: F401
from ray_service import ray, ray_nodes  # noqa: F401
from s3_service import seaweed  # noqa: F401


@pytest.fixture(scope="session", autouse=True)
def only_loopback():
    """Some of the services listen on every interface, and some call out."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("These tests need a network that has only loopback: run them under tools/loopback-only.", 2)
