"""Stores as they really behave: checksums, their ways with conditions, refused deletes, and answers that never end."""

import itertools
import signal
import time
from email.utils import formatdate

import pytest
from s3_fixtures import SHORT_LEASE, TABLE, WRITES, client, conf, s3  # noqa: F401
from s3_servers import Handler, MemoryStore, Response, document, element, refusal
from test_s3_faults import Gate, finish

PRECONDITION_FAILED = refusal(412, "PreconditionFailed")


@pytest.fixture
def store():
    return MemoryStore()


def is_delete(request):
    return request.method == "DELETE" or "delete" in request.query


def is_state_write(request):
    return request.method == "PUT" and request.key.endswith("/state")


def answer_with(s3, request, **headers):
    """The store's answer to a request with other headers. None takes one away."""
    changed = request.headers | {name.replace("_", "-"): value for name, value in headers.items()}
    request.headers = {name: value for name, value in changed.items() if value is not None}
    with s3.store.lock:
        return s3.store.answer(request)


def bare_tags_only(s3):
    def fault(request):
        tag = request.headers.get("if-match")
        if tag is None:
            return None
        return PRECONDITION_FAILED if tag.startswith('"') else answer_with(s3, request, if_match=f'"{tag}"')

    return fault


def test_every_upload_and_part_has_a_checksum_and_is_sent_again_if_damaged(client, s3):
    damaged = set()

    def damage_once(request):
        if request.method == "PUT" and request.body and request.target not in damaged:
            damaged.add(request.target)
            request.body = b"?" + request.body[1:]

    s3.fault = damage_once
    rows = "SELECT id, repeat('x', 100) AS s FROM range(0, 60000, 1, 1)"
    client.sql(f"CREATE TABLE t USING csv AS {rows}; INSERT INTO t VALUES (7, 'y')", *conf(multipart_size="5M"))
    assert client.sql("SELECT count(id), sum(id) FROM t") == [f"60001\t{sum(range(60000)) + 7}"]
    assert sum("partNumber" in target for target in damaged) == 2
    assert all(
        "content-md5" in request.headers for request in s3.log if request.method == "PUT" and not request.is_copy
    )


def test_an_upload_that_is_always_damaged_is_given_up(client, s3):
    s3.fault = lambda request: request.key.endswith(".csv") and refusal(400, "BadDigest")
    assert "BadDigest" in client.error("CREATE TABLE t USING csv AS SELECT 1", *conf(attempts_maximum=3))
    assert sum(request.key.endswith(".csv") for request in s3.log) == 3 * 2  # its task runs twice


def test_a_store_that_takes_tags_only_without_quotes_works(client, s3):
    s3.fault = bare_tags_only(s3)
    assert client.sql(f"{TABLE}; {WRITES['overwrite']}; SELECT sum(id) FROM t") == ["21"]
    assert (client.plain_rows("wh/t"), client.leftovers()) == ([10, 11], [])
    client.sql("DROP TABLE t")
    assert s3.paths("wh/.t") == []


def test_a_reader_keeps_its_lease_on_such_a_store(client, s3):
    client.sql(TABLE)
    gate = Gate(s3, lambda request: "range" in request.headers)
    hold, bare, renewed = s3.fault, bare_tags_only(s3), []

    def fault(request):
        answer = hold(request) or bare(request)
        if answer and answer.status == 200 and "/reader-" in request.key:
            renewed.append(request)
            gate.opened.set()
        return answer

    s3.fault = fault
    assert finish(client.start("SELECT sum(id) FROM t", *SHORT_LEASE)) == ["15"] and renewed


@pytest.mark.parametrize("header", ["If-Match", "If-None-Match"])
def test_a_store_that_ignores_a_condition_is_refused(client, s3, header):
    name = header.lower()
    s3.fault = lambda request: name in request.headers and answer_with(s3, request, **{name: None})
    assert f"ignores {header}" in client.error(TABLE) and s3.paths("wh/t/") == []


def test_a_store_that_refuses_quoted_tags_and_ignores_bare_ones_is_refused(client, s3):
    def fault(request):
        tag = request.headers.get("if-match")
        return tag and (PRECONDITION_FAILED if tag.startswith('"') else answer_with(s3, request, if_match=None))

    s3.fault = fault
    assert "ignores If-Match" in client.error(TABLE)


@pytest.mark.parametrize("accepted", [0, 1, 2])
def test_a_store_that_keeps_refusing_the_state_is_given_up(client, s3, accepted):
    client.sql(TABLE)
    s3.log.clear()
    numbers = itertools.count()
    s3.fault = lambda request: is_state_write(request) and next(numbers) >= accepted and PRECONDITION_FAILED
    assert "OBJECT_STORE" in client.error(WRITES["overwrite"]) and len(s3.log) < 200
    s3.heal()
    assert client.sql("SELECT count(*) FROM t") == ["6"]


def test_a_store_that_refuses_every_tag_is_refused(client, s3):
    s3.fault = lambda request: "if-match" in request.headers and PRECONDITION_FAILED
    assert "CONDITIONAL_WRITE_FAILED" in client.error(TABLE) and len(s3.log) < 20


@pytest.mark.parametrize("ending", ["interrupt", "timeout"])
def test_the_wait_for_a_lock_ends(client, s3, monkeypatch, ending):
    client.sql(TABLE)
    gate = Gate(s3, lambda request: request.is_copy)
    holder = client.start(WRITES["append"], *conf(connection_timeout="10m"), "--conf", "spark.firesteel.s3.lease=1h")
    gate.wait()
    (lease,) = [key for key in s3.paths() if "/writer-" in key]
    s3.log.clear()
    waiter = client.start(WRITES["overwrite"], *SHORT_LEASE)
    while sum(request.key == lease for request in s3.log) < 2:
        assert waiter.poll() is None and not gate.opened.wait(0.01)
    if ending == "interrupt":
        waiter.send_signal(signal.SIGINT)
    else:
        monkeypatch.setattr(Handler, "date_time_string", lambda _: formatdate(time.time() + 200, usegmt=True))
    errors = waiter.communicate(timeout=60)[1]
    assert waiter.returncode and ("was cancelled" if ending == "interrupt" else "LOCK_TIMEOUT") in errors
    gate.opened.set()
    finish(holder)
    assert client.sql("SELECT count(*) FROM t") == ["8"]


def test_a_key_that_xml_cannot_hold_is_listed(client, s3):
    s3.put("in/a\x01 +%41&é.csv", b"7\n")
    assert client.sql(f"SELECT * FROM csv.`{s3.url}/in`") == ["7"]


def test_a_store_that_does_not_encode_keys_is_listed(client, s3, store):
    store.encodes_keys = False
    s3.put("in/a +%41&<é.csv", b"7\n")
    assert client.sql(f"SELECT * FROM csv.`{s3.url}/in`") == ["7"]


def rewrite_listings(s3, rewrite):
    s3.fault = lambda request: request.is_listing and Response(body=rewrite(s3.store(request).body))


@pytest.mark.parametrize(
    "rewrite",
    [
        pytest.param(lambda xml: b'\n <?xml version="1.0" encoding="UTF-8"?>\n' + xml, id="spaces first"),
        pytest.param(lambda xml: xml.replace(b"<Contents>", b'\n<Contents xmlns="urn:s3" >\n'), id="attributes"),
        pytest.param(lambda xml: xml.replace(b"in/a.csv", b"<![CDATA[in/a]]>&#46;csv"), id="character data"),
    ],
)
def test_a_listing_may_be_spelled_in_any_way_that_xml_allows(client, s3, rewrite):
    s3.put("in/a.csv", b"7\n")
    rewrite_listings(s3, rewrite)
    assert client.sql(f"SELECT * FROM csv.`{s3.url}/in`") == ["7"]


@pytest.mark.parametrize(
    "rewrite",
    [
        pytest.param(lambda xml: xml[:-5], id="cut short"),
        pytest.param(lambda xml: xml.replace(b"</Contents>", b""), id="unclosed entry"),
        pytest.param(lambda _: b"<html><body>Sign in</body></html>", id="a web page"),
    ],
)
def test_a_malformed_listing_is_an_error_and_not_fewer_files(client, s3, rewrite):
    s3.put("in/a.csv", b"7\n")
    rewrite_listings(s3, rewrite)
    assert "not an S3 response" in client.error(f"SELECT * FROM csv.`{s3.url}/in`")


def test_a_listing_that_never_ends_is_given_up(client, s3):
    numbers = itertools.count()
    s3.fault = lambda request: (
        request.is_listing
        and document(
            "ListBucketResult", element("IsTruncated", "true"), element("NextContinuationToken", next(numbers))
        )
    )
    assert "keeps returning empty pages" in client.error(f"SELECT * FROM csv.`{s3.url}/data/`")


@pytest.mark.parametrize("write", ["overwrite", "update", "truncate", "drop partition"])
def test_a_commit_that_leaves_old_files_fails_and_stands(client, s3, write):
    rows = "SELECT id FROM t ORDER BY id"
    expected = client.sql(f"{TABLE}; {WRITES[write]}; {rows}; DROP TABLE t; {TABLE}")
    s3.fault = lambda request: is_delete(request) and refusal(403, "AccessDenied")
    error = client.error(WRITES[write])
    assert all(part in error for part in ("OLD_FILES_REMAIN", "is committed", f"{s3.url}/wh/t/", "AccessDenied"))
    s3.heal()
    assert client.sql(f"{rows}; INSERT INTO t SELECT * FROM t WHERE false") == expected
    assert client.plain_rows("wh/t") == list(map(int, expected))


def test_a_bulk_delete_that_refuses_one_key_is_a_failure(client, s3):
    client.sql(TABLE)
    partly = document("DeleteResult", element("Error", element("Key", "k"), element("Code", "AccessDenied")))
    s3.fault = lambda request: "delete" in request.query and partly
    assert "OLD_FILES_REMAIN" in client.error(WRITES["overwrite"])


def test_a_commit_that_lacks_only_its_success_mark_succeeds(client, s3):
    client.sql(TABLE)
    s3.fault = lambda request: request.key == "wh/t/_SUCCESS" and request.method == "PUT" and Response(403)
    result = client.attempt(WRITES["overwrite"])
    assert result.returncode == 0 and "_SUCCESS" in result.stderr and client.plain_rows("wh/t") == [10, 11]
