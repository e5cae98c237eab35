"""The command line that the Python peers share."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Trial:
    workload: str
    inputs: list[str]
    output: Path
    threads: int
    memory: int  # in bytes; 0 leaves the tool its default
    tmp: str


def from_arguments() -> Trial:
    parser = argparse.ArgumentParser()
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--memory", type=int, default=0)
    parser.add_argument("--tmp", required=True)
    parser.add_argument("workload")
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("output", type=Path)
    return Trial(**vars(parser.parse_args()))


@contextmanager
def timed_part(trial: Trial) -> Iterator[str]:
    """Yield the path of the one part file, and print how long the block takes."""
    start = time.perf_counter()
    trial.output.mkdir()
    yield str(trial.output / "part-00000")
    print(f"{time.perf_counter() - start:.6f}s")
