package main

import (
	"bytes"
	"path/filepath"
)

// A workload is one job on one kind of data.
type workload struct {
	name string
	// job names the example to time, and its counterpart in each peer.
	job  string
	data []dataset
	// agree compares a line of the baseline's output with a peer's.
	agree func(a, b []byte) bool
	// mapper and reducer are the commands of a streaming job. They run in peers/scripts.
	mapper, reducer string
}

func (w workload) String() string { return w.name }

var workloads = []workload{
	{name: "maxtemp", job: "maxtemp", data: []dataset{weather}, agree: bytes.Equal},
	{name: "words", job: "wordcount", data: []dataset{prose}, agree: bytes.Equal},
	{name: "urls", job: "wordcount", data: []dataset{urls}, agree: bytes.Equal},
	{name: "stations", job: "stations", data: []dataset{readings}, agree: within(0, 0, 0.11, 0)},
	{name: "sort", job: "sort", data: []dataset{records}, agree: bytes.Equal},
	{name: "join", job: "join", data: []dataset{users, clicks}, agree: bytes.Equal},
	{name: "sessions", job: "sessions", data: []dataset{clicks}, agree: bytes.Equal},

	{name: "sales-csv", job: "sales", data: []dataset{salesCSV}, agree: within(0, 0, 0.011)},
	{name: "sales-jsonl", job: "sales", data: []dataset{salesJSON}, agree: within(0, 0, 0.011)},
	{name: "sales-parquet", job: "sales", data: []dataset{salesParquet}, agree: within(0, 0, 0.011)},

	{
		name: "stream-cat", job: "stream", data: []dataset{records}, agree: equalButFinalTab,
		mapper: "cat", reducer: "cat",
	},
	{
		name: "stream-awk", job: "stream", data: []dataset{prose}, agree: bytes.Equal,
		mapper: "awk -f words.awk", reducer: "awk -f sum.awk",
	},
	{
		name: "stream-python", job: "stream", data: []dataset{prose}, agree: bytes.Equal,
		mapper: "python3 words.py", reducer: "python3 total.py",
	},
}

func (w workload) streams() bool { return w.job == "stream" }

// program is the folder of the faro program that runs w.
func (w workload) program() string {
	if w.streams() {
		return filepath.Join("cmd", "faro")
	}
	return filepath.Join("examples", w.job)
}
