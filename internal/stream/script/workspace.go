package script

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Workspace is the temporary folder in which one job's scripts run:
//
//	files/NAME        the job's own copy of a shipped file, folder or archive
//	task-N/work/NAME  a link to it, in the working folder of one script
//	task-N/tmp        the script's TMPDIR
//	task-N/output     its mapreduce_task_output_dir
//
// Once the files are shipped, Run may be called concurrently.
type Workspace struct {
	dir   string
	files *os.Root
	guard *guard

	sourceByName map[string]string // the path that Ship copied to each name in files
}

// NewWorkspace makes a workspace inside tmp.
func NewWorkspace(tmp string) (_ *Workspace, err error) {
	if tmp, err = filepath.Abs(tmp); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(tmp, 0o700); err != nil {
		return nil, err
	}
	w := &Workspace{sourceByName: map[string]string{}}
	if w.dir, err = os.MkdirTemp(tmp, "stream-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			remove(w.dir)
		}
	}()
	if w.guard, err = newGuard(w.dir); err != nil {
		return nil, err
	}
	files := filepath.Join(w.dir, "files")
	if err = os.Mkdir(files, 0o700); err == nil {
		w.files, err = os.OpenRoot(files)
	}
	if err != nil {
		w.guard.close()
		return nil, err
	}
	return w, nil
}

// Close removes the workspace.
func (w *Workspace) Close() {
	_ = w.files.Close() // a folder has nothing to flush
	w.guard.close()
	remove(w.dir)
}

// remove deletes a temporary folder. What it cannot delete is no reason to fail a job.
func remove(dir string) { _ = os.RemoveAll(dir) }

// ErrNoProgram is the cause of an error about a command that cannot be found.
var ErrNoProgram = errors.New("no such program in -files, the current folder or PATH")

// ShipNamed ships the files in the current folder that command names, since in
// Hadoop's local mode scripts see that folder.
func (w *Workspace) ShipNamed(ctx context.Context, command string) error {
	for _, word := range Words(command) {
		if info, err := os.Stat(word); err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(word) {
			continue
		}
		name := filepath.Clean(word)
		if _, err := w.files.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			if err := w.copy(ctx, word, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// Command returns the arguments that run command.
func (w *Workspace) Command(command string) ([]string, error) {
	args := Words(command)
	if len(args) == 0 {
		return nil, errors.New("the command is empty")
	}
	if !filepath.IsAbs(args[0]) {
		if path, err := exec.LookPath(filepath.Join(w.files.Name(), args[0])); err == nil && filepath.IsLocal(args[0]) {
			// Through the task's link, so that the script finds its siblings beside itself.
			args[0] = "." + strings.TrimPrefix(path, w.files.Name())
			return args, nil
		}
	}
	path, err := exec.LookPath(args[0])
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", args[0], ErrNoProgram)
	} else if err != nil {
		return nil, err
	}
	args[0], err = filepath.Abs(path)
	return args, err
}

type taskDir struct{ root string }

func (d taskDir) work() string   { return filepath.Join(d.root, "work") }
func (d taskDir) tmp() string    { return filepath.Join(d.root, "tmp") }
func (d taskDir) output() string { return filepath.Join(d.root, "output") }

func (w *Workspace) newTaskDir() (d taskDir, err error) {
	if d.root, err = os.MkdirTemp(w.dir, "task-"); err != nil {
		return d, err
	}
	for _, dir := range []string{d.work(), d.tmp(), d.output()} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			return d, err
		}
	}
	shipped, err := os.ReadDir(w.files.Name())
	if err != nil {
		return d, err
	}
	for _, entry := range shipped {
		name := entry.Name()
		if err := os.Symlink(filepath.Join(w.files.Name(), name), filepath.Join(d.work(), name)); err != nil {
			return d, err
		}
	}
	return d, nil
}

// environ returns the whole environment of a script that runs in d.
func (d taskDir) environ(added []string) []string {
	output := "file:" + filepath.ToSlash(d.output())
	return slices.Concat(os.Environ(), []string{
		"PWD=" + d.work(), "TMPDIR=" + d.tmp(),
		"mapreduce_task_output_dir=" + output, "mapred_work_output_dir=" + output,
	}, added)
}

// refuseSideFiles keeps files that Hadoop would publish from vanishing unnoticed.
func (d taskDir) refuseSideFiles() error {
	if left, _ := os.ReadDir(d.output()); len(left) > 0 {
		return fmt.Errorf("wrote %s in mapreduce_task_output_dir, but faro publishes only what a script prints", left[0].Name())
	}
	return nil
}
