"""Each workload in Spark SQL, which plans as DataFrames do. No row passes through Python."""

from pyspark.sql import DataFrame, SparkSession

from trial import from_arguments

SALES = "SELECT region, count(*), round(sum(amount), 2) FROM {0} GROUP BY 1 ORDER BY 1"

QUERIES = {
    "maxtemp": """
        SELECT substr(value, 16, 4), max(int(substr(value, 88, 5))) FROM {0}
        WHERE substr(value, 88, 5) <> '+9999' AND substr(value, 93, 1) IN ('0', '1', '4', '5', '9')
        GROUP BY 1 ORDER BY 1""",
    "words": """
        SELECT word, count(*) FROM (SELECT explode(split(value, ' ')) AS word FROM {0})
        GROUP BY 1 ORDER BY 1""",
    "urls": "SELECT value, count(*) FROM {0} GROUP BY 1 ORDER BY 1",
    "stations": "SELECT name, min(degrees), round(avg(degrees), 1), max(degrees) FROM {0} GROUP BY 1 ORDER BY 1",
    "sort": "SELECT value FROM {0} ORDER BY 1",
    "join": """
        SELECT id, name, country, unix, page
        FROM {0} JOIN (SELECT *, monotonically_increasing_id() AS position FROM {1}) USING (id)
        ORDER BY id, position""",
    "sessions": """
        SELECT id, min(unix), max(unix), count(*) FROM (
            SELECT id, unix, sum(gap) OVER (PARTITION BY id ORDER BY unix ROWS UNBOUNDED PRECEDING) AS visit FROM (
                SELECT id, unix, if(unix - lag(unix) OVER (PARTITION BY id ORDER BY unix) > 1800, 1, 0) AS gap
                FROM {0}))
        GROUP BY id, visit ORDER BY 1, 2""",
    "sales-csv": SALES,
    "sales-jsonl": SALES,
    "sales-parquet": SALES,
}


def read(spark: SparkSession, path: str) -> DataFrame:
    match path.rpartition("/")[2]:
        case "readings.txt":
            return spark.read.csv(path, "name STRING, degrees DOUBLE", sep=";")
        case "users.tsv":
            return spark.read.csv(path, "id STRING, name STRING, country STRING", sep="\t")
        case "clicks.tsv":
            return spark.read.csv(path, "id STRING, unix LONG, page STRING", sep="\t")
        case "sales.csv":
            schema = "id LONG, day DATE, region STRING, product STRING, quantity INT, amount DOUBLE, note STRING"
            return spark.read.csv(path, schema, header=True, escape='"')
        case "sales.jsonl":
            return spark.read.json(path, "region STRING, amount DOUBLE")
        case "sales.parquet":
            return spark.read.parquet(path)
        case _:
            return spark.read.text(path, lineSep="\n")


def main() -> None:
    trial = from_arguments()
    spark = SparkSession.builder.config("spark.sql.shuffle.partitions", 4 * trial.threads).getOrCreate()
    views = [f"input{i}" for i in range(len(trial.inputs))]
    for view, path in zip(views, trial.inputs, strict=True):
        read(spark, path).createTempView(view)
    query = QUERIES[trial.workload].format(*views)
    master = spark.sparkContext.master or ""
    if master.startswith("spark:") and trial.workload in ("words", "urls"):
        # On a cluster faro's counts are sorted only within each part, so Spark's need be no more.
        query = query.replace("ORDER BY", "SORT BY")
    rows = spark.sql(query)
    rows.selectExpr(r"concat_ws('\t', *)").write.text(str(trial.output))
    spark.stop()


if __name__ == "__main__":
    main()
