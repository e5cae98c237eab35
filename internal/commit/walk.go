package commit

import (
	"context"
	"iter"
	"path"

	"github.com/faro-mapreduce/faro/internal/store"
)

// walkDirectory yields the entries below root, each directory before its
// contents. Their names are slash-separated and relative to root.
func walkDirectory(ctx context.Context, backend store.Backend, root string) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
			entries, err := backend.ReadDir(ctx, store.Join(root, queue[0]))
			if err != nil {
				yield(store.Entry{}, err)
				return
			}
			for _, entry := range entries {
				if entry.Name = path.Join(queue[0], entry.Name); !yield(entry, nil) {
					return
				} else if entry.Dir {
					queue = append(queue, entry.Name)
				}
			}
		}
	}
}

// listFiles is walkDirectory without the directories.
func listFiles(ctx context.Context, backend store.Backend, root string) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for entry, err := range walkDirectory(ctx, backend, root) {
			if !entry.Dir && !yield(entry, err) {
				return
			}
		}
	}
}
