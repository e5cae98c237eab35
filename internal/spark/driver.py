"""Runs a faro job's tasks on Spark, and carries their parcels through its shuffle.

The job's own process starts this program with spark-submit and sends it rounds of tasks.
Each task runs the job's binary. No record is looked at here; wire.go lists the frames.

A few names with an underscore are the ones that PySpark's own partitionBy uses. Going
through them saves pickling, and lets a task read any run of a shuffle's partitions.
"""

from __future__ import annotations

import base64
import contextlib
import json
import os
import platform
import queue
import re
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from pyspark import RDD, Accumulator, AccumulatorParam, Broadcast, SparkConf, SparkContext, SparkFiles, TaskContext
from pyspark.serializers import NoOpSerializer

Frame = tuple[bytes, bytes]
CONF, LOG, ROUND, TRY = b"c", b"l", b"r", b"t"
BUCKET, BUNDLE, RESULT, DONE, FAILED, RETRY = b"b", b"p", b"o", b"d", b"e", b"x"
HEADER, HEADER_SIZE = ">cI", 5


class Link:
    """Frames over a socket. Any thread may send."""

    def __init__(self, sock: socket.socket) -> None:
        self.sock = sock
        self.lock = threading.Lock()

    def send(self, kind: bytes, payload: bytes = b"") -> None:
        with self.lock:
            self.sock.sendall(struct.pack(HEADER, kind, len(payload)))
            if payload:
                self.sock.sendall(payload)

    def __iter__(self) -> Iterator[Frame]:
        with self.sock.makefile("rb") as stream, contextlib.suppress(ConnectionError):
            while len(header := stream.read(HEADER_SIZE)) == HEADER_SIZE:
                kind, size = struct.unpack(HEADER, header)
                if len(payload := stream.read(size)) < size:
                    return
                yield kind, payload

    def extend(self, frames: Iterable[Frame]) -> None:
        for frame in frames:
            self.send(*frame)


class Relay(AccumulatorParam[Any]):
    """Gathers a task's frames in a list, and in the driver passes them on to a Link.

    Spark delivers them when the task succeeds, and before any job that needs the task ends.
    """

    def zero(self, value: Any) -> list[Frame]:
        return []

    def addInPlace(self, value1: Any, value2: Any) -> Any:
        value1.extend(value2)
        return value1


@dataclass
class Task:
    """What an executor runs for one round."""

    program: dict[str, Any]
    logs: list[Broadcast[bytes]]
    orders: str
    shares: list[str]
    reports: Accumulator[Any]

    def __call__(self, index: int, bundles: Iterable[bytes]) -> Iterator[bytes]:
        """Yield a bucket's number and a bundle in turn, as Spark's PairwiseRDD takes them."""
        # Before each task PySpark makes these importers read their jars again, for a quarter of a second.
        sys.path_importer_cache.clear()
        ours, theirs = socket.socketpair()
        with ours, tempfile.TemporaryFile() as log:
            try:
                with theirs:
                    child = self.start(theirs.fileno(), log.fileno())
            except OSError as error:
                self.reports.add([(FAILED, self.explain(error).encode())])
                return
            try:
                kind, payload = b"", b""
                for kind, payload in self.converse(Link(ours), index, bundles):
                    if kind not in (BUCKET, BUNDLE):
                        break
                    yield payload
            finally:
                ours.close()  # Should this process be killed instead, the child sees the same.
                status = child.wait()
                log.seek(max(0, log.seek(0, os.SEEK_END) - (1 << 20)))
                printed = log.read()
                sys.stderr.write(printed.decode(errors="replace"))
        if kind in (RESULT, FAILED):
            self.reports.add([(kind, payload)])
            return
        if kind != RETRY:
            payload = f"a task's process ended with status {status}. It printed:\n".encode() + printed[-4000:]
        raise RuntimeError(f"{payload.decode(errors='replace')}\n<faro {payload.hex()}>")

    def start(self, fd: int, log: int) -> subprocess.Popen[bytes]:
        folder = os.fsdecode(base64.b64decode(self.program["folder"]))
        return subprocess.Popen(
            [base64.b64decode(arg) for arg in self.program["args"]],
            executable=os.path.abspath(SparkFiles.get(os.path.basename(self.program["binary"]))),
            cwd=folder if os.access(folder, os.X_OK) else None,
            env={**os.environ, "FARO_SPARK_TASK": str(fd)},
            pass_fds=[fd],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )

    def explain(self, error: OSError) -> str:
        arch = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
        return (
            f"an executor on {sys.platform}/{arch} cannot run the job's binary: {error.strerror}\n"
            f"  Build it with CGO_ENABLED=0 GOOS={sys.platform} GOARCH={arch}, and name that file with -spark-binary"
        )

    def converse(self, link: Link, index: int, bundles: Iterable[bytes]) -> Iterator[Frame]:
        """The child takes all of its input before it answers, so one thread will do."""
        context = TaskContext.get()
        assert context is not None
        attempt = {"orders": self.orders, "share": self.shares[index], "id": str(context.taskAttemptId())}
        with contextlib.suppress(BrokenPipeError):
            link.extend((LOG, log.value) for log in self.logs)
            link.send(TRY, json.dumps(attempt).encode())
            link.extend((BUNDLE, bundle) for bundle in bundles)
            link.send(DONE)
        return iter(link)


class Driver:
    """Keeps the shuffle of every round, so that Spark can make again whatever it loses."""

    def __init__(self, link: Link, conf: SparkConf, program: dict[str, Any]) -> None:
        self.link, self.program = link, program
        self.spark = SparkContext(conf=conf)
        self.spark.addFile(program["binary"])
        self.jvm: Any = self.spark._jvm
        self.reports = self.spark.accumulator(link, Relay())
        self.logs: list[Broadcast[bytes]] = []
        self.shuffles: list[Any] = []

    def run(self, round_: dict[str, Any]) -> None:
        tasks, buckets = round_["tasks"], round_["buckets"]
        self.spark.setJobDescription(round_["name"])
        if any("reads" in task for task in tasks):
            inputs = self.raw(self.union([self.view(task["reads"]).coalesce(1) for task in tasks]))
        else:
            inputs = self.spark.parallelize([], len(tasks))
        shares = [task["share"] for task in tasks]
        mapped: Any = inputs.mapPartitionsWithIndex(
            Task(self.program, list(self.logs), round_["orders"], shares, self.reports)
        )
        mapped._bypass_serializer = True
        if not buckets:
            self.shuffles.append(None)
            mapped._jrdd.count()
            return
        pairs = self.jvm.PairwiseRDD(mapped._jrdd.rdd()).asJavaPairRDD()
        shuffled = pairs.partitionBy(self.jvm.PythonPartitioner(buckets + 1, 0))
        self.shuffles.append(self.jvm.PythonRDD.valueOfPair(shuffled))
        # Reading the one empty bucket makes Spark run the tasks.
        self.view([{"round": -1, "from": buckets, "to": buckets + 1}]).count()

    def fetch(self, reads: list[dict[str, int]]) -> None:
        self.spark.setJobDescription("Fetch")
        self.link.extend((BUNDLE, bytes(bundle)) for bundle in self.raw(self.view(reads)).collect())

    def view(self, reads: list[dict[str, int]]) -> Any:
        """Return a JavaRDD of some buckets."""
        views = []
        for read in reads:
            whole = self.shuffles[read["round"]]
            wanted = self.jvm.scala.runtime.RichInt(read["from"]).until(read["to"]).toSet()
            views.append(whole.wrapRDD(self.jvm.org.apache.spark.rdd.PartitionPruningRDD.create(whole.rdd(), wanted)))
        return self.union(views)

    def union(self, rdds: list[Any]) -> Any:
        return self.spark.union([self.raw(rdd) for rdd in rdds])._jrdd if len(rdds) > 1 else rdds[0]

    def raw(self, rdd: Any) -> RDD[bytes]:
        return RDD(rdd, self.spark, NoOpSerializer())


def cause(error: Exception) -> bytes:
    """Return a task's own last words, or else Spark's without their Java trace."""
    if words := re.search(r"<faro ([0-9a-f]*)>", str(error)):
        return bytes.fromhex(words[1])
    lines = [line for line in str(error).splitlines() if not re.match(r"\s+(at|\.\.\.) |An error occurred while", line)]
    return ("Spark: " + "\n  ".join(lines[:12]).lstrip(": ")).encode()


def listen(link: Link, requests: queue.SimpleQueue[Frame]) -> None:
    """End the application when the job hangs up, however it does."""
    for frame in link:
        requests.put(frame)
    try:
        if SparkContext._active_spark_context:
            SparkContext._active_spark_context.stop()
    finally:
        os._exit(0)


def serve(link: Link, requests: queue.SimpleQueue[Frame]) -> None:
    SparkContext._ensure_initialized()  # Only then does SparkConf show what spark-submit was told.
    conf = SparkConf()
    link.send(CONF, json.dumps(dict(conf.getAll())).encode())
    setup = json.loads(requests.get()[1])
    driver = Driver(link, conf.setAll(list(setup["conf"].items())), setup["program"])
    while True:
        link.send(DONE, str(driver.spark.defaultParallelism).encode())
        kind, payload = requests.get()
        if kind == LOG:
            driver.logs.append(driver.spark.broadcast(payload))
            kind, payload = requests.get()
        if kind == ROUND:
            driver.run(json.loads(payload))
        else:
            driver.fetch(json.loads(payload))


def main() -> None:
    sock = socket.socket(socket.AF_UNIX)
    sock.connect(sys.argv[1])
    link = Link(sock)
    requests: queue.SimpleQueue[Frame] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(link, requests)).start()
    try:
        serve(link, requests)
    except Exception as error:
        with contextlib.suppress(OSError):
            link.send(FAILED, cause(error))
        raise


if __name__ == "__main__":
    main()
