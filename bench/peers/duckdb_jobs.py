"""Runs the query in sql/ that a workload names, and writes its rows."""

from pathlib import Path

import duckdb

from trial import from_arguments, timed_part

# fields reads text that has no header, quotes or escapes, without sniffing it.
MACROS = r"""
CREATE MACRO input(n) AS getvariable('inputs')[n];
CREATE MACRO fields(n, separator, types) AS TABLE FROM read_csv(
    input(n), delim = separator, columns = types,
    header = false, quote = '', escape = '', auto_detect = false);
CREATE MACRO lines() AS TABLE FROM fields(1, '\t', {line: 'VARCHAR'});
"""


def main() -> None:
    trial = from_arguments()
    query = (Path(__file__).parent / "sql" / f"{trial.workload}.sql").read_text()
    db = duckdb.connect(config={"threads": trial.threads, "temp_directory": trial.tmp})
    if trial.memory:
        db.execute(f"SET memory_limit = '{trial.memory}B'")
    db.execute("SET enable_progress_bar = false")
    db.execute("SET VARIABLE inputs = ?", [trial.inputs])
    db.execute(MACROS)
    with timed_part(trial) as part:
        db.sql(query).write_csv(part, sep="\t", header=False, quotechar="")


if __name__ == "__main__":
    main()
