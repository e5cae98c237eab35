"""Each workload as a lazy Polars query."""

from collections.abc import Callable

import polars as pl
from polars import col

from trial import from_arguments, timed_part


def fields(path: str, separator: str, **types: type[pl.DataType]) -> pl.LazyFrame:
    return pl.scan_csv(path, separator=separator, schema=types, has_header=False, quote_char=None)


def clicks(path: str) -> pl.LazyFrame:
    return fields(path, "\t", id=pl.String, unix=pl.Int64, page=pl.String)


def maxtemp(path: str) -> pl.LazyFrame:
    line = col("line").str
    return (
        pl.scan_lines(path)
        .select(year=line.slice(15, 4), reading=line.slice(87, 6))
        .select("year", tenths=col("reading").str.head(5).cast(pl.Int32), quality=col("reading").str.tail(1))
        .filter(col("tenths") != 9999, col("quality").is_in(list("01459")))
        .group_by("year")
        .agg(col("tenths").max())
        .sort("year")
    )


def words(path: str) -> pl.LazyFrame:
    split = pl.scan_lines(path).select(word=col("line").str.split(" ")).explode("word")
    return split.group_by("word").len().sort("word")


def urls(path: str) -> pl.LazyFrame:
    # With most lines distinct, sorting first is faster than hashing.
    return sort(path).group_by("line", maintain_order=True).len()


def stations(path: str) -> pl.LazyFrame:
    degrees = col("degrees")
    return (
        fields(path, ";", name=pl.String, degrees=pl.Float64)
        .group_by("name")
        .agg(low=degrees.min(), mean=degrees.mean().round(1), high=degrees.max())
        .sort("name")
    )


def sort(path: str) -> pl.LazyFrame:
    return pl.scan_lines(path).sort("line")


def join(left: str, right: str) -> pl.LazyFrame:
    users = fields(left, "\t", id=pl.String, name=pl.String, country=pl.String)
    return users.sort("id").join(clicks(right), on="id", maintain_order="left_right")


def sessions(path: str) -> pl.LazyFrame:
    # Picking each session's first and last row is faster than grouping.
    starts = (col("id") != col("id").shift()) | (col("unix").diff() > 1800)
    first, last = col("first"), col("last")
    return (
        clicks(path)
        .select("id", "unix")
        .sort("id", "unix")
        .with_row_index("row")
        .with_columns(first=starts.fill_null(True))
        .with_columns(last=first.shift(-1, fill_value=True))
        .select(
            col("id").filter(first),
            start=col("unix").filter(first),
            end=col("unix").filter(last),
            clicks=col("row").filter(last) - col("row").filter(first) + 1,
        )
    )


def sales(rows: pl.LazyFrame) -> pl.LazyFrame:
    return rows.group_by("region").agg(pl.len(), col("amount").sum().round(2)).sort("region")


QUERIES: dict[str, Callable[..., pl.LazyFrame]] = {
    "maxtemp": maxtemp,
    "words": words,
    "urls": urls,
    "stations": stations,
    "sort": sort,
    "join": join,
    "sessions": sessions,
    "sales-csv": lambda path: sales(pl.scan_csv(path)),
    "sales-jsonl": lambda path: sales(pl.scan_ndjson(path, schema={"region": pl.String, "amount": pl.Float64})),
    "sales-parquet": lambda path: sales(pl.scan_parquet(path)),
}


def main() -> None:
    trial = from_arguments()
    in_memory_is_faster = trial.workload in ("sort", "join") and not trial.memory
    with timed_part(trial) as part:
        query = QUERIES[trial.workload](*trial.inputs)
        query.sink_csv(
            part,
            separator="\t",
            include_header=False,
            quote_style="never",
            engine="in-memory" if in_memory_is_faster else "auto",
        )


if __name__ == "__main__":
    main()
