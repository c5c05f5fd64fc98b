"""The commands of docs/s3.md and docs/metastore.md run as they are written, but for the ports and folders they name."""

import os
import subprocess
from pathlib import Path

import pytest
from s3_fixtures import client, s3  # noqa: F401
from s3_servers import ACCESS_KEY, SECRET_KEY
from test_manual import ROOT, blocks


@pytest.fixture
def store(seaweed):
    return seaweed


def run_page(firesteel, page, places, **variables):
    script = "".join(blocks(ROOT / "docs" / page, "sh"))
    for written, here in places.items():
        assert written in script
        script = script.replace(written, here)
    environment = os.environ | variables | {"PATH": f"{Path(firesteel.program).parent}:{os.environ['PATH']}"}
    result = subprocess.run(
        ["sh", "-ec", script], cwd=firesteel.folder, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_examples_of_the_s3_page_run(firesteel, client, s3):  # noqa: F811
    places = {"http://127.0.0.1:8333": s3.endpoint, "s3a://lake": s3.url}
    run_page(firesteel, "s3.md", places, AWS_ACCESS_KEY_ID=ACCESS_KEY, AWS_SECRET_ACCESS_KEY=SECRET_KEY)
    assert client.plain_rows("orders") == list(range(10))


def test_the_examples_of_the_metastore_page_run(firesteel, metastore, tmp_path):
    setting = f"<property><name>hive.metastore.uris</name><value>{metastore.uri}</value></property>"
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "hive-site.xml").write_text(f"<configuration>{setting}</configuration>")
    firesteel.sql("CREATE VIEW in_the_manual AS SELECT 1 AS one", *metastore.arguments)
    places = {":9083": f":{metastore.port}", "/etc/spark/conf": str(tmp_path / "site")}
    assert run_page(firesteel, "metastore.md", places).count("in_the_manual") == 2
    firesteel.sql("DROP VIEW in_the_manual", *metastore.arguments)
