"""Runs jobs in turn and keeps the best of each, so that a noisy spell of the machine meets them all."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
COMMANDS = Path(os.environ.get("BIN", ROOT / "target/release")).absolute()


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    clock_seconds: float
    peak_megabytes: float = 0


#: Does its work in the empty folder that it is given.
Job = Callable[[Path], Cost]


def command(*words: object) -> Job:
    """A job that runs a program. GNU time reports its memory, which would otherwise include that of this script."""

    def run(folder: Path) -> Cost:
        started, argv = (time.perf_counter(), ["/usr/bin/time", "-f", "%M", *map(str, words)])
        with subprocess.Popen(argv, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as child:
            assert child.stderr is not None
            said = child.stderr.read()
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{' '.join(argv[3:])} failed:\n{said}")
        return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, int(said.split()[-1]) / 1000)

    return run


def load_words(program: str, source: Path, *flags: object, threads: int = 1) -> list[object]:
    """The command line that loads `source` into the folder `out`."""
    return [COMMANDS / program, "--quiet", "--threads", threads, "-i", source, "-o", "out", *flags]


def load(program: str, source: Path, *flags: object, threads: int = 1) -> Job:
    return command(*load_words(program, source, *flags, threads=threads))


def function(work: Callable[[Path], object]) -> Job:
    """A job in this process, which does not pay for the start of Python."""

    def run(folder: Path) -> Cost:
        cpu, clock = time.process_time(), time.perf_counter()
        work(folder)
        return Cost(time.process_time() - cpu, time.perf_counter() - clock)

    return run


def best(jobs: Mapping[str, Job], rounds: int = 5) -> dict[str, Cost]:
    """The least times of each job, and its greatest memory."""
    costs: dict[str, list[Cost]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            with tempfile.TemporaryDirectory() as folder:
                costs[name].append(job(Path(folder)))
    return {
        name: Cost(
            min(cost.cpu_seconds for cost in runs),
            min(cost.clock_seconds for cost in runs),
            max(cost.peak_megabytes for cost in runs),
        )
        for name, runs in costs.items()
    }
