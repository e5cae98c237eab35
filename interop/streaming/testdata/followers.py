"""An mrjob job of three steps: a combiner, sorted values, and a mapper alone."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from mrjob.job import MRJob
from mrjob.step import MRStep


class Followers(MRJob):
    """Finds the three words that most often follow each word."""

    SORT_VALUES = True

    def steps(self) -> list[MRStep]:
        return [
            MRStep(mapper=self.pairs, combiner=self.add, reducer=self.by_first),
            MRStep(reducer=self.top),
            MRStep(mapper=self.show),
        ]

    def pairs(self, _: None, line: str) -> Iterator[tuple[tuple[str, str], int]]:
        self.increment_counter("Text", "Lines")
        for pair in pairwise(line.split()):
            yield pair, 1

    def add(
        self, pair: list[str], counts: Iterable[int]
    ) -> Iterator[tuple[list[str], int]]:
        yield pair, sum(counts)

    def by_first(
        self, pair: list[str], counts: Iterable[int]
    ) -> Iterator[tuple[str, str]]:
        yield pair[0], f"{9999 - sum(counts)} {pair[1]}"

    def top(self, word: str, ranked: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
        yield word, list(islice(ranked, 3))

    def show(
        self, word: str, ranked: list[str]
    ) -> Iterator[tuple[str, dict[str, int]]]:
        yield word, {entry[5:]: 9999 - int(entry[:4]) for entry in ranked}


if __name__ == "__main__":
    Followers.run()
