package spark

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/faro-mapreduce/faro/internal/engine"
)

// taskVariable holds the number of the socket that an executor gives a task.
const taskVariable = "FARO_SPARK_TASK"

// IsTask reports whether an executor has started this process.
func IsTask() bool { return os.Getenv(taskVariable) != "" }

// orphanGrace is how long a task that Spark has dropped may take to clean up.
const orphanGrace = 2 * time.Second

// RunTask runs the process's task. Its error is one that it could not tell Spark.
func RunTask(build func(*engine.Job) error) error {
	fd, err := strconv.Atoi(os.Getenv(taskVariable))
	if err != nil {
		return fmt.Errorf("%s: %w", taskVariable, err)
	}
	// A program that this one starts gets neither the variable nor the socket.
	socket := os.NewFile(uintptr(fd), taskVariable)
	conn, err := net.FileConn(socket)
	if err = errors.Join(err, socket.Close(), os.Unsetenv(taskVariable)); err != nil {
		return err
	}
	return serveTask(newLink(conn), build, func() { os.Exit(1) })
}

// serveTask calls abandon if Spark hangs up and the task does not end. Spark
// kills only its Python worker, and not that worker's children.
func serveTask(l *link, build func(*engine.Job) error, abandon func()) error {
	try, err := receiveTry(l)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	var receiving sync.Once
	try.Receive = func(add func([]byte) error) (err error) {
		receiving.Do(func() {
			err = receiveParcels(l, add)
			go func() {
				_, _ = io.Copy(io.Discard, l.Conn) // nothing more comes
				if ctx.Err() == nil {
					cancel(errors.New("the executor has dropped this task"))
					time.AfterFunc(orphanGrace, abandon)
				}
			}()
		})
		return err
	}
	sent := bundler{link: l}
	try.Send = sent.add

	var result []byte
	w, err := engine.NewWorker(ctx, try)
	if err == nil {
		result, err = w.Run(func() error { return build(w.Job()) })
	}
	_ = try.Receive(func([]byte) error { return nil }) // the executor listens only once it has sent everything
	cancel(nil)
	if _, transient := errors.AsType[engine.Transient](err); transient {
		return l.sendLast(retryFrame, []byte(err.Error()))
	} else if err != nil {
		return l.sendLast(failedFrame, []byte(err.Error()))
	}
	return cmp.Or(sent.flush(), l.sendLast(resultFrame, result))
}

func receiveTry(l *link) (try engine.Try, _ error) {
	for {
		k, payload, err := l.receive()
		if err != nil {
			return try, err
		}
		if k == tryFrame {
			try.TempDir, _, _ = strings.Cut(os.Getenv("SPARK_LOCAL_DIRS"), ",")
			return try, json.Unmarshal(payload, &try)
		}
		try.Logs = append(try.Logs, bytes.Clone(payload))
	}
}

// receiveParcels reads to the end of the task's input, even if add fails.
func receiveParcels(l *link, add func([]byte) error) (failed error) {
	for {
		k, bundle, err := l.receive()
		if err != nil || k == doneFrame {
			return cmp.Or(failed, err)
		}
		if failed == nil {
			failed = unbundle(bundle, add)
		}
	}
}
