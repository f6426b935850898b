"""Small documents, and ways to run and to stop things."""

import gzip
import hashlib
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.parquet as pq

ROOT = Path(__file__).parents[2]
PUBMED = ROOT / "samples/pubmed"
CATALOG = ROOT / "samples/catalog"
BOOKS = {"xsd_file": CATALOG / "catalog.xsd", "xml_tag": "book", "table_name": "books"}
SHOP = {**BOOKS, "dataset_name": "shop"}
PMIDS = [f"90000000{n}" for n in range(1, 6)]
#: No test waits this long unless it is about to fail.
PATIENCE = 180


def book(number, extra=""):
    return f'<book id="{number}"><title>Title {number}</title><price currency="EUR">1.5</price>{extra}</book>\n'


def catalog(*books):
    """A document whose first book is on line 2. A number stands for the book with that id."""
    return f"<catalog>\n{''.join(each if isinstance(each, str) else book(each) for each in books)}</catalog>\n".encode()


def save(path, content, md5=False):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    if md5:
        Path(f"{path}.md5").write_text(hashlib.md5(path.read_bytes()).hexdigest())
    return path


def xsd(body):
    return f'<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">{body}</xs:schema>'.encode()


def ids(reader):
    return reader.read_all()["_id"].to_pylist()


def rows(folder):
    return [row for part in sorted(folder.glob("*.parquet")) for row in pq.read_table(part).to_pylist()]


def script(name):
    return Path(sys.executable).with_name(name)


def run(name, *flags, **options):
    return subprocess.run([script(name), *map(str, flags)], capture_output=True, text=True, timeout=PATIENCE, **options)


def as_flags(settings):
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(server, port):
    def is_open():
        assert server.poll() is None, f"{server.args} has ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_for(is_open, f"port {port}")


def run_examples(page, folder, monkeypatch):
    """Runs the Python blocks of a page of the docs, in a folder that has the samples."""
    (folder / "samples").symlink_to(ROOT / "samples")
    monkeypatch.chdir(folder)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)), names)
    return names
