"""Writes the inputs of the other benchmarks.

    python benches/inputs.py SOURCES FOLDER

SOURCES has a folder of published documents, plain or gzipped, for each of `pubmed`, `uniprot`, `marcxml`, `clinvar` and
`camt053`. The last two also hold their publisher's XSD, and the folder `mediawiki` holds the XSD of its exports (0.10).

`pubmed`, `uniprot` and `marcxml` repeat the published records. In the six shapes no record occurs twice, so neither
gzip nor a dictionary gains from repeats: their text is made up, or its letters and digits are exchanged in each round.
"""

import gzip
import hashlib
import itertools
import random
import re
import shutil
import string
import subprocess
import sys
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from html import escape
from pathlib import Path

from timing import COMMANDS, ROOT

XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
#: The element of each shape's records, and that of its root.
SHAPES = {
    "articles": ("PubmedArticle", "PubmedArticleSet"),
    "variants": ("VariationArchive", "ClinVarVariationRelease"),
    "payments": ("Ntry", "Document"),
    "pages": ("page", "mediawiki"),
    "posts": ("row", "posts"),
    "nodes": ("node", "osm"),
}
SHAPE_BYTES = 100_000_000
PRESET_BYTES = 150_000_000


def records_in(folder: Path, tag: str) -> list[str]:
    """The records of the documents in `folder`, as they are written."""
    files = sorted([*folder.glob("*.xml"), *folder.glob("*.xml.gz")])
    texts = [gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files]
    return re.findall(rf"<{tag}[\s>].*?</{tag}>", b"".join(texts).decode(errors="replace"), re.DOTALL)


def varied(records: list[str], elements: str, attributes: str = "") -> Iterator[str]:
    """The records without end. Each round has another alphabet in the text of `elements` and in `attributes`."""
    starts = [rf"<{name}(?:\s[^>]*)?>" for name in elements.split()] + [rf'\s{name}="' for name in attributes.split()]
    free_text = re.compile(rf'({"|".join(starts)})([^<"]+)')
    word = re.compile(r"&\w+;|&#\w+;|([^&]+)")
    rng, plain = random.Random(0), string.ascii_lowercase + "123456789"
    # The odd pieces are free text, without its references.
    marked = [free_text.sub(lambda it: it[1] + word.sub(mark, it[2]), record).split("\0") for record in records]
    while True:
        alphabet = str.maketrans(plain, "".join(rng.sample(plain[:26], 26) + rng.sample(plain[26:], 9)))
        for pieces in marked:
            yield "".join(piece.translate(alphabet) if place % 2 else piece for place, piece in enumerate(pieces))


def mark(piece: re.Match[str]) -> str:
    return f"\0{piece[1]}\0" if piece[1] else piece[0]


class Author:
    """Makes up records, with prose that is put together from short runs of words in real abstracts."""

    def __init__(self, articles: list[str]) -> None:
        abstracts = re.findall(r"<AbstractText[^>]*>([^<]+)", "".join(articles))
        self.words = [word for text in abstracts for word in text.split() if word.isascii() and word.isalpha()]
        self.rng = random.Random(0)

    def prose(self, runs: int) -> str:
        starts = self.rng.choices(range(len(self.words) - 3), k=runs)
        return " ".join(" ".join(self.words[start : start + 3]) for start in starts)

    def time(self) -> str:
        return (datetime(2008, 1, 1) + timedelta(seconds=self.rng.randrange(500_000_000))).isoformat()

    def page(self, number: int) -> str:
        paragraphs = [f"{self.prose(20)} [[{self.prose(1)}]]<ref>{self.prose(3)}</ref>" for _ in range(number % 16 + 1)]
        text, pick = escape("\n\n".join(paragraphs)), self.rng.randrange
        return f"""<page>
  <title>{self.prose(1)}</title>
  <ns>0</ns>
  <id>{number}</id>
  <revision>
    <id>{pick(1, 1 << 30)}</id>
    <timestamp>{self.time()}Z</timestamp>
    <contributor>
      <username>{self.rng.choice(self.words)}</username>
      <id>{pick(1 << 20)}</id>
    </contributor>
    <model>wikitext</model>
    <format>text/x-wiki</format>
    <text xml:space="preserve" bytes="{len(text)}">{text}</text>
    <sha1>{self.rng.randbytes(16).hex()}</sha1>
  </revision>
</page>"""

    def post(self, number: int) -> str:
        pick, is_question = self.rng.randrange, number % 3 == 1
        body = "".join(f"<p>{self.prose(11)} <code>{self.prose(1)}</code></p>\n\n" for _ in range(pick(1, 7)))
        values: dict[str, object] = {"Id": number, "PostTypeId": 1 if is_question else 2}
        values |= {} if is_question else {"ParentId": pick(number)}
        values |= {"CreationDate": f"{self.time()}.{pick(1000):03}", "Score": pick(50)}
        values |= {"Body": escape(body).replace("\n", "&#xA;"), "OwnerUserId": pick(1 << 20)}
        values |= {"Title": self.prose(3), "ViewCount": pick(10_000)} if is_question else {}
        return empty_tag("row", values | {"ContentLicense": "CC BY-SA 4.0"})

    def node(self, number: int) -> str:
        pick, between = self.rng.randrange, self.rng.uniform
        values = {"id": 5 * number, "version": pick(1, 10), "timestamp": self.time() + "Z", "uid": pick(5000)}
        place = {"lat": f"{between(47, 55):.7f}", "lon": f"{between(6, 15):.7f}"}
        return empty_tag("node", values | {"changeset": pick(1 << 27)} | place)


def empty_tag(name: str, attributes: dict[str, object]) -> str:
    return f"  <{name} " + " ".join(f'{key}="{value}"' for key, value in attributes.items()) + "/>"


def write(file: Path, root: str, records: Iterable[str], size: int) -> None:
    """Writes a document of about `size` bytes, packed as by `gzip -6`, with an MD5 sidecar."""
    with gzip.open(file, "wb", compresslevel=6) as out:
        out.write(f"<{root} {XSI}>\n".encode())
        for record in itertools.takewhile(lambda _: out.tell() < size, records):
            out.write(f"{record}\n".encode())
        out.write(f"</{root.split()[0]}>\n".encode())
    Path(f"{file}.md5").write_text(f"{hashlib.md5(file.read_bytes()).hexdigest()}  {file.name}\n")


def main(sources: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    articles = records_in(sources / "pubmed", "PubmedArticle")
    presets = {
        "pubmed": ("PubmedArticleSet", articles),
        "uniprot": ('uniprot xmlns="http://uniprot.org/uniprot"', records_in(sources / "uniprot", "entry")),
        "marcxml": ('collection xmlns="http://www.loc.gov/MARC21/slim"', records_in(sources / "marcxml", "record")),
    }
    for name, (root, published) in presets.items():
        write(folder / f"{name}.xml.gz", root, itertools.cycle(published), PRESET_BYTES)

    author = Author(articles)
    variants, payments = (records_in(sources / "clinvar", "VariationArchive"), records_in(sources / "camt053", "Ntry"))
    records = {
        "articles": varied(articles, "PMID ArticleId ArticleTitle AbstractText Affiliation LastName Keyword Citation"),
        "variants": varied(variants, "Name Expression", "Accession ID VariationName start stop"),
        "payments": varied(payments, "Amt Nm IBAN Ustrd EndToEndId AcctSvcrRef"),
        "pages": map(author.page, itertools.count(1)),
        "posts": map(author.post, itertools.count(1)),
        "nodes": map(author.node, itertools.count(1)),
    }
    for name, (_, root) in SHAPES.items():
        write(folder / f"{name}.xml.gz", root, records[name], SHAPE_BYTES)

    shutil.copy(ROOT / "specs/pubmed.xsd", folder / "articles.xsd")
    for name, source in {"variants": "clinvar", "payments": "camt053", "pages": "mediawiki"}.items():
        # The largest file is the schema, and any other is one that it imports.
        *imported, schema = sorted((sources / source).glob("*.xsd"), key=lambda file: file.stat().st_size)
        for file, copy in [(schema, f"{name}.xsd"), *((file, file.name) for file in imported)]:
            shutil.copyfile(file, folder / copy)
    for name in "posts", "nodes":
        inferred = subprocess.check_output([COMMANDS / "xmltoarrow", "infer", folder / f"{name}.xml.gz"])
        (folder / f"{name}.xsd").write_bytes(inferred)


if __name__ == "__main__":
    match sys.argv[1:]:
        case [sources, folder]:
            main(Path(sources), Path(folder))
        case _:
            sys.exit(__doc__)
