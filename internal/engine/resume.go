package engine

import (
	"context"
	"crypto/sha256"
	"sync"

	"github.com/faro-mapreduce/faro/internal/checkpoint"
	"github.com/faro-mapreduce/faro/internal/shuffle"
	"github.com/faro-mapreduce/faro/internal/store"
)

// WithResume returns a context under which a job saves its stages in dir until it
// succeeds, and skips those that an earlier run has saved. program must differ
// whenever the job's code or any parameter outside its Config does.
func WithResume(ctx context.Context, dir string, program []byte) context.Context {
	return withPlacement(ctx, func(j *Job) error {
		c := j.Config
		c.Memory, c.Threads, c.TempDir, c.Overwrite, c.DropFolders = 0, 0, "", false, false // these change no answer
		r := &resumer{here: here{j}, saved: map[int][]int{}}
		r.depend(program)
		r.depend(encode(c))
		output := store.Clean(c.Output)
		if !store.Remote(output) {
			output = store.Resolve(output)
		}
		var err error
		r.folder, err = checkpoint.Open(j.ctx, dir, output)
		j.runner = r
		return err
	})
}

// A resumer passes every stage's records through a file. The file's key is a hash
// of all that the builder had learnt by then, which decides what the stage does.
type resumer struct {
	here
	folder *checkpoint.Folder
	stages int
	saved  map[int][]int // for each spool, the stages whose files have yet to be loaded

	mu  sync.Mutex
	key checkpoint.Key
}

func (r *resumer) depend(fact []byte) checkpoint.Key {
	r.mu.Lock()
	defer r.mu.Unlock()
	h := sha256.New()
	h.Write(r.key[:])
	h.Write(fact)
	h.Sum(r.key[:0])
	return r.key
}

func (r *resumer) getKey() checkpoint.Key {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.key
}

func (r *resumer) recall(what string, find func() []byte) ([]byte, bool) {
	value := find()
	r.depend([]byte(what))
	r.depend(value)
	return value, true
}

// direct is false until the job's last step, because unpublished files do not
// outlast a crash, and the stage that wrote them would have to run again.
func (r *resumer) direct(sink *node) bool { return sink.last }

func (r *resumer) runStage(root *node, run func(share) error) error {
	j := r.job
	r.stages++
	key, spools := r.depend(encode(root.id)), j.spools(root)
	for _, s := range spools {
		r.saved[s.id] = append(r.saved[s.id], r.stages)
	}
	if writes := root.internal || root.reaches(func(n *node) bool { return n.direct }); !writes {
		if saved, ok := r.folder.Find(r.stages, key); ok {
			s := &stage{job: j, root: root, resumed: true}
			j.beginStage(s, 0)
			defer j.endStage(s)
			return s.absorb(decode[outcome](saved))
		}
	}
	for _, s := range root.reads {
		if err := r.load(s); err != nil {
			return err
		}
	}
	o, err := j.observe(root, func() error { return run(wholeStage) })
	if err != nil || len(spools) == 0 {
		return err
	}
	// If a task called ReadFile, the key has moved on, and the next run will not find this stage.
	return r.folder.Save(r.stages, r.getKey(), encode(o), func(add func([]byte) error) error {
		for _, s := range spools {
			if err := j.export(s, 0, nil, func(_, _ int, _ shuffle.Tally, parcel []byte) error { return add(parcel) }); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *resumer) load(s *spool) error {
	stages := r.saved[s.id]
	delete(r.saved, s.id)
	return r.job.importInto([]*spool{s}, func(add func([]byte) error) error {
		for _, stage := range stages {
			if err := r.folder.Read(stage, add); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *resumer) close(succeeded bool) { r.folder.Close(succeeded) }
