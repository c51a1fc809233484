"""A bucket in an S3-compatible store."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from domserver.config import Settings
from domserver.errors import CannotRunError
from domserver.storage.blobs import CHUNK_BYTES


class Bucket:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._url = urlsplit(settings.s3_url)
        self._name, _, folder = self._url.path.strip("/").partition("/")
        self._prefix = folder and f"{folder}/"
        self._connecting = threading.Lock()
        if self._url.scheme not in ("http", "https") or not self._name or "@" in self._url.netloc:
            raise CannotRunError("s3_url must be https://HOST/BUCKET or https://HOST/BUCKET/FOLDER")
        # Without them, boto3 would look for credentials elsewhere, on the network too.
        if not (settings.s3_access_key and settings.s3_secret_key):
            raise CannotRunError("s3_url needs s3_access_key and s3_secret_key.")
        if not find_spec("boto3"):
            raise CannotRunError("s3_url needs boto3. Install it with: pip install boto3")

    def has(self, name: str) -> bool:
        """By listing, since the answer to a HEAD does not tell a missing bucket from a file."""
        with self._used() as client:
            found = client.list_objects_v2(Bucket=self._name, Prefix=self._prefix + name, MaxKeys=1)
        return bool(found.get("Contents"))

    def names(self) -> list[str]:
        with self._used() as client:
            pages = client.get_paginator("list_objects_v2").paginate(
                Bucket=self._name, Prefix=self._prefix
            )
            keys = [it["Key"] for page in pages for it in page.get("Contents", ())]
        return [key.removeprefix(self._prefix) for key in keys]

    def upload(self, name: str, file: Path) -> None:
        from boto3.s3.transfer import TransferConfig  # type: ignore[import-untyped]

        with self._used() as client, file.open("rb") as content:
            config = TransferConfig(use_threads=False)
            client.upload_fileobj(content, self._name, self._prefix + name, Config=config)

    def download(self, name: str) -> Iterator[bytes]:
        """Raises KeyError if there is no such file."""
        with self._used() as client:
            try:
                found = client.get_object(Bucket=self._name, Key=self._prefix + name)
            except client.exceptions.NoSuchKey:
                raise KeyError(name) from None
            with closing(found["Body"]) as body:
                yield from body.iter_chunks(CHUNK_BYTES)

    def delete(self, name: str) -> None:
        with self._used() as client:
            client.delete_object(Bucket=self._name, Key=self._prefix + name)

    @contextmanager
    def _used(self) -> Iterator[Any]:
        from botocore.exceptions import BotoCoreError, ClientError  # type: ignore[import-untyped]

        try:
            with self._connecting:
                client = self._client
            yield client
        except (BotoCoreError, ClientError) as error:
            raise CannotRunError(f"Cannot use {self._settings.s3_url}: {error}") from None

    @cached_property
    def _client(self) -> Any:
        """Late, since most commands need no file, and boto3 is slow to import."""
        import boto3  # type: ignore[import-untyped]
        from botocore.config import Config  # type: ignore[import-untyped]

        return boto3.Session(
            self._settings.s3_access_key,
            self._settings.s3_secret_key,
            region_name=self._settings.s3_region,
        ).client(
            "s3",
            endpoint_url=f"{self._url.scheme}://{self._url.netloc}",
            config=Config(
                s3={"addressing_style": "path"},
                defaults_mode="standard",
                connect_timeout=3,
                read_timeout=30,
                retries={"mode": "standard", "total_max_attempts": 3},
                max_pool_connections=32,
                # Many compatible stores lack the newer checksums, and blobs have their hash.
                request_checksum_calculation="when_required",
                response_checksum_validation="when_required",
            ),
        )
