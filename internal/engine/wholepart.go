package engine

import (
	"io"

	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// wholeParts is one task's outlet to an output whose every piece is a file of its
// own, so that no task need wait for another.
type wholeParts struct {
	task  *Task
	files *fileSet
	file  io.WriteCloser
	flush func()
}

func openWholeParts(step *Step, files *fileSet) *batcher {
	o := &wholeParts{task: step.Task, files: files}
	b := newBatcher(step, 256<<10, o.write)
	o.flush = b.flush
	step.outlets = append(step.outlets, o)
	return b
}

func (o *wholeParts) write(p Place, batch []byte) []byte {
	var err error
	if o.file == nil {
		o.file, err = o.files.create(p)
		o.task.Must(err)
	}
	_, err = o.file.Write(batch)
	o.task.Must(err)
	return batch
}

func (o *wholeParts) EndPiece() {
	o.flush()
	if file := o.file; file != nil {
		o.file = nil
		o.task.Must(file.Close())
	}
}

func (o *wholeParts) BeginStretch(shuffle.Order) {}
func (o *wholeParts) EndStretch(bool)            {}

func (o *wholeParts) Close() {
	if o.file != nil {
		_ = o.file.Close() // only to stop its goroutines; the task has failed
	}
}
