"""The console scripts, Ctrl-C, and the end of the interpreter."""

import contextlib
import os
import signal
import subprocess
import sys
from importlib.metadata import distribution

import pytest

import xmltoarrow
from support import BOOKS, CATALOG, PATIENCE, SHOP, as_flags, book, catalog, rows, run, save, script, wait_for

PRELUDE = f"import sys, xmltoarrow; BOOKS = { {key: str(value) for key, value in BOOKS.items()}!r}\n"
PULLS = {
    "python": "list(books)",
    "pyarrow": "import pyarrow; pyarrow.table(books)",
    "polars": "import polars; polars.DataFrame(books)",
    "duckdb": "import duckdb; duckdb.sql('select count(*) from books').fetchall()",
}


def python(code, *arguments):
    return [sys.executable, "-c", PRELUDE + code, *map(str, arguments)]


@pytest.mark.parametrize("name", [entry.name for entry in distribution("xmltoarrow").entry_points])
def test_each_script_is_its_command(name):
    assert run(name, "--version").stdout == f"{name} {xmltoarrow.__version__}\n"
    assert ("--transforms-module" in run(name, "--help").stdout) == (name not in ("xmltoarrow", "xsdgen"))
    assert run(name, "--no-such-flag").returncode == 2


def test_the_scripts_load_and_generate(tmp_path):
    result = run("xmltoarrow", "-i", "-", "-o", tmp_path, *as_flags(SHOP), input=catalog(1, book("x")).decode())
    assert (result.returncode, len(rows(tmp_path / "shop/books"))) == (3, 1)
    assert "pub struct Book" in run("xsdgen", CATALOG / "catalog.xsd").stdout


def interrupt(command, pipe):
    """Presses Ctrl-C once `command` is reading the pipe, which stays open and silent."""
    os.mkfifo(pipe)

    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, preexec_fn=as_in_a_terminal, **streams) as child:
        try:
            with os.fdopen(wait_for_reader(child, pipe), "w"):
                child.send_signal(signal.SIGINT)
                return (*child.communicate(timeout=PATIENCE), child.returncode)
        finally:
            child.kill()


def wait_for_reader(child, pipe):
    def opened():
        assert child.poll() is None, child.stderr.read()
        with contextlib.suppress(OSError):
            return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)

    return wait_for(opened, "the pipe to be opened")


@pytest.mark.parametrize("pull", ["python", "pyarrow", "polars"])
def test_ctrl_c_stops_read_with_a_keyboard_interrupt(tmp_path, pull):
    code = f"""
books = xmltoarrow.read(sys.argv[1], **BOOKS)
try:
    try: {PULLS[pull]}
    except Exception: print(end="")
except KeyboardInterrupt: print("interrupted")
"""
    assert interrupt(python(code, tmp_path / "pipe"), tmp_path / "pipe") == ("interrupted\n", "", 0)


def test_ctrl_c_stops_load_and_leaves_the_folder_free(tmp_path):
    code = """
try: xmltoarrow.load(sys.argv[1], sys.argv[2], dataset_name="shop", **BOOKS)
except KeyboardInterrupt: print(xmltoarrow.load(sys.argv[3], sys.argv[2], dataset_name="shop", **BOOKS).tables)
"""
    command = python(code, tmp_path / "pipe", tmp_path / "out", CATALOG / "catalog.xml")
    assert interrupt(command, tmp_path / "pipe") == ("{'books': 3}\n", "", 0)


def test_ctrl_c_stops_a_command_without_a_traceback(tmp_path):
    command = [script("xmltopyarrow"), "-i", tmp_path / "pipe", "-o", tmp_path / "out", *as_flags(SHOP)]
    said = "error: interrupted; run the same command again to go on\n"
    assert interrupt(command, tmp_path / "pipe") == ("", said, 130)


@pytest.mark.parametrize("pull", PULLS)
def test_other_threads_run_while_a_consumer_waits(tmp_path, pull):
    os.mkfifo(tmp_path / "pipe")
    code = f"""
import threading
def feed():
    with open(sys.argv[1], "wb") as pipe: pipe.write({catalog(1)!r})
threading.Thread(target=feed).start()
books = xmltoarrow.read(sys.argv[1], **BOOKS)
{PULLS[pull]}
"""
    assert subprocess.run(python(code, tmp_path / "pipe"), timeout=PATIENCE).returncode == 0


@pytest.mark.parametrize("source", ["sys.argv[1]", "open(sys.argv[1], 'rb')"])
def test_python_ends_while_a_consumer_still_reads_ahead(tmp_path, source):
    path = save(tmp_path / "a.xml", catalog(*range(300_000)))
    code = f"""
import duckdb
books = xmltoarrow.read({source}, **BOOKS)
print(duckdb.sql("select _id from books limit 1").fetchall())
"""
    result = subprocess.run(python(code, path), capture_output=True, text=True, timeout=PATIENCE)
    assert (result.stdout, result.stderr, result.returncode) == ("[(0,)]\n", "", 0)
