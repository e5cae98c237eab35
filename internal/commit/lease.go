package commit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"time"

	"github.com/faro-mapreduce/faro/internal/store"
)

// A leaseTerm is how long a run may show no sign of life before another takes
// its claim. A live run shows one six times in a term.
const leaseTerm = 30 * time.Second

// WithLeaseTerm returns a context under which claims in remote stores last for
// term, so that tests need not wait for a dead run's to end.
func WithLeaseTerm(ctx context.Context, term time.Duration) context.Context {
	return context.WithValue(ctx, termKey{}, term)
}

type termKey struct{}

var errLost = errors.New("another job took it over, as this one showed no sign of life")

type leaseStore interface {
	store.Writable
	store.Board
}

// A lease is the claim on a remote output: a note that names the run, and that
// only one run can create. The holder keeps rewriting the alive note in its own
// folder. A newcomer watches that for a term, which needs no shared clock.
//
// Several newcomers may find the same holder dead. The one that creates the note
// heir in the dead run's folder takes over. That note is a claim like the first,
// so an heir that dies has an heir in turn.
type lease struct {
	store leaseStore
	path  string
	run   string
	term  time.Duration
	stop  func() // ends the heartbeat and waits for it
}

func takeLease(ctx context.Context, s leaseStore, path, run string, clearDead func(context.Context) error) (claim, error) {
	l := &lease{store: s, path: path, run: run, term: leaseTerm, stop: func() {}}
	if term, ok := ctx.Value(termKey{}).(time.Duration); ok {
		l.term = term
	}
	cleanup := context.WithoutCancel(ctx)
	inherited, err := l.take(ctx, path)
	if err != nil {
		if !inherited && l.verify(cleanup) == nil { // the note was written, but the answer lost
			err = errors.Join(err, s.Remove(cleanup, path))
		}
		return nil, err
	}
	if err = s.Put(ctx, store.Join(run, aliveName), "0"); err == nil {
		l.startHeartbeat(cleanup)
		err = clearDead(ctx)
	}
	if err == nil {
		return l, nil
	}
	if inherited { // the claim has to stay, since it may be all that marks half an output
		l.stop()
		return nil, err
	}
	return nil, errors.Join(err, l.release(cleanup, func() error { return s.RemoveAll(cleanup, run) }))
}

// take puts this run's name in the note at claim, and reports whether a dead
// run's was there.
func (l *lease) take(ctx context.Context, claim string) (inherited bool, err error) {
	id := path.Base(l.run)
	for {
		if err := l.store.PutNew(ctx, claim, id); !errors.Is(err, fs.ErrExist) {
			return false, err
		}
		holder, err := l.store.Get(ctx, claim)
		if err == nil && holder == id { // a retry met our own note
			return false, nil
		}
		if err == nil {
			err = l.awaitDeath(ctx, claim, holder)
		}
		if errors.Is(err, fs.ErrNotExist) { // the holder has ended
			if err := store.Sleep(ctx, l.term/300); err != nil {
				return false, err
			}
			continue
		} else if err != nil {
			return false, err
		}
		heir := store.Join(l.folderOf(holder), "heir")
		if _, err := l.take(ctx, heir); err != nil {
			return true, err
		}
		// An earlier heir may have come, cleared that folder, and even gone.
		if now, err := l.store.Get(ctx, claim); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return true, err
		} else if err != nil || now != holder {
			return true, errors.Join(ErrBusy, l.store.RemoveAll(ctx, l.folderOf(holder)))
		}
		return true, l.store.Put(ctx, claim, id)
	}
}

// folderOf returns the folder of the run that a note names. A note can be empty,
// where creating and writing it are two steps, or damaged.
func (l *lease) folderOf(holder string) string {
	if ok, _ := path.Match(runPrefix+"*", holder); !ok {
		holder = runPrefix
	}
	return store.Join(store.Parent(l.run), holder)
}

// awaitDeath returns nil after a term without a sign of life from the holder.
func (l *lease) awaitDeath(ctx context.Context, claim, holder string) error {
	const looks = 30
	var first string
	for i := range looks + 1 {
		beat, err := l.store.Get(ctx, store.Join(l.folderOf(holder), aliveName))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		now, err := l.store.Get(ctx, claim)
		if err != nil {
			return err
		}
		if i == 0 {
			first = beat
		}
		if now != holder || beat != first {
			return ErrBusy
		}
		if err := store.Sleep(ctx, l.term/looks); err != nil {
			return err
		}
	}
	return nil
}

func (l *lease) startHeartbeat(ctx context.Context) {
	quit, done := make(chan struct{}), make(chan struct{})
	l.stop = func() {
		close(quit)
		<-done
	}
	go func() {
		defer close(done)
		for beat := 1; ; beat++ {
			select {
			case <-quit:
				return
			case <-time.After(l.term / 6):
			}
			// A beat that fails is made up for by the next, and verify has the
			// last word. One in flight is not cancelled by stop, as it might
			// still land after the folder is cleared.
			ctx, cancel := context.WithTimeout(ctx, leaseTerm/2)
			if !errors.Is(l.verify(ctx), errLost) {
				_ = l.store.Put(ctx, store.Join(l.run, aliveName), strconv.Itoa(beat))
			}
			cancel()
		}
	}()
}

func (l *lease) verify(ctx context.Context) error {
	holder, err := l.store.Get(ctx, l.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && holder != path.Base(l.run) {
		return errLost
	}
	return err
}

// release keeps the claim if clean fails, so that the next run takes over.
func (l *lease) release(ctx context.Context, clean func() error) error {
	l.stop()
	if err := clean(); err != nil {
		return fmt.Errorf("clear away %s: %w", l.run, err)
	}
	if err := l.verify(ctx); errors.Is(err, errLost) {
		return nil
	} else if err != nil {
		return err
	}
	return l.store.Remove(ctx, l.path)
}

func (l *lease) abandon() { l.stop() }
