"""Opens a lake in Python's DuckDB, with the views and macros of `flakehouse query`."""

import os
import shutil
import subprocess
from pathlib import Path

import duckdb

REPOSITORY = Path(__file__).resolve().parent.parent
DEMO_LAKE = REPOSITORY / "out" / "demo" / "lake"


def connect(lake: str | None = None, **scope: str) -> duckdb.DuckDBPyConnection:
    """Returns a connection to one snapshot of a lake.

    The lake is, by default, that of FLAKEHOUSE_LAKE, else the demo's. The other
    arguments are flags of `flakehouse query`: week, since, until, job, release,
    platform and config.
    """
    location = lake or os.environ.get("FLAKEHOUSE_LAKE") or str(DEMO_LAKE)
    flags = [f"--{name}={value}" for name, value in scope.items()]
    setup = _flakehouse("query", "--setup", f"--lake={location}", *flags)
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute(setup)
    return connection


def named(name: str) -> str:
    """Returns the SQL of a named query. Pass a value for each of its parameters."""
    return _flakehouse("query", "--show", name)


def _flakehouse(*arguments: str) -> str:
    program = os.environ.get("FLAKEHOUSE") or shutil.which("flakehouse") or str(REPOSITORY / "bin" / "flakehouse")
    if not shutil.which(program):
        raise RuntimeError(f"{program} is not there: run `make build`, or set FLAKEHOUSE to the program")
    done = subprocess.run([program, *arguments], capture_output=True, encoding="utf-8", check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    return done.stdout
