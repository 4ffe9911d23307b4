"""Results that outlive a run, kept under the digests of the problem and of the method."""

import json
import sqlite3
from collections.abc import Iterable
from pathlib import Path

Key = tuple[str, str]  # the draw's digest and the method's
Measures = dict[str, float]


class Store:
    """One SQLite file, so that an interrupted run leaves it whole and two runs can share it."""

    def __init__(self, path: Path | None) -> None:
        if path is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(path or ":memory:", timeout=60)
        self._db.execute(
            "CREATE TABLE IF NOT EXISTS results (draw TEXT, method TEXT, measures TEXT, "
            "PRIMARY KEY (method, draw)) WITHOUT ROWID"
        )

    def of_method(self, method: str) -> dict[Key, Measures]:
        rows = self._db.execute("SELECT draw, measures FROM results WHERE method = ?", (method,))
        return {(draw, method): json.loads(measures) for draw, measures in rows}

    def add(self, results: Iterable[tuple[Key, Measures]]) -> None:
        rows = [(*key, json.dumps(measures)) for key, measures in results]
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        self._db.close()
