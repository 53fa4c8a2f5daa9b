"""The durable record of finished folds: one SQLite file in the results folder."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from wekalike.runtime.errors import DataError
from wekalike.runtime.files import FilePath

FILE_NAME = "folds.sqlite"
FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"WKLX")
_SYNC_SECONDS = 1.0
_WAIT_SECONDS = 1.0

_CREATE = f"""
BEGIN;
CREATE TABLE folds (data TEXT, scheme TEXT, split TEXT, record TEXT, PRIMARY KEY (data, scheme, split));
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class RecordKey(NamedTuple):
    """Everything that decides a fold's result: the two fingerprints, and which rows train and test."""

    data: str
    scheme: str
    split: str


class FoldRecord(NamedTuple):
    """What came of one fold. ``time_limit`` is set if the fold was stopped at one.

    ``choices`` has the options that tuning chose inside the fold, as in ``"k=3, seed=1"``.
    """

    measures: dict[str, float]
    failure: str | None = None
    time_limit: float | None = None
    concerns: tuple[tuple[str, str], ...] = ()
    choices: str | None = None

    def stands(self, time_limit: float | None) -> bool:
        """Tell whether to keep this. A failure is tried again, but a time-out only with more time."""
        if self.time_limit is not None:
            return time_limit is not None and time_limit <= self.time_limit
        return self.failure is None


class FoldStore:
    """Holds a results folder, or else a database in memory, against every other run until closed.

    A record reaches the operating system before `put` returns, so it outlives the process however
    that ends. Only a power cut can cost the last moments' records, and it cannot damage the file.
    """

    def __init__(self, folder: FilePath | None):
        self.path = ":memory:" if folder is None else os.path.join(folder, FILE_NAME)
        with self._explaining():
            self._database = sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)
            try:
                self._prepare()
            except BaseException:
                self._database.close()
                raise
        self._synced = time.monotonic()

    def _prepare(self) -> None:
        run = self._database.execute
        # The lock is kept until closing. The log then needs no shared memory, so it works on NFS too.
        run("BEGIN EXCLUSIVE")
        run("PRAGMA locking_mode = EXCLUSIVE")
        queries = "PRAGMA application_id", "PRAGMA user_version", "SELECT count(*) FROM sqlite_master"
        application, version, tables = (run(query).fetchone()[0] for query in queries)
        run("COMMIT")
        if tables and application != _APPLICATION_ID:
            raise DataError("this is another program's database. Choose another folder.", self.path)
        if version > FORMAT_VERSION:
            raise DataError(
                f"these results have format version {version}, and this wekalike reads up to "
                f"{FORMAT_VERSION}. Upgrade wekalike, or choose another folder.",
                self.path,
            )
        run("PRAGMA journal_mode = WAL")
        run("PRAGMA synchronous = NORMAL")
        if not tables:
            self._database.executescript(_CREATE)

    def get(self, key: RecordKey) -> FoldRecord | None:
        """Return a fold's record, if it has one."""
        with self._explaining():
            query = "SELECT record FROM folds WHERE data = ? AND scheme = ? AND split = ?"
            row = self._database.execute(query, key).fetchone()
            if row is None:
                return None
            record = FoldRecord(**json.loads(row[0]))
            return record._replace(concerns=tuple((topic, message) for topic, message in record.concerns))

    def put(self, key: RecordKey, record: FoldRecord) -> None:
        """Keep a fold's record, in the place of any earlier one."""
        with self._explaining():
            fields = {name: value for name, value in record._asdict().items() if value is not None}
            row = (*key, json.dumps(fields, separators=(",", ":")))
            self._database.execute("INSERT OR REPLACE INTO folds VALUES (?, ?, ?, ?)", row)
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                self._database.execute("PRAGMA wal_checkpoint")
                self._synced = time.monotonic()

    def close(self) -> None:
        """Let other runs have the folder."""
        self._database.close()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, json.JSONDecodeError, TypeError) as error:
            raise DataError(_explanation(error), self.path) from error


def _explanation(error: Any) -> str:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    if code == sqlite3.SQLITE_BUSY:
        return "another run is using this folder. Wait for it to end, or choose another folder."
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
        return f"the file is damaged ({error}). Move it away to run every fold again."
    return (
        f"cannot store the results ({error}). See that the disk has room and that you may write there. "
        "The same command then goes on where this one stopped."
    )
