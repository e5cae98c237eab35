package disk

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strconv"
)

// RemoveAll is [os.RemoveAll], but first renames everything below path. Deleting
// large files is slow, and a glob such as **/*.parquet must not match them
// meanwhile, or after a kill. Each child of path thus leaves its name in one step.
func RemoveAll(ctx context.Context, path string) error {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		if root, err := os.OpenRoot(path); err == nil {
			obscureNames(root, ".")
			_ = root.Close() // nothing was written
		}
	}
	if err := faultsOf(ctx).before("remove", path); err != nil {
		return err
	}
	return os.RemoveAll(path)
}

// obscureNames gives random names to the entries below directory, and makes
// read-only directories writable. It ignores errors, as a full disk must not
// prevent the deletion.
func obscureNames(root *os.Root, directory string) {
	file, err := root.Open(directory)
	if err != nil {
		return
	}
	if info, err := file.Stat(); err == nil && info.Mode()&0o700 != 0o700 {
		_ = file.Chmod(info.Mode() | 0o700)
	}
	entries, _ := file.ReadDir(-1)
	_ = file.Close()
	prefix := rand.Text()
	for i, entry := range entries {
		name, newName := filepath.Join(directory, entry.Name()), filepath.Join(directory, prefix+strconv.Itoa(i))
		if root.Rename(name, newName) == nil {
			name = newName
		}
		if entry.IsDir() {
			obscureNames(root, name)
		}
	}
}
