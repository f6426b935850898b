import xmltoarrow
from support import BOOKS, PMIDS, PUBMED, book, catalog, rows, save


def test_load_copies_the_key_into_child_tables(tmp_path):
    xmltoarrow.load(PUBMED, tmp_path, preset="pubmed", layout="relational", key="MedlineCitation.PMID")
    assert sorted({row["pmid"] for row in rows(tmp_path / "pubmed/pubmed_article__author")}) == PMIDS


def test_tables_that_are_read_apart_agree_on_their_keys(tmp_path):
    for number in 1, 2:
        save(tmp_path / f"{number}.xml", catalog(book(number, f"<subject>s{number}</subject>")))

    def read(table):
        return xmltoarrow.read(tmp_path, **BOOKS, layout="relational", table=table).read_all().to_pylist()

    ids = {row["record_key"]: row["id"] for row in read("books")}
    assert [(ids[row["record_key"]], row["subject"]) for row in read("books__subject")] == [(1, "s1"), (2, "s2")]
