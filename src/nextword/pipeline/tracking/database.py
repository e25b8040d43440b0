"""MLflow's SQLite file, and its pointers to the project's folder of artifacts."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from nextword.pipeline.layout import real_project

DATABASE, ARTIFACTS = "mlflow.db", "mlruns"

# Our experiments point at the folder of artifacts, and MLflow's default one at `0` inside it.
_ARTIFACT_ROOTS = f"""
    SELECT artifact_location FROM experiments WHERE artifact_location GLOB 'file:*/{ARTIFACTS}'
    UNION SELECT substr(artifact_location, 1, length(artifact_location) - 2) FROM experiments
    WHERE experiment_id = 0 AND artifact_location GLOB '*/{ARTIFACTS}/0'
"""


def database_uri(path: Path) -> str:
    """SQLAlchemy's own form cannot hold a `?`. SQLite's can hold any name."""
    from sqlalchemy import URL

    # MLflow would take slashes in it for folders to create.
    name = f"file:{quote(str(path), safe='')}"
    return str(URL.create("sqlite", database=name, query={"uri": "true"}))


def artifact_root() -> str:
    return (real_project() / ARTIFACTS).as_uri()


def create_database(path: Path) -> None:
    """MLflow cannot open a database whose making was cut short, so it is made aside."""
    if path.exists():
        return
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".mlflow-") as scratch:
        new = Path(scratch, path.name)
        SqlAlchemyStore(database_uri(new), artifact_root()).engine.dispose()
        if not path.exists():
            new.rename(path)


def relocate_artifacts(path: Path) -> None:
    """Point the database at this project, if it has been moved or copied.

    MLflow stores absolute paths and has no call that changes them. A database outside the project
    may serve others too, so there only the paths of a project that is gone are changed.
    """
    root, own = artifact_root(), path.resolve() == real_project() / DATABASE
    with closing(sqlite3.connect(path)) as database, database:
        if not database.execute("PRAGMA table_info(experiments)").fetchall():
            return
        for (old,) in database.execute(_ARTIFACT_ROOTS).fetchall():
            if _folder(old) != _folder(root) and (own or not _exists(_folder(old).parent)):
                _repoint(database, "experiments", "artifact_location", old, root)
                _repoint(database, "runs", "artifact_uri", old, root)
                for column in ("source", "storage_location"):
                    _repoint(database, "model_versions", column, old, root)


def _repoint(database: sqlite3.Connection, table: str, column: str, old: str, new: str) -> None:
    for row, place in database.execute(f"SELECT rowid, {column} FROM {table}").fetchall():
        if f"{place}/".startswith(f"{old}/"):
            moved = new + place.removeprefix(old)
            # A run or a model whose files were left behind goes on pointing at them.
            if table == "experiments" or _folder(moved).exists() or not _exists(_folder(place)):
                database.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (moved, row))


def _exists(folder: Path) -> bool:
    """The folder of a project's former owner may be closed to us, and `Path.exists` then raises."""
    return os.access(folder, os.F_OK)


def _folder(place: str) -> Path:
    """The folder that a `file:` address or a plain path names."""
    return Path(unquote(urlsplit(place).path) if place.startswith("file:") else place)
