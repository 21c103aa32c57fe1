"""Named bytes, in S3 or a folder: mail, replies, pushed settings and the poller's cursor."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from csr_core.aws import aws_errors, client
from csr_core.errors import BadInput, Conflict
from csr_core.files import write_private


class Blob(NamedTuple):
    data: bytes
    version: str


class Blobs(Protocol):
    def get(self, key: str) -> Blob | None: ...

    def put(self, key: str, data: bytes) -> None: ...

    def swap(self, key: str, data: bytes, version: str | None) -> str:
        """Writes only over that version (None: only if absent) and returns the new one, or raises Conflict."""

    def delete(self, key: str) -> None: ...

    def list(self, folder: str) -> Iterator[str]:
        """The keys at any depth under a prefix that ends in a slash, in order."""


class FolderBlobs:
    def __init__(self, root: Path) -> None:
        self.root = root

    def get(self, key: str) -> Blob | None:
        try:
            data = self._path(key).read_bytes()
        except FileNotFoundError:
            return None
        return Blob(data, hashlib.sha256(data).hexdigest())

    def put(self, key: str, data: bytes) -> None:
        write_private(self._path(key), data)

    def swap(self, key: str, data: bytes, version: str | None) -> str:
        from filelock import FileLock

        with FileLock(self.root / ".lock"):
            current = self.get(key)
            if (current and current.version) != version:
                raise Conflict(f"{key} was written by someone else")
            self.put(key, data)
        return hashlib.sha256(data).hexdigest()

    def delete(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def list(self, folder: str) -> Iterator[str]:
        files = (path for path in self._path(folder).rglob("[!.]*") if path.is_file())
        return iter(sorted(path.relative_to(self.root).as_posix() for path in files))

    def _path(self, key: str) -> Path:
        if key.startswith("/") or ".." in key.split("/"):
            raise BadInput(f"{key!r} is not a valid name")
        return self.root / key


class S3Blobs:
    def __init__(self, bucket: str) -> None:
        self.bucket = bucket

    @property
    def _s3(self) -> Any:
        return client("s3")

    def get(self, key: str) -> Blob | None:
        with aws_errors("read from S3"):
            try:
                found = self._s3.get_object(Bucket=self.bucket, Key=key)
            except self._s3.exceptions.NoSuchKey:
                return None
            return Blob(found["Body"].read(), found["ETag"])

    def put(self, key: str, data: bytes) -> None:
        with aws_errors("write to S3"):
            self._s3.put_object(Bucket=self.bucket, Key=key, Body=data)

    def swap(self, key: str, data: bytes, version: str | None) -> str:
        condition = {"IfMatch": version} if version else {"IfNoneMatch": "*"}
        with aws_errors("write to S3"):
            try:
                return str(self._s3.put_object(Bucket=self.bucket, Key=key, Body=data, **condition)["ETag"])
            except self._s3.exceptions.ClientError as error:
                # A 409 is left to be tried again: the write that it raced with may itself have failed.
                if error.response["Error"]["Code"] in ("PreconditionFailed", "NoSuchKey"):
                    raise Conflict(f"{key} was written by someone else") from error
                raise

    def delete(self, key: str) -> None:
        with aws_errors("delete from S3"):
            self._s3.delete_object(Bucket=self.bucket, Key=key)

    def list(self, folder: str) -> Iterator[str]:
        with aws_errors("list S3"):
            for page in self._s3.get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix=folder):
                yield from (entry["Key"] for entry in page.get("Contents", []))
