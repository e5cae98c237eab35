// Package clustertest is a cluster inside one process, for tests. It does all
// that [engine.Cluster] allows and a real one seldom does: it runs tasks twice
// and out of order, mixes the buckets of both tries, and shuffles parcels.
package clustertest

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/faro-mapreduce/faro/internal/engine"
)

// A Cluster runs one job. Its tasks share nothing with the driver but Build.
type Cluster struct {
	Build func(*engine.Job) error
	Rand  *rand.Rand
	Width int   // the number of slots
	Size  int64 // of a task

	Rounds []engine.Round // that have run
	tries  int
	logs   [][]byte
	stored [][][][]byte // parcels, by round and bucket
}

// Slots implements engine.Cluster.
func (c *Cluster) Slots() int { return c.Width }

// TaskSize implements engine.Cluster.
func (c *Cluster) TaskSize() int64 { return c.Size }

// Run implements engine.Cluster.
func (c *Cluster) Run(ctx context.Context, r engine.Round, done func([]byte) error) error {
	if c.Rounds = append(c.Rounds, r); r.Log != nil {
		c.logs = append(c.logs, r.Log)
	}
	buckets := make([][][]byte, r.Buckets)
	for _, task := range c.Rand.Perm(len(r.Tasks)) {
		var tries [][][][]byte
		for len(tries) == 0 || c.Rand.IntN(8) == 0 {
			sent, result, err := c.try(ctx, r, r.Tasks[task])
			if err == nil {
				err = done(result)
			}
			if err != nil {
				return err
			}
			tries = append(tries, sent)
		}
		for i := range buckets {
			buckets[i] = append(buckets[i], tries[c.Rand.IntN(len(tries))][i]...)
		}
	}
	c.stored = append(c.stored, buckets)
	return nil
}

func (c *Cluster) try(ctx context.Context, r engine.Round, a engine.Assignment) (sent [][][]byte, result []byte, err error) {
	c.tries++
	sent = make([][][]byte, r.Buckets)
	w, err := engine.NewWorker(ctx, engine.Try{
		Logs: c.logs, Orders: r.Orders, Share: a.Share, ID: strconv.Itoa(c.tries),
		Receive: func(add func([]byte) error) error { return c.Fetch(ctx, a.Reads, add) },
		Send: func(bucket int, parcel []byte) error {
			sent[bucket] = append(sent[bucket], bytes.Clone(parcel))
			return nil
		},
	})
	if err == nil {
		result, err = w.Run(func() error { return c.Build(w.Job()) })
	}
	return sent, result, err
}

// Fetch implements engine.Cluster.
func (c *Cluster) Fetch(_ context.Context, buckets []engine.Buckets, add func([]byte) error) error {
	var parcels [][]byte
	for _, b := range buckets {
		parcels = append(parcels, slices.Concat(c.stored[b.Round][b.From:b.To]...)...)
	}
	for _, i := range c.Rand.Perm(len(parcels)) {
		if err := add(parcels[i]); err != nil {
			return err
		}
	}
	return nil
}
