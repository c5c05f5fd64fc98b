"""S3 on loopback: a small store in memory, and a front that logs requests and injects faults before any store."""

import base64
import contextlib
import hashlib
import hmac
import http.client
import re
import threading
import time
import uuid
from dataclasses import dataclass, field
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, quote_plus, unquote
from xml.etree import ElementTree
from xml.sax.saxutils import escape

ACCESS_KEY, SECRET_KEY = "AKIALOOPBACK", "loopback/secret+key"
# Amazon insists on all but the last, and Ceph on that too.
MUST_BE_SIGNED = "host", "x-amz-", "content-md5", "content-type"


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    body: bytes = b""

    def __post_init__(self):
        path, _, query = self.target.partition("?")
        host = self.headers.get("host", "")
        path = f"/{host.split('.')[0]}{path}" if ".localhost" in host else path
        self.bucket, _, self.key = unquote(path)[1:].partition("/")
        self.query = dict(parse_qsl(query, keep_blank_values=True))

    @property
    def is_listing(self):
        return "list-type" in self.query

    @property
    def is_copy(self):
        return "x-amz-copy-source" in self.headers


@dataclass
class Response:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)


HANG_UP = Response(0)


def element(name, *contents):
    return f"<{name}>{''.join(map(str, contents))}</{name}>"


def document(name, *contents, status=200):
    return Response(status, element(name, *contents).encode())


def refusal(status, code, message="Refused."):
    return document("Error", element("Code", code), element("Message", escape(message)), status=status)


def checksum(body):
    return base64.b64encode(hashlib.md5(body).digest()).decode()


def signature(request, secret, scope, names):
    """Version 4, of the request as a store decodes it."""
    path = quote(unquote(request.target.partition("?")[0]))
    query = "&".join(f"{name}={quote(value, safe='')}" for name, value in sorted(request.query.items()))
    headers = "".join(f"{name}:{' '.join(request.headers[name].split())}\n" for name in names)
    canonical = "\n".join([request.method, path, query, headers, ";".join(names), "UNSIGNED-PAYLOAD"])
    key = f"AWS4{secret}".encode()
    text = (
        f"AWS4-HMAC-SHA256\n{request.headers['x-amz-date']}\n{scope}\n{hashlib.sha256(canonical.encode()).hexdigest()}"
    )
    for step in [*scope.split("/"), text]:
        key = hmac.digest(key, step.encode(), "sha256")
    return key.hex()


@dataclass
class Stored:
    data: bytes
    modified: float = field(default_factory=time.time)

    def __post_init__(self):
        self.tag = f'"{hashlib.md5(self.data).hexdigest()}"'


class MemoryStore:
    """Answers one request at a time, as strictly as S3 does."""

    def __init__(self):
        self.buckets, self.uploads, self.lock = {}, {}, threading.Lock()
        self.encodes_keys = True

    def __call__(self, request):
        with self.lock:
            return self.check(request) or self.answer(request)

    def check(self, request):
        pattern = r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), SignedHeaders=(\S+), Signature=(\w+)"
        found = re.fullmatch(pattern, request.headers.get("authorization", ""))
        if not found or found[1] != ACCESS_KEY:
            return refusal(403, "InvalidAccessKeyId" if found else "AccessDenied")
        if found[4] != signature(request, SECRET_KEY, found[2], sorted(found[3].split(";"))):
            return refusal(403, "SignatureDoesNotMatch")
        if any(name.startswith(MUST_BE_SIGNED) and name not in found[3].split(";") for name in request.headers):
            return refusal(403, "AccessDenied", "A header is not signed.")
        if request.headers.get("content-md5", checksum(request.body)) != checksum(request.body):
            return refusal(400, "BadDigest")
        if request.method == "PUT" and not request.key:
            self.buckets[request.bucket] = {}
            return Response()
        return None if request.bucket in self.buckets else refusal(404, "NoSuchBucket")

    def answer(self, request):
        objects = self.buckets[request.bucket]
        if request.is_listing:
            return self.list(objects, request.query)
        if "delete" in request.query:
            assert "content-md5" in request.headers
            for key in ElementTree.fromstring(request.body).iter("Key"):
                objects.pop(key.text, None)
            return document("DeleteResult")
        if "uploads" in request.query or "uploadId" in request.query:
            return self.upload(objects, request)
        old = objects.get(request.key)
        if not old and (request.method in ("GET", "HEAD") or "if-match" in request.headers):
            return refusal(404, "NoSuchKey")
        if old and ("if-none-match" in request.headers or request.headers.get("if-match", old.tag) != old.tag):
            return refusal(412, "PreconditionFailed")
        if request.method == "DELETE":
            objects.pop(request.key, None)
            return Response(204)
        if request.method == "PUT":
            return self.put(objects, request.key, request, "CopyObjectResult")
        data = part_of(old.data, request.headers.get("range"))
        headers = {"ETag": old.tag, "Last-Modified": formatdate(old.modified, usegmt=True)}
        return Response(206 if "range" in request.headers else 200, data, headers)

    def put(self, into, name, request, result):
        if not request.is_copy:
            into[name] = Stored(request.body)
            return Response(headers={"ETag": into[name].tag})
        _, bucket, key = unquote(request.headers["x-amz-copy-source"]).split("/", 2)
        if key not in self.buckets[bucket]:
            return refusal(404, "NoSuchKey")
        into[name] = Stored(part_of(self.buckets[bucket][key].data, request.headers.get("x-amz-copy-source-range")))
        return document(result, element("ETag", into[name].tag))

    def list(self, objects, query):
        after = base64.b64decode(query.get("continuation-token", "")).decode() or query.get("start-after", "")
        keys = sorted(key for key in objects if key.startswith(query["prefix"]) and key > after)
        page = keys[: int(query.get("max-keys", 1000))]
        encodes = self.encodes_keys and query.get("encoding-type") == "url"
        entries = [
            element(
                "Contents",
                element("Key", quote_plus(key, safe="/") if encodes else escape(key)),
                element("LastModified", time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(objects[key].modified))),
                element("ETag", objects[key].tag.replace('"', "&quot;")),
                element("Size", len(objects[key].data)),
            )
            for key in page
        ]
        if encodes:
            entries.append(element("EncodingType", "url"))
        if page != keys:
            entries.append(element("NextContinuationToken", base64.b64encode(page[-1].encode()).decode()))
        return document("ListBucketResult", element("IsTruncated", str(page != keys).lower()), *entries)

    def upload(self, objects, request):
        if "uploads" in request.query and request.method == "GET":
            found = [
                element("Upload", element("Key", escape(key)), element("UploadId", name))
                for name, (bucket, key, _) in self.uploads.items()
                if bucket == request.bucket and key.startswith(request.query["prefix"])
            ]
            return document("ListMultipartUploadsResult", *found)
        if "uploads" in request.query:
            name = f"{uuid.uuid4()}+/"
            self.uploads[name] = request.bucket, request.key, {}
            return document("InitiateMultipartUploadResult", element("UploadId", name))
        if request.query["uploadId"] not in self.uploads:
            return refusal(404, "NoSuchUpload")
        _, _, parts = self.uploads[request.query["uploadId"]]
        if request.method == "PUT":
            return self.put(parts, request.query["partNumber"], request, "CopyPartResult")
        del self.uploads[request.query["uploadId"]]
        if request.method == "DELETE":
            return Response(204)
        named = [(parts[part[0].text], part[1].text) for part in ElementTree.fromstring(request.body)]
        assert all(part.tag == tag for part, tag in named) and all(len(part.data) >= 5 << 20 for part, _ in named[:-1])
        objects[request.key] = Stored(b"".join(part.data for part, _ in named))
        return document("CompleteMultipartUploadResult")


def part_of(data, header):
    first, last = map(int, header.removeprefix("bytes=").split("-")) if header else (0, len(data))
    return data[first : last + 1]


def forward_to(port):
    """A store that listens on loopback."""

    def forward(request):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request(request.method, request.target, request.body, request.headers)
            answer = connection.getresponse()
            return Response(answer.status, answer.read(), dict(answer.getheaders()))

    forward.endpoint = f"http://127.0.0.1:{port}"
    return forward


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        headers = {name.lower(): value for name, value in self.headers.items() if name.lower() != "expect"}
        request = Request(self.command, self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))
        if len(request.body) < int(headers.get("content-length", 0)):
            raise ConnectionError
        self.server.log.append(request)
        self.server.peers.add(self.client_address)
        response = self.server.fault(request) or self.server.store(request)
        if response is HANG_UP:
            raise ConnectionError
        self.send_response(response.status)
        for name, value in ({"Content-Length": len(response.body)} | response.headers).items():
            if name not in ("Date", "Server", "Transfer-Encoding"):
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else response.body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class Front(ThreadingHTTPServer):
    """A new bucket of `store`, behind a port of its own. `fault` may answer a request in the store's place."""

    request_queue_size = 128

    def __init__(self, store, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.socket = tls.wrap_socket(self.socket, server_side=True) if tls else self.socket
        self.store, self.log, self.peers, self.bucket = store, [], set(), f"b{uuid.uuid4().hex}"
        self.url, self.endpoint = f"s3a://{self.bucket}", f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}"
        self.settings = {
            "spark.hadoop.fs.s3a.endpoint": self.endpoint,
            "spark.hadoop.fs.s3a.access.key": ACCESS_KEY,
            "spark.hadoop.fs.s3a.secret.key": SECRET_KEY,
            "spark.hadoop.fs.s3a.retry.interval": "1ms",
        }
        self.heal()
        self.ask("PUT", "")
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def heal(self):
        self.fault = lambda _: None

    def ask(self, method, target, body=b""):
        """As another program would, past the faults and the log."""
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        headers = {"host": "127.0.0.1", "x-amz-content-sha256": "UNSIGNED-PAYLOAD", "x-amz-date": now}
        request, scope = (
            Request(method, f"/{self.bucket}{target}", dict(headers), body),
            f"{now[:8]}/us-east-1/s3/aws4_request",
        )
        request.headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={ACCESS_KEY}/{scope}, SignedHeaders={';'.join(headers)}, "
            f"Signature={signature(request, SECRET_KEY, scope, list(headers))}"
        )
        response = self.store(request)
        assert response.status < 300, response
        return response.body

    def put(self, key, data):
        self.ask("PUT", f"/{quote(key)}", data)

    def get(self, key):
        return self.ask("GET", f"/{quote(key)}")

    def names(self, query):
        found = ElementTree.fromstring(self.ask("GET", query))
        return sorted(key.text for key in found.findall(".//{*}Key"))

    def paths(self, prefix=""):
        return self.names(f"?list-type=2&prefix={quote(prefix, safe='')}")

    def uploads(self):
        return self.names("?prefix=&uploads=")
