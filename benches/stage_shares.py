"""Prints the share of each stage in the CPU time of a load on one thread, for each of the six shapes.

    python benches/stage_shares.py FOLDER

FOLDER is what `benches/inputs.py` has written. It needs a release build, and Linux's `perf` with the right to profile
the kernel.
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from inputs import SHAPES
from timing import load_words

#: Each stage with the names of its functions. The first that fits counts.
STAGES = {
    "Kernel": r"^\[k\]",
    "Unpack and hash": r"sirocco|crc32fast|xxhash|xsdgen_gzip|xsdgen_unpack",
    "Split": r"xsdgen_xml::split|line_ends|packedpair|memchr::Two|find_raw_avx2.*Two",
    "Snappy": r"snappy|snap::",
    "Encode": r"xsdgen_formats|parquet::|foldhash|function::Fn",
    "Parse": r"xsdgen_(read|xml|simd|syntax|datatypes)|simdutf8|memchr|chrono|serde_json",
    "Make arrays": r"xsdgen_columns|arrow_|from_utf8",
    "Copy and allocate": r"mem(move|set|cmp)|alloc|free|unlink_chunk",
    "The rest": r"",
}
#: The task that reads a file does these, and only one thread at a time can run it.
READING = ("Unpack and hash", "Split")


def shares(words: list[object]) -> Counter[str]:
    """The percentage of each stage."""
    with tempfile.TemporaryDirectory() as folder:
        record = ["perf", "record", "--quiet", "--freq", "10000", "--output", "profile", *map(str, words)]
        subprocess.run(record, cwd=folder, check=True, capture_output=True)
        report = ["perf", "report", "--input", "profile", "--stdio", "--sort", "symbol"]
        lines = subprocess.run(report, cwd=folder, check=True, capture_output=True, text=True).stdout
    stages: Counter[str] = Counter()
    for hundredths, function in re.findall(r"^ *([\d.]+)% +(.*)", lines, re.MULTILINE):
        stage = next(stage for stage, names in STAGES.items() if re.search(names, function))
        stages[stage] += int(hundredths.replace(".", ""))
    return Counter({stage: round(100 * part / stages.total()) for stage, part in stages.items()})


def main(folder: Path) -> None:
    columns = []
    for name, (tag, _) in SHAPES.items():
        flags = ["--xsd-file", folder / f"{name}.xsd", "--xml-tag", tag, "--table-name", "t", "--verify", "off"]
        columns.append(shares(load_words("xmltoarrow", folder / f"{name}.xml.gz", *flags)))
    print("| Stage |", " | ".join(SHAPES), "|")
    for stage in STAGES:
        print(f"| {stage} |", " | ".join(f"{column[stage]}%" for column in columns), "|")
    print("| The task that reads |", " | ".join(f"{sum(column[it] for it in READING)}%" for column in columns), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute()) if len(sys.argv) == 2 else sys.exit(__doc__)
