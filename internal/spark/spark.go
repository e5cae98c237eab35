// Package spark runs a job's tasks on a Spark cluster.
//
// Spark schedules, retries and carries the shuffle. The job's process stays the
// driver of its own graph, and hands each stage to driver.py, which it starts with
// spark-submit. On an executor, driver.py runs the job's binary once for each task.
//
//	job ⇄ driver.py ⇄ Spark ⇄ driver.py ⇄ job, as a task
package spark

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // for driver.py
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/faro-mapreduce/faro/internal/engine"
)

//go:embed driver.py
var driverSource []byte

// Options say how to reach a cluster.
type Options struct {
	Master string   // as for spark-submit
	Conf   []string // Spark's properties, as NAME=VALUE
	Binary string   // for executors to run, if not this process's
	Log    string   // a file for what spark-submit prints
}

// An App is a Spark application. It is an [engine.Cluster], for one goroutine.
type App struct {
	fit
	dir    string
	submit *exec.Cmd
	log    submitLog
	exited chan struct{} // closed when spark-submit has ended and its log is read
	link   *link

	slots   int
	closing sync.Once
	unwatch func() bool
}

// Start submits an application, and sets cfg's Memory and Threads to those of a
// task. The application ends with ctx, with Close, or with this process.
func Start(ctx context.Context, name string, o Options, cfg *engine.Config, notices io.Writer) (_ *App, err error) {
	a := &App{log: submitLog{file: io.Discard, notices: notices}, slots: 1}
	if a.dir, err = os.MkdirTemp("", "faro-spark-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			a.Close(ctx)
		}
	}()
	program, err := a.pack(o.Binary)
	if err != nil {
		return nil, err
	}
	if err := a.launch(ctx, name, o); err != nil {
		return nil, err
	}
	var asked conf
	if _, payload, err := a.receive(ctx); err != nil {
		return nil, err
	} else if err := json.Unmarshal(payload, &asked); err != nil {
		return nil, err
	}
	if a.fit, err = fitTasks(asked, cfg.Memory); err != nil {
		return nil, err
	}
	cfg.Memory, cfg.Threads = a.memory, cmp.Or(cfg.Threads, a.threads)
	if err := a.link.ask(confFrame, map[string]any{"conf": a.added, "program": program}); err != nil {
		return nil, err
	}
	return a, a.await(ctx, doneFrame, nil)
}

// A program is how an executor starts a task. Arguments need not be UTF-8.
type program struct {
	Binary string   `json:"binary"`
	Folder []byte   `json:"folder"` // to run in, if the executor has it
	Args   [][]byte `json:"args"`
}

// pack copies the binary, since Spark reads it again for each new executor, and
// by then it may have been built anew.
func (a *App) pack(binary string) (p program, err error) {
	if binary == "" {
		if binary, err = os.Executable(); err != nil {
			return p, err
		}
	}
	code, err := os.ReadFile(binary)
	if err != nil {
		return p, fmt.Errorf("cannot ship the job's binary: %w", err)
	}
	folder, err := os.Getwd()
	p = program{Binary: filepath.Join(a.dir, "faro-job"), Folder: []byte(folder)}
	for _, arg := range os.Args {
		p.Args = append(p.Args, []byte(arg))
	}
	return p, errors.Join(err, os.WriteFile(p.Binary, code, 0o700), os.WriteFile(filepath.Join(a.dir, "faro.py"), driverSource, 0o600))
}

func findSubmit() (string, error) {
	if home := os.Getenv("SPARK_HOME"); home != "" {
		path, err := exec.LookPath(filepath.Join(home, "bin", "spark-submit"))
		if err != nil {
			return "", fmt.Errorf("SPARK_HOME is not a copy of Spark: %w", err)
		}
		return path, nil
	}
	path, err := exec.LookPath("spark-submit")
	if err != nil {
		return "", errors.New("spark-submit is not on the PATH: set SPARK_HOME to the cluster's Spark, " +
			"or get the same version with pip install pyspark==VERSION")
	}
	return path, nil
}

// launch starts spark-submit, and waits for driver.py to call back.
func (a *App) launch(ctx context.Context, name string, o Options) error {
	submit, err := findSubmit()
	if err != nil {
		return err
	}
	socket := filepath.Join(a.dir, "socket") // in a folder that only this user can enter
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	hangUp := func() { _ = listener.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()

	args := []string{"--deploy-mode", "client", "--conf", "spark.app.name=" + cmp.Or(name, filepath.Base(os.Args[0]))}
	if o.Master != "" {
		args = append(args, "--master", o.Master)
	}
	for _, property := range o.Conf {
		args = append(args, "--conf", property)
	}
	closeLog := func() error { return nil }
	if o.Log != "" {
		file, err := os.Create(o.Log)
		if err != nil {
			return err
		}
		a.log.file, closeLog = file, file.Close
	}
	printed, w := io.Pipe()
	a.submit = exec.Command(submit, append(args, filepath.Join(a.dir, "faro.py"), socket)...)
	a.submit.Env = append(os.Environ(), "SPARK_SUBMIT_OPTS="+quickJVM+os.Getenv("SPARK_SUBMIT_OPTS"))
	a.submit.Stdout, a.submit.Stderr, a.submit.WaitDelay = w, w, time.Second
	if err := a.submit.Start(); err != nil {
		return errors.Join(err, closeLog())
	}
	a.exited = make(chan struct{})
	go func() { _ = w.CloseWithError(a.submit.Wait()) }()
	go func() {
		a.log.read(printed)
		_ = closeLog()
		close(a.exited)
		hangUp()
	}()

	conn, err := listener.Accept()
	if err != nil {
		return a.lost(ctx)
	}
	a.link, a.unwatch = newLink(conn), context.AfterFunc(ctx, a.hangUp)
	return nil
}

// exitTime is how long Spark gets to end an application in good order.
const exitTime = 30 * time.Second

// hangUp tells driver.py to end the application.
func (a *App) hangUp() {
	a.closing.Do(func() {
		if a.link != nil {
			_ = a.link.Close()
		} else if a.exited != nil {
			_ = a.submit.Process.Kill() // it has no application yet
		}
		_ = os.RemoveAll(a.dir) // a leftover is no reason to fail a job
	})
}

// Close ends the application. Unless ctx is done, it waits for that.
func (a *App) Close(ctx context.Context) {
	if a.unwatch != nil {
		a.unwatch()
	}
	if a.hangUp(); a.exited == nil {
		return
	}
	select {
	case <-a.exited:
	case <-ctx.Done():
	case <-time.After(exitTime):
		_ = a.submit.Process.Kill()
		<-a.exited
	}
}

// lost explains why driver.py cannot be reached.
func (a *App) lost(ctx context.Context) error {
	if a.Close(ctx); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("spark-submit ended early (%v). Its last words:\n  %s", a.submit.ProcessState, strings.Join(a.log.tail, "\n  "))
}

func (a *App) receive(ctx context.Context) (kind, []byte, error) {
	k, payload, err := a.link.receive()
	switch {
	case err != nil:
		return k, nil, a.lost(ctx)
	case k == failedFrame:
		return k, nil, errors.New(string(payload))
	}
	return k, payload, nil
}

// await passes use the frames of one kind, until driver.py is done. After a
// failure it ends the application, so that no task goes on writing.
func (a *App) await(ctx context.Context, wanted kind, use func([]byte) error) (err error) {
	for err == nil {
		var k kind
		var payload []byte
		switch k, payload, err = a.receive(ctx); {
		case err != nil:
		case k == doneFrame:
			slots, err := strconv.Atoi(string(payload))
			a.slots = max(slots/a.threads, 1)
			return err
		case k == wanted:
			err = use(payload)
		}
	}
	a.Close(ctx)
	return err
}

// Slots implements engine.Cluster.
func (a *App) Slots() int { return a.slots }

// TaskSize implements engine.Cluster.
func (a *App) TaskSize() int64 { return a.taskSize }

// Run implements engine.Cluster.
func (a *App) Run(ctx context.Context, r engine.Round, done func([]byte) error) error {
	var err error
	if r.Log != nil {
		err = a.link.send(logFrame, r.Log)
	}
	if err = cmp.Or(err, a.link.ask(roundFrame, r)); err != nil {
		return errors.Join(err, a.lost(ctx))
	}
	return a.await(ctx, resultFrame, func(result []byte) error { return done(bytes.Clone(result)) })
}

// Fetch implements engine.Cluster.
func (a *App) Fetch(ctx context.Context, buckets []engine.Buckets, add func([]byte) error) error {
	if err := a.link.ask(fetchFrame, buckets); err != nil {
		return errors.Join(err, a.lost(ctx))
	}
	return a.await(ctx, bundleFrame, func(bundle []byte) error { return unbundle(bundle, add) })
}
