"""A strict stand-in for S3, which checks what SeaweedFS lets pass.

    with S3(page_size=2) as s3:
        s3.objects["runs/1/a.zip"] = b"..."
        s3.fail("a.zip", refusal(503, "SlowDown"))
        harness.run("fetch-artifacts", "--no-github", "--s3", "s3://reports/runs/", env=s3.env())

Signatures are worked out from the decoded path and query, as AWS does it.
"""

import base64
import hashlib
import hmac
import re
from urllib.parse import parse_qsl, quote, quote_plus, unquote
from xml.sax.saxutils import escape

from standin import Reply, Standin

BUCKET = "reports"
KEY_ID = "STANDINKEYID"
SECRET = "standin/secret+0123"
NAMESPACE = "http://s3.amazonaws.com/doc/2006-03-01/"
# A token is opaque, and this one needs both XML's escapes and a URL's.
TOKEN_MARK = "1+/= &%2F<"
# Each has a byte that a careless client signs wrongly.
AWKWARD_NAMES = ["a b.zip", "a+b.zip", "é日本.zip", "x=1&y,(z).zip", "100%.zip", "q?#.zip",
                 "t~_-.zip"]


def refusal(status, code, message="Refused", **headers):
    body = f"<Error><Code>{code}</Code><Message>{escape(message)}</Message></Error>"
    return Reply(status, body.encode(), headers)


def listing(objects, token=None, truncated=None, encoded=True):
    """A page that shows objects, a dict of keys and their bytes."""
    spell = (lambda key: quote_plus(key, safe="/", errors="surrogateescape")) if encoded else escape
    parts = [f"<Contents><Size>{len(data)}</Size><Key>{spell(key)}</Key>"
             f"<ETag>&quot;{hashlib.md5(data).hexdigest()}&quot;</ETag></Contents>"
             for key, data in objects.items()]
    parts.append(f"<IsTruncated>{'true' if token or truncated else 'false'}</IsTruncated>")
    if token:
        parts.append(f"<NextContinuationToken>{escape(token)}</NextContinuationToken>")
    if encoded:
        parts.append("<EncodingType>url</EncodingType>")
    return Reply(200, (f'<?xml version="1.0" encoding="UTF-8"?>\n<ListBucketResult '
                       f'xmlns="{NAMESPACE}">{"".join(parts)}</ListBucketResult>').encode())


def key_path(request):
    return unquote(request.path, errors="surrogateescape")


def signature(request, signed, scope):
    query = sorted((quote(name, safe=""), quote(value, safe="")) for name, value
                   in parse_qsl(request.target.partition("?")[2], keep_blank_values=True))
    canonical = "\n".join([
        request.method, quote(key_path(request), errors="surrogateescape"),
        "&".join(map("=".join, query)),
        *(f"{name}:{request.headers[name]}" for name in sorted(signed)),
        "", ";".join(sorted(signed)), request.headers["x-amz-content-sha256"]])
    key = ("AWS4" + SECRET).encode()
    for part in scope.split("/"):
        key = hmac.digest(key, part.encode(), "sha256")
    text = "\n".join(["AWS4-HMAC-SHA256", request.headers["x-amz-date"], scope,
                      hashlib.sha256(canonical.encode()).hexdigest()])
    return hmac.digest(key, text.encode(), "sha256").hex()


class S3(Standin):
    """One bucket, reached by path. A public one also serves reads that are not signed."""

    def __init__(self, page_size=1000, region="us-east-1", session_token=None, public=False,
                 delay=0.0, tls=None):
        super().__init__(delay, tls)
        self.page_size, self.region = page_size, region
        self.session_token, self.public = session_token, public
        self.objects = {}
        self.headers = {}  # What each object was stored with.

    def env(self):
        """What points a tool here, with short retry waits."""
        return {"AWS_ENDPOINT_URL": self.url, "AWS_REGION": self.region,
                "AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET,
                "AWS_SESSION_TOKEN": self.session_token or "", "TESTPIPE_RETRY_MS": "1"}

    def dispatch(self, request):
        bucket, _, key = key_path(request)[1:].partition("/")
        refused = self._check_access(request)
        if refused:
            return refused
        if bucket != BUCKET:
            return refusal(404, "NoSuchBucket")
        if request.method == "PUT":
            return self._put(request, key)
        if not key:
            return self._list(request.query)
        if key not in self.objects:
            return refusal(404, "NoSuchKey")
        return Reply(200, self.objects[key], self.headers.get(key, {}))

    def _check_access(self, request):
        headers = request.headers
        if not headers["Authorization"]:
            return None if self.public and request.method == "GET" else refusal(403, "AccessDenied")
        key_id, scope, signed, given = re.fullmatch(
            r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)",
            headers["Authorization"]).groups()
        signed = signed.split(";")
        must_sign = {"host", *(name for name in map(str.lower, headers) if name[:6] == "x-amz-")}
        if not headers["x-amz-content-sha256"]:
            return refusal(400, "InvalidRequest")
        if scope != f"{headers['x-amz-date'][:8]}/{self.region}/s3/aws4_request":
            return refusal(400, "AuthorizationHeaderMalformed",
                           **{"x-amz-bucket-region": self.region})
        if key_id != KEY_ID:
            return refusal(403, "InvalidAccessKeyId")
        if headers["x-amz-security-token"] != self.session_token:
            return refusal(400, "InvalidToken", f"Not valid: {headers['x-amz-security-token']}")
        if must_sign - set(signed) or given != signature(request, signed, scope):
            return refusal(403, "SignatureDoesNotMatch")
        if headers["x-amz-content-sha256"] != hashlib.sha256(request.body).hexdigest():
            return refusal(400, "XAmzContentSHA256Mismatch")
        return None

    def _put(self, request, key):
        md5 = base64.b64encode(hashlib.md5(request.body).digest()).decode()
        if not request.headers["Content-Length"]:
            return refusal(411, "MissingContentLength")
        if request.headers["Content-MD5"] not in (None, md5):
            return refusal(400, "BadDigest")
        self.objects[key] = request.body
        self.headers[key] = {name: request.headers[name] for name
                             in ("Content-Type", "Content-Encoding") if request.headers[name]}
        return Reply(200)

    def _list(self, query):
        token = query.get("continuation-token", TOKEN_MARK + "0")
        if query.get("list-type") != "2" or not token.startswith(TOKEN_MARK):
            return refusal(400, "InvalidArgument")
        keys = sorted(key for key in self.objects if key.startswith(query.get("prefix", "")))
        start = int(token.removeprefix(TOKEN_MARK))
        end = start + self.page_size
        return listing({key: self.objects[key] for key in keys[start:end]},
                       f"{TOKEN_MARK}{end}" if end < len(keys) else None,
                       encoded=query.get("encoding-type") == "url")
