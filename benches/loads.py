"""Times loads beside their peers and beside each other, for the tables of docs/performance.md.

    python benches/loads.py FOLDER [shapes|presets|flags|threads|packings|members]...

FOLDER is what `benches/inputs.py` has written. It needs a release build, GNU time, and what `benches/peers.py` needs.
`flags` needs xmllint too, and `members` needs `pip install py7zr`.
"""

import bz2
import gzip
import io
import json
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

import peers
from inputs import PRESET_BYTES, SHAPE_BYTES, SHAPES
from timing import COMMANDS, ROOT, Cost, best, command, function, load

NAMES = ["--dataset-name", "d", "--table-name", "t"]
LXML_RECORDS = 2000


def show_rates(costs: dict[str, Cost], size: int, base: str) -> None:
    for name, cost in costs.items():
        ratio, memory = costs[base].cpu_seconds / cost.cpu_seconds, cost.peak_megabytes
        rate = f"{size / 1e6 / cost.cpu_seconds:6.0f} MB/s  {ratio:5.2f} times {base}"
        print(f"  {name:28}{rate}" + (f", {memory:.0f} MB" if memory else ""), flush=True)


def articles(folder: Path) -> list[bytes]:
    return re.findall(b"<PubmedArticle>.*?</PubmedArticle>", unpacked(folder / "pubmed.xml.gz"), re.DOTALL)


def unpacked(source: Path) -> bytes:
    return gzip.decompress(source.read_bytes())


def write_tar(file: Path, members: Iterable[bytes]) -> None:
    with tarfile.open(file, "w") as archive:
        for number, member in enumerate(members):
            entry = tarfile.TarInfo(f"{number}.xml")
            entry.size = len(member)
            archive.addfile(entry, io.BytesIO(member))


def shapes(folder: Path, _: Path) -> None:
    for name, (tag, root) in SHAPES.items():
        source, xsd = folder / f"{name}.xml.gz", ["--xsd-file", folder / f"{name}.xsd"]
        flat = json.dumps({"row_xpath": f"/{root}/{tag}", "include_attributes": True})
        by_tag = [*NAMES, "--xml-tag", tag, "--verify", "off"]
        jobs = {
            "the load": load("xmltoarrow", source, *by_tag, *xsd),
            "xml2arrow": peers.xml2arrow(source, root, tag),
            "no XSD": load("xmltoarrow", source, *by_tag),
            "--fill-defaults": load("xmltoarrow", source, *by_tag, *xsd, "--fill-defaults"),
            "--validate": load("xmltoarrow", source, *by_tag, *xsd, "--validate", "--ignore-namespaces", "--exit-zero"),
        }
        if name in ("posts", "nodes"):
            jobs["--flatten"] = load("xmltoarrow", source, *NAMES, "--verify", "off", *xsd, "--flatten", flat)
        print(name)
        show_rates(best(jobs), SHAPE_BYTES, "the load")


def presets(folder: Path, _: Path) -> None:
    pubmed, schema = folder / "pubmed.xml.gz", ROOT / "specs/pubmed.xsd"
    jobs = {
        "xml2arrow": peers.xml2arrow(pubmed, "PubmedArticleSet", "PubmedArticle"),
        "pubmed": load("pubmed", pubmed),
        "xmltoarrow --xsd-file": load("xmltoarrow", pubmed, "--xsd-file", schema, "--xml-level", 1),
        "pubmed --select": load("pubmed", pubmed, "--select=MedlineCitation.PMID,MedlineCitation.Article.ArticleTitle"),
        "uniprot": load("uniprot", folder / "uniprot.xml.gz"),
        "marcxml": load("marcxml", folder / "marcxml.xml.gz"),
        "zlib-ng alone": peers.unpacking(pubmed),
        "lxml": peers.lxml(pubmed, "PubmedArticle", LXML_RECORDS),
    }
    costs, share = (best(jobs, rounds=3), sum(map(len, articles(folder)[:LXML_RECORDS])) / PRESET_BYTES)
    costs["lxml"] = Cost(costs["lxml"].cpu_seconds / share, 0)
    show_rates(costs, PRESET_BYTES, "xml2arrow")


def flags(folder: Path, scratch: Path) -> None:
    for preset in "pubmed", "uniprot":
        source, loaded = folder / f"{preset}.xml.gz", scratch / preset
        loaded.mkdir()
        load(preset, source)(loaded)
        (dataset,) = (path.parent for path in loaded.glob("out/*/_load_info"))
        jobs = {flag: load(preset, source, flag) for flag in ("--layout=relational", "--tidy")}
        jobs["--validate"] = load(preset, source, "--validate", "--exit-zero")
        jobs["export"] = command(COMMANDS / "xmltoarrow", "export", dataset, "--threads", 1, "--quiet", "-o", "back")
        if preset == "pubmed":
            (scratch / "pubmed.xml").write_bytes(unpacked(source))
            schema = ["--schema", ROOT / "specs/pubmed.xsd"]
            jobs["xmllint, unpacked"] = command("xmllint", "--noout", "--stream", *schema, scratch / "pubmed.xml")
        print(preset)
        show_rates(best({"the load": load(preset, source), **jobs}, rounds=3), PRESET_BYTES, "the load")
        files = [file for file in (loaded / "out").rglob("*") if file.is_file()]
        extra = [file for file in files if {"_rescued", ".xsdgen"} & set(file.parts)]
        whole, beside = (sum(file.stat().st_size for file in group) for group in (files, extra))
        print(f"  _rescued and the ledger are {beside / whole:.1%} of the folder")


def threads(folder: Path, scratch: Path) -> None:
    small, large = folder / "uniprot.xml.gz", scratch / "uniprot.xml.gz"
    # Ten documents in one file, each a gzip member.
    large.write_bytes(small.read_bytes() * 10)
    loads = {"uniprot, 150 MB": ("uniprot", small), "uniprot, 1,500 MB": ("uniprot", large, "--verify", "off")}
    for name, (tag, _) in SHAPES.items():
        by_tag = ("xmltoarrow", folder / f"{name}.xml.gz", *NAMES, "--xml-tag", tag, "--verify", "off")
        loads |= {name: (*by_tag, "--xsd-file", folder / f"{name}.xsd"), f"{name}, no XSD": by_tag}
    for name, words in loads.items():
        one, two = best({str(count): load(*words, threads=count) for count in (1, 2)}, rounds=3).values()
        gain = one.clock_seconds / two.clock_seconds
        print(f"  {name:28}{gain:5.2f} times as fast on two threads, in {two.peak_megabytes:.0f} MB", flush=True)


def packings(folder: Path, scratch: Path) -> None:
    documents = [b"<PubmedArticleSet>%b</PubmedArticleSet>" % article for article in articles(folder)[:4000]]
    xml = b"".join(documents).replace(b"</PubmedArticleSet><PubmedArticleSet>", b"\n")
    stream, whole, members = (scratch / "a.xml.bz2", scratch / "a.xml.gz", scratch / "a.tar.gz")
    stream.write_bytes(bz2.compress(xml))
    whole.write_bytes(gzip.compress(xml, 6))
    write_tar(members, documents)
    members.write_bytes(gzip.compress(members.read_bytes(), 6))
    jobs = {str(count): load("pubmed", stream, "--verify", "off", threads=count) for count in (1, 2)}
    jobs["libbz2"] = function(lambda _: bz2.decompress(stream.read_bytes()))
    jobs |= {file.name: load("pubmed", file, "--verify", "off") for file in (whole, members)}
    one, two, library, of_whole, of_members = best(jobs, rounds=3).values()
    print(f"  bzip2, two threads to one: {one.clock_seconds / two.clock_seconds:.2f}")
    print(f"  bzip2, a load to libbz2 alone: {library.cpu_seconds / one.cpu_seconds:.2f}")
    print(f"  a tar.gz of records to one document: {of_whole.cpu_seconds / of_members.cpu_seconds:.2f}")


def members(_: Path, scratch: Path) -> None:
    import py7zr

    documents = [b"<row><id>%d</id></row>" % number for number in range(200_000)]
    write_tar(scratch / "a.tar", documents)
    with zipfile.ZipFile(scratch / "a.zip", "w") as zipped, py7zr.SevenZipFile(scratch / "a.7z", "w") as seven:
        for number, document in enumerate(documents):
            zipped.writestr(f"{number}.xml", document)
            seven.writestr(document, f"{number}.xml")
    jobs = {name: load("xmltoarrow", scratch / name, *NAMES, "--xml-tag", "row") for name in ("a.tar", "a.zip", "a.7z")}
    for name, cost in best(jobs, rounds=1).items():
        print(f"  {name}: {len(documents):,} members in {cost.peak_megabytes:.0f} MB")


if __name__ == "__main__":
    groups = {group.__name__: group for group in (shapes, presets, flags, threads, packings, members)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(groups) or not shutil.which("/usr/bin/time"):
        sys.exit(__doc__)
    for group in sys.argv[2:] or groups:
        print(f"== {group}")
        with tempfile.TemporaryDirectory() as scratch:
            groups[group](Path(sys.argv[1]).absolute(), Path(scratch))
