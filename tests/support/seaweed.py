"""A real S3 server, SeaweedFS, on loopback and with throw-away data."""

import contextlib
import hashlib
import http.client
import json
import os
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import quote

import harness
from s3_standin import KEY_ID, SECRET, signature
from standin import Request

START_SECONDS = 120
# Each service also listens at its port plus this.
GRPC_OFFSET = 10000


def is_free(port):
    with socket.socket() as probe, contextlib.suppress(OSError):
        probe.bind(("127.0.0.1", port))
        return True
    return False


def free_ports(count):
    """Ports that, with their gRPC ports, lie below those that the system hands to clients."""
    candidates = range(12000 + os.getpid() % 1000 * 10, 22700)
    ports = (port for port in candidates if is_free(port) and is_free(port + GRPC_OFFSET))
    return [next(ports) for _ in range(count)]


@contextlib.contextmanager
def seaweed(folder):
    """Gives the variables that point a tool at the server. An upload makes its bucket.

    All but the first upload wait until the server is 15 seconds old.
    """
    weed = harness.need("weed")
    ports = dict(zip(("master", "volume", "filer", "s3"), free_ports(4)))
    (folder / "data").mkdir()
    (folder / "s3.json").write_text(json.dumps({"identities": [{
        "name": "test", "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}],
        "actions": ["Admin", "Read", "Write", "List"]}]}))
    command = [weed, "-logtostderr=true", "server", "-dir=data", "-ip=127.0.0.1",
               "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none", "-s3",
               "-s3.port.iceberg=0", "-s3.iam=false", "-s3.config=s3.json",
               "-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.preStopSeconds=0",
               "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock",
               *(f"-{service}.port={port}" for service, port in ports.items())]
    with open(folder / "log", "wb") as log, subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            env={"HOME": folder, "TMPDIR": folder, "GOMAXPROCS": "1"}) as server:
        try:
            wait_for_port(ports["s3"], server, folder / "log")
            yield {"AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{ports['s3']}",
                   "AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET}
        finally:
            server.kill()  # A polite end takes half a minute.
            # It puts these in /tmp, whatever TMPDIR says.
            for service, port in ports.items():
                for number in port, port + GRPC_OFFSET:
                    Path(f"/tmp/seaweedfs-{service}-grpc-{number}.sock").unlink(missing_ok=True)


def wait_for_port(port, server, log):
    deadline = time.monotonic() + START_SECONDS
    while True:
        assert server.poll() is None and time.monotonic() < deadline, log.read_text()[-4000:]
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)


def put(env, path, data):
    """Stores any bytes at /BUCKET/KEY, which upload-records cannot."""
    host = env["AWS_ENDPOINT_URL_S3"].removeprefix("http://")
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    scope = f"{now[:8]}/us-east-1/s3/aws4_request"
    headers = {"host": host, "x-amz-content-sha256": hashlib.sha256(data).hexdigest(),
               "x-amz-date": now}
    proof = signature(Request("PUT", quote(path), headers, data), list(headers), scope)
    headers["authorization"] = (f"AWS4-HMAC-SHA256 Credential={KEY_ID}/{scope}, "
                                f"SignedHeaders={';'.join(headers)}, Signature={proof}")
    with contextlib.closing(http.client.HTTPConnection(host)) as connection:
        connection.request("PUT", quote(path), data, headers)
        reply = connection.getresponse()
        assert reply.status == 200, reply.read()
