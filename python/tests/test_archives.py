import bz2
import io
import zipfile

import fsspec
import pytest

import xmltoarrow
from support import BOOKS, catalog, ids


def zipped(members):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def test_an_archive_is_read_from_a_path_a_url_or_a_file_object(tmp_path):
    content = zipped({"a.xml": catalog(1), "b.xml.bz2": bz2.compress(catalog(2)), "notes.txt": b"Not XML."})
    (tmp_path / "all.zip").write_bytes(content)
    fsspec.filesystem("memory").pipe("/archives/all.zip", content)
    moved_on = io.BytesIO(b"head" + content)
    moved_on.read(4)
    for source in tmp_path / "all.zip", "memory://archives/all.zip", moved_on:
        assert ids(xmltoarrow.read(source, **BOOKS)) == [1, 2]
    assert ids(xmltoarrow.read(tmp_path / "all.zip", member_glob="b.*", **BOOKS)) == [2]


def test_a_zip_that_cannot_be_sought_in_says_so():
    class Pipe:
        read = io.BytesIO(zipped({"a.xml": catalog(1)})).read

    with pytest.raises(xmltoarrow.DamagedFileError, match="must be a file"):
        ids(xmltoarrow.read(Pipe(), **BOOKS))


def test_a_bad_member_raises_or_is_collected(tmp_path):
    (tmp_path / "all.zip").write_bytes(zipped({"cut.xml": catalog(7)[:-5], "a.xml": catalog(1)}))
    with pytest.raises(xmltoarrow.DamagedFileError, match=r"all\.zip/cut\.xml: "):
        ids(xmltoarrow.read(tmp_path / "all.zip", **BOOKS))
    books = xmltoarrow.read(tmp_path / "all.zip", rejects="collect", **BOOKS)
    assert ids(books) == [1]
    assert [(row.source_file, row.raw_record) for row in books.rejected] == [("all.zip/cut.xml", None)]
