import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from csr_agent.store.table import Index, Row, Write
from csr_core.errors import Conflict, Unavailable

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, version INTEGER NOT NULL, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS places (
    name TEXT, grouping TEXT, rank TEXT, key TEXT, PRIMARY KEY (name, grouping, rank)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS places_by_key ON places (key);
"""


class SqliteTable:
    def __init__(self, path: Path | None = None) -> None:
        """With no path, the table lives in memory."""
        if path and not path.exists():
            path.touch(mode=0o600)
        self._lock = threading.Lock()
        self._connection = sqlite3.connect(path or ":memory:", 30, isolation_level=None, check_same_thread=False)
        with self._database() as database:
            database.executescript(SCHEMA)

    def get(self, key: str) -> Row | None:
        with self._database() as database:
            found = database.execute("SELECT key, version, data FROM records WHERE key = ?", (key,)).fetchone()
        return Row(*found) if found else None

    def list(self, index: Index, group: str, low: str, high: str, *, descending: bool, limit: int) -> Sequence[Row]:
        query = f"""SELECT key, version, data FROM places JOIN records USING (key)
                    WHERE name = ? AND grouping = ? AND rank BETWEEN ? AND ?
                    ORDER BY rank {"DESC" if descending else "ASC"} LIMIT ?"""
        with self._database() as database:
            return [Row(*found) for found in database.execute(query, (index, group, low, high, limit))]

    def keys(self, prefix: str) -> Sequence[str]:
        with self._database() as database:
            return [key for (key,) in database.execute("SELECT key FROM records WHERE instr(key, ?) = 1", (prefix,))]

    def commit(self, writes: Sequence[Write], deletes: Sequence[Row]) -> None:
        with self._database() as database, database:
            database.execute("BEGIN IMMEDIATE")
            for row in (*(write.row for write in writes), *deletes):
                stored = database.execute("DELETE FROM records WHERE key = ? RETURNING version", (row.key,)).fetchall()
                if (stored[0][0] if stored else 0) != row.version:
                    raise Conflict("A record was changed by someone else")
                database.execute("DELETE FROM places WHERE key = ?", (row.key,))
            for row, places in writes:
                database.execute("INSERT INTO records VALUES (?, ?, ?)", (row.key, row.version + 1, row.data))
                listed = [(index, *place, row.key) for index, place in places.items()]
                database.executemany("INSERT INTO places VALUES (?, ?, ?, ?)", listed)

    def forget_deleted(self) -> None:
        with self._database() as database:
            database.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                yield self._connection
        except sqlite3.DatabaseError as error:
            raise Unavailable(f"Cannot use the local database: {error}") from error
