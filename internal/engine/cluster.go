package engine

import (
	"context"
	"time"

	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A Cluster runs rounds of tasks in other processes, and carries parcels of
// records from one round to later ones. All that it handles is opaque bytes.
//
// A task gives each parcel to one of its round's buckets, and a later task reads
// whole buckets, in any order. The cluster may run a task any number of times,
// if the reader of a bucket gets each task's parcels from just one of its tries.
type Cluster interface {
	// Slots returns how many tasks can run at once.
	Slots() int
	// TaskSize returns about how many bytes a task should read.
	TaskSize() int64
	// Run runs a round. It passes done the result of every try that succeeds,
	// which may be a try of an earlier round, and which done may keep. It fails
	// if any try ever does, unless that failure is [Transient].
	Run(ctx context.Context, r Round, done func(result []byte) error) error
	// Fetch reads buckets into this process. add does not keep a parcel.
	Fetch(ctx context.Context, buckets []Buckets, add func(parcel []byte) error) error
}

// A Round is a stage or a survey of one. Rounds are numbered from zero.
type Round struct {
	Name    string       `json:"name"`
	Log     []byte       `json:"-"` // if any; every task of this and later rounds needs it
	Orders  []byte       `json:"orders"`
	Buckets int          `json:"buckets"`
	Tasks   []Assignment `json:"tasks"`
}

// An Assignment is one task of a round.
type Assignment struct {
	Share []byte    `json:"share"`
	Reads []Buckets `json:"reads,omitempty"`
}

// Buckets are those of an earlier round from From up to To, which is greater.
type Buckets struct {
	Round int `json:"round"`
	From  int `json:"from"`
	To    int `json:"to"`
}

// Transient is a task's failure that may be the fault of its machine or a store.
type Transient struct{ error }

func (t Transient) Unwrap() error { return t.error }

// orders are what all the tasks of a round are told.
type orders struct {
	Name   string
	Config Config
	Tuning Tuning

	Round, Tasks int
	Root         int // the stage, by its place in the report's graph
	Splits       int // of a source
	Buckets      int
	Outlets      []outlet
	Marks        int // about how many a survey wants from each task, for each outlet
}

// An outlet is the buckets that a round fills for one spool. A list has one for
// each feed and task; any other spool has one more than it has bounds.
type outlet struct {
	Spool, First int
	Bounds       [][]byte
}

// A result is what one try of a task sends back.
type result struct {
	outcome
	Round, Task int
	Elapsed     time.Duration
	Tallies     []shuffle.Tally         // by bucket
	Marks       map[int][]shuffle.Range // of a survey, by spool
	Attempt     string
	Files       []writtenFile
}

// A logEntry is something that the driver has remembered.
type logEntry struct {
	What  string
	Value []byte
}

// clustered is what a driver and its workers must decide alike.
type clustered struct{ here }

// direct is false for kept records in several parts, since it is not known where
// one part ends, and each file must be written by one task.
func (c clustered) direct(sink *node) bool {
	root := sink
	for root.role == stepRole || root == sink {
		root = root.inputs[0].from
	}
	return c.job.Config.Parts == 1 || root.role == gatherRole || root.reads == nil
}

// clusterSpread stands in for the number of threads when a slice is cut into
// splits, which every process must do alike.
const clusterSpread = 256
