"""nginx and SeaweedFS on loopback, for the test of several servers."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.system.processes import free_port, wait_for

ETC = Path(__file__).parents[2] / "etc"
KEYS = {"s3_access_key": "juryroom", "s3_secret_key": "a-secret"}


def program(name):
    places = os.pathsep.join([os.environ["PATH"], "/usr/sbin", f"{sys.prefix}/seaweedfs/bin"])
    found = shutil.which(name, path=places)
    assert found, f"{name} is not installed; `make test-full` installs it"
    return found


def replaced(text, replacements):
    for old, new in replacements.items():
        assert old in text, old
        text = text.replace(old, new)
    return text


@contextmanager
def running(command, log, stop):
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=log.parent)
    try:
        yield process
    finally:
        stop(process)
        process.wait(30)


def nginx_command(folder, port, servers):
    """With etc/nginx.conf, changed only in its user, paths and addresses."""
    subprocess.run(
        [
            *(program("openssl"), "req", "-x509", "-nodes", "-subj", "/CN=Juryroom test"),
            *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"),
            *("-addext", "subjectAltName=IP:127.0.0.1"),
            *("-out", folder / "tls.crt", "-keyout", folder / "tls.key"),
        ],
        check=True,
        capture_output=True,
    )
    line = "server 127.0.0.1:8080 fail_timeout=5s;"
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    changes = {
        "user www-data;": "user root;" if os.geteuid() == 0 else "",
        "/run/": f"{folder}/",
        "/var/log/nginx/": f"{folder}/",
        "/etc/juryroom/": f"{folder}/",
        "listen 80;": f"listen 127.0.0.1:{free_port()};",
        "listen 443 ": f"listen 127.0.0.1:{port} ",
        line: "".join(line.replace("127.0.0.1:8080", server) for server in servers),
        "http {": "http {" + "".join(f"{it}_temp_path {folder}/{it};" for it in kinds),
    }
    (folder / "nginx.conf").write_text(replaced((ETC / "nginx.conf").read_text(), changes))
    return [program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf", "-g", "daemon off;"]


class Seaweed:
    def __init__(self, folder):
        self.folder = folder
        self._ports = {
            f"{part}.port{kind}": free_port()
            for part in ("master", "volume", "filer", "s3")
            for kind in ("", ".grpc")
        }
        self.url = f"http://127.0.0.1:{self._ports['s3.port']}"
        self.client = boto3.Session(*KEYS.values(), region_name="us-east-1").client(
            "s3", endpoint_url=self.url, config=Config(retries={"total_max_attempts": 1})
        )

    @contextmanager
    def running(self):
        keys = dict(zip(("accessKey", "secretKey"), KEYS.values(), strict=True))
        identity = {"name": "juryroom", "credentials": [keys], "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = self._ports | {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "dir": self.folder,
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 100,
            "volume.minFreeSpace": "10MiB",
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "s3.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        command = [program("weed"), "server", *(f"-{k}={v}" for k, v in options.items())]
        with running(command, self.folder / "log", subprocess.Popen.kill) as process:
            wait_for(lambda: process.poll() is not None or self._is_up())
            assert process.poll() is None, (self.folder / "log").read_text()
            yield self

    def new_bucket(self, name):
        """Returns the settings for it."""
        self.client.create_bucket(Bucket=name)
        return {"s3_url": f"{self.url}/{name}/contests", **KEYS}

    def _is_up(self):
        with suppress(BotoCoreError, ClientError):
            if not self.client.list_buckets()["Buckets"]:
                self.new_bucket("ready")
            return self.client.put_object(Bucket="ready", Key="ready", Body=b"x" * 4096)
        return False
