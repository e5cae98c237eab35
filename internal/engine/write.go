package engine

import (
	"cmp"
	"context"
	"iter"
)

// Write adds an output of in's records to the job.
//
// Records that arrive in the order of their files are written as they come.
// Others are first shuffled by file, which keeps their order within each and
// needs only one open file per thread, however many there are.
func Write[T any](in *Flow[T], label Label, dir string, format Format[T]) {
	write((*node)(in), label, dir, format.FileFormat, batching(format.Append))
}

func write(in *node, label Label, dir string, format FileFormat, add func(*batcher) emitter) {
	j := in.job
	dir, err := resolveStdout(in, dir)
	if j.Refuse(label, err) {
		return
	}
	files := &fileSet{job: j, id: len(j.outputs.sets), format: format}
	j.outputs.sets = append(j.outputs.sets, files)
	files.format.Parts = cmp.Or(format.Parts, j.Config.Parts)
	if !j.Config.Explain {
		if files.folder, err = j.outputs.claim(j, label, dir); err != nil {
			j.err = cmp.Or(j.err, err)
			return
		}
	}

	var direct *sequencer
	out := newByPlace(j, label, files.writeGroup)
	out.sink.detail = dir
	out.sink.prepare = func() error {
		files.format.Prefix = cmp.Or(format.Prefix, map[bool]string{false: "part-m-", true: "part-r-"}[out.sink.reduced])
		if out.sink.direct = !out.sink.scattered && j.runner.direct(out.sink); out.sink.direct {
			direct = newSequencer(j, files)
		} else {
			out.begin(files.folder.root != nil && files.folder.root.isStdout())
		}
		return nil
	}
	out.sink.run = func() (err error) {
		if direct != nil {
			err = direct.close()
		} else {
			err = out.run()
		}
		if err != nil {
			return err
		}
		if err := files.fillIn(); err != nil {
			return err
		}
		return files.closeStdout()
	}
	in.feedSink(out.sink, func(t *Task, feed int) emitter {
		if direct != nil && format.WholeParts && !files.folder.root.isStdout() {
			return add(openWholeParts(t.step(out.sink), files))
		}
		if direct != nil {
			return add(openSequenced(t.step(out.sink), direct))
		}
		return add(out.open(t, feed))
	})
	j.pending, j.writes = append(j.pending, out.sink), true
}

// A Sink is an output that user code writes. The root package documents it.
type Sink[T any] interface {
	WritePart(ctx context.Context, part int, records iter.Seq[T]) error
	Committer
}

// WriteTo adds an output of in's records to sink.
func WriteTo[T any](in *Flow[T], label Label, sink Sink[T]) {
	encode, each, err := packed[T]()
	if in.job.Refuse(label, err) {
		return
	}
	writeTo((*node)(in), label, sink, batching(encode), func(ctx context.Context, part int, batches iter.Seq[[]byte]) error {
		return sink.WritePart(ctx, part, func(yield func(T) bool) {
			batches(func(batch []byte) bool { return each(batch, yield) })
		})
	})
}

func writeTo(in *node, label Label, sink Committer, add func(*batcher) emitter, write func(context.Context, int, iter.Seq[[]byte]) error) {
	j := in.job
	out := newByPlace(j, label, func(s *Step, place Place, batches iter.Seq[[]byte]) {
		if err := write(s.ctx, place.Part, batches); err != nil {
			s.Fail(err)
		}
	})
	out.partsOnly = true
	out.sink.prepare = func() error {
		out.begin(false)
		j.outputs.sinks = append(j.outputs.sinks, sink)
		return nil
	}
	out.sink.run = out.run
	in.feedSink(out.sink, func(t *Task, feed int) emitter { return add(out.open(t, feed)) })
	j.pending, j.writes = append(j.pending, out.sink), true
}

// byPlace shuffles encoded records by their place, and then hands each place's
// batches to write, in a stage of its own.
type byPlace struct {
	sink      *node
	exchange  *Exchange
	writers   *node
	partsOnly bool // ignore folders
}

func newByPlace(j *Job, label Label, write func(*Step, Place, iter.Seq[[]byte])) *byPlace {
	p := &byPlace{sink: &node{job: j, label: label, role: sinkRole}, exchange: &Exchange{node: node{job: j}}}
	p.writers = &node{job: j, label: label, internal: true}
	p.writers.becomeGather(ByRank, []*Exchange{p.exchange}, func(r *Reading, _ emitter) func() {
		groups := r.Groups[0]
		return func() {
			for groups.Next() {
				place, _ := cutPlace(groups.Key)
				lend(r.Task, groups, func(batches iter.Seq[[]byte]) { write(r.Step, place, batches) })
			}
		}
	})
	return p
}

func (p *byPlace) begin(serial bool) {
	p.writers.serial = serial
	j := p.exchange.job
	s := j.newSpool(false, nil)
	p.exchange.shuffle, p.sink.writes = s, s
	if p.partsOnly || !j.routed {
		s.bounds = func() (bounds [][]byte) {
			for part := 1; part < j.Config.Parts; part++ {
				bounds = append(bounds, appendPlace(nil, Place{Part: part}))
			}
			return bounds
		}
	}
}

func (p *byPlace) open(t *Task, feed int) *batcher {
	s := t.step(p.sink)
	w := newShuffleWriter(s, p.exchange.shuffle, feed)
	var key []byte
	b := newBatcher(s, 16<<10, func(place Place, batch []byte) []byte {
		if p.partsOnly {
			place.Folder = ""
		}
		key = appendPlace(key[:0], place)
		w.Put(0, key, batch)
		return batch
	})
	w.Flush = func(bool) { b.flush() }
	return b
}

func (p *byPlace) run() error {
	if err := p.exchange.seal(); err != nil {
		return err
	}
	p.writers.id = p.sink.id
	return p.writers.run()
}
