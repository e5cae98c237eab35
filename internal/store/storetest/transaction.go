package storetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/commit"
	"github.com/faro-mapreduce/faro/internal/disk"
	"github.com/faro-mapreduce/faro/internal/store"
)

// A transactionCase is a job with two outputs: "out", which is OUTPUT, and "side".
type transactionCase struct {
	fault       fault
	overwrite   bool
	localOutput string // the output that is on the local disk, if any
}

// TransactionFaults breaks each call to the remote store that holds root in turn,
// in a job with two outputs.
func TransactionFaults(t *testing.T, root string) {
	runTransactionCases(t, root, transactionCase{killed, false, ""}, transactionCase{killed, true, ""}, transactionCase{unanswered, true, ""})
}

// MixedTransactionFaults is TransactionFaults with one output on the local disk.
func MixedTransactionFaults(t *testing.T, root string) {
	runTransactionCases(t, root, transactionCase{killed, true, "out"}, transactionCase{killed, false, "side"})
}

func runTransactionCases(t *testing.T, root string, cases ...transactionCase) {
	for _, c := range cases {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			localRoot := t.TempDir()
			for n, reached := 1, true; reached; n++ {
				name := fmt.Sprint("TransactionFaults/", c.fault, c.overwrite, c.localOutput, n)
				reached = c.breakCall(folder{t, store.Join(root, name)}, folder{t, store.Join(localRoot, name)}, n)
			}
		})
	}
}

// breakCall reports whether the job made as many as n calls.
func (c transactionCase) breakCall(remote, local folder, n int) bool {
	t := remote.t
	b := &broken{Writable: remote.backend().(store.Writable), real: remote.path, kind: c.fault}
	outputs := map[string]string{"out": store.Join(b.register(), "out"), "side": store.Join(b.url, "side")}
	outputs[c.localOutput] = local.join(c.localOutput)
	runJob := func(ctx context.Context, line string) error {
		return runTwoOutputJob(ctx, faro.Config{Output: outputs["out"], Overwrite: c.overwrite}, outputs["side"], line)
	}
	readFiles := func() files {
		all := remote.all()
		maps.Copy(all, local.all())
		return all
	}
	for name, text := range getTwoOutputs("old") {
		if c.overwrite && path.Dir(name) == c.localOutput {
			local.put(files{name: text})
		} else if c.overwrite {
			remote.put(files{name: text})
		}
	}

	b.at = int64(n)
	ctx := disk.WithFaults(t.Context(), func(_, _ string) error { return b.do(func() error { return nil }) })
	err := runJob(commit.WithLeaseTerm(ctx, time.Hour), "new")
	if err != nil && !errors.Is(err, errInjected) {
		t.Fatalf("call %d: the error does not wrap its cause: %v", n, err)
	}
	reached := b.calls.Load() >= b.at

	visible := readFiles()
	maps.DeleteFunc(visible, func(name, _ string) bool { return strings.Contains(name, "faro/") || path.Base(name) == store.Claim })
	_, hasSuccess := visible["out/_SUCCESS"]
	committed := maps.Equal(visible, getTwoOutputs("new"))
	if !committed && (err == nil || hasSuccess && !maps.Equal(visible, getTwoOutputs("old"))) {
		t.Fatalf("call %d: after error %v, the outputs are %q", n, err, visible)
	}

	b.at, b.kind = 0, refused // repairs the store under the same URL
	err = runJob(commit.WithLeaseTerm(t.Context(), 6*time.Millisecond), "new")
	if err != nil && (!committed || c.overwrite || !errors.Is(err, commit.ErrExists)) {
		t.Fatalf("call %d: the rerun failed: %v", n, err)
	}
	if all := readFiles(); !maps.Equal(all, getTwoOutputs("new")) {
		t.Fatalf("call %d: the rerun left %q", n, all)
	}
	return reached
}

func getTwoOutputs(line string) files {
	return files{"out/_SUCCESS": "", "out/part-m-00000": line + "\n", "side/_SUCCESS": "", "side/part-m-00000": line + "\n"}
}

// RecoveryAfterUserWrite kills a job between the swaps of its two outputs, and
// checks that the rerun keeps a part that a user has replaced since.
func RecoveryAfterUserWrite(t *testing.T, root string) {
	for n := 1; ; n++ {
		f := folder{t, store.Join(root, fmt.Sprint("RecoveryAfterUserWrite/", n))}
		b := &broken{Writable: f.backend().(store.Writable), real: f.path, kind: killed, at: int64(n)}
		output, side := store.Join(b.register(), "out"), store.Join(b.url, "side")
		if runTwoOutputJob(commit.WithLeaseTerm(t.Context(), time.Hour), faro.Config{Output: output}, side, "new") == nil {
			t.Fatal("no kill came between the swaps")
		}
		if _, published := f.all()["side/_SUCCESS"]; !published {
			continue
		}
		f.put(files{"side/part-m-00000": "user data"})
		b.at, b.kind = 0, refused
		err := runTwoOutputJob(commit.WithLeaseTerm(t.Context(), 6*time.Millisecond), faro.Config{Output: output}, side, "new")
		wantError(t, err, "already exists")
		f.want(files{"side/_SUCCESS": "", "side/part-m-00000": "user data"})
		return
	}
}

func runTwoOutputJob(ctx context.Context, cfg faro.Config, side, line string) error {
	cfg.Threads = 1
	_, err := faro.Run(ctx, cfg, func(job *faro.Job) error {
		faro.WriteText(faro.FromSlice(job, []string{line}), job.Output)
		faro.WriteText(faro.FromSlice(job, []string{line}), side)
		return nil
	})
	return err
}
