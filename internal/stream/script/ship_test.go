//go:build unix

package script

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// inFolder moves the test to a folder with the given files.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	must(t, os.CopyFS(".", tree))
}

func output(t *testing.T, w *Workspace, command string) string {
	t.Helper()
	var out strings.Builder
	s := shell("", &out)
	must(t, w.ShipNamed(t.Context(), command))
	var err error
	s.Args, err = w.Command(command)
	must(t, err)
	_, err = w.Run(t.Context(), s)
	must(t, err)
	return out.String()
}

func TestShip(t *testing.T) {
	members := fstest.MapFS{"d/member": {Data: []byte("m")}}
	var zipped, tarred bytes.Buffer
	z := zip.NewWriter(&zipped)
	must(t, z.AddFS(members), z.Close())
	members["link"] = &fstest.MapFile{Data: []byte("d/member"), Mode: fs.ModeSymlink}
	gz := gzip.NewWriter(&tarred)
	tw := tar.NewWriter(gz)
	must(t, tw.AddFS(members), tw.Close(), gz.Close())
	inFolder(t, map[string]string{"a": "1", "lib/.b": "2", "x.zip": zipped.String(), "y.tgz": tarred.String(), "z.7z": "3"})
	must(t, os.Symlink("../a", "lib/link"))

	w := workspace(t)
	must(t, w.Ship(t.Context(), "a#renamed", false), w.Ship(t.Context(), "lib/", false),
		w.Ship(t.Context(), "x.zip", true), w.Ship(t.Context(), "y.tgz#y", true), w.Ship(t.Context(), "z.7z", true))
	elsewhere := workspace(t)
	packed, err := w.Pack()
	must(t, err, elsewhere.Unpack(packed))
	for _, w := range []*Workspace{w, elsewhere} {
		if got := output(t, w, "sh -c 'cat renamed lib/.b lib/link x.zip/d/member y/link z.7z'"); got != "121mm3" {
			t.Errorf("got %q", got)
		}
	}

	output(t, w, "sh -c 'chmod u+w renamed lib/link; echo x >renamed; echo x >lib/link; touch lib/new scratch'")
	if got := output(t, w, "ls"); got != "lib\nrenamed\nx.zip\ny\nz.7z\n" {
		t.Errorf("the next script finds %q", got)
	}
	content, _ := os.ReadFile("a")
	if _, err := os.Stat("lib/new"); err == nil || string(content) != "1" {
		t.Error("a script changed the user's files")
	}
}

func TestShipRefuses(t *testing.T) {
	var escape bytes.Buffer
	tw := tar.NewWriter(&escape)
	must(t, tw.WriteHeader(&tar.Header{Name: "../outside"}), tw.Close())
	inFolder(t, map[string]string{"a": "", "loop/a": "", "escape.tar": escape.String(), "bad.zip": "text"})
	must(t, os.Symlink(".", "loop/self"))
	w := workspace(t)
	must(t, w.Ship(t.Context(), "a", false))
	for uri, want := range map[string]string{
		"missing":    "no such file",
		"loop/a":     "already named a",
		"a#../b":     "no name for a file",
		"loop":       "symbolic link to a folder that holds it",
		"escape.tar": "escapes",
		"bad.zip":    "not a valid zip file",
	} {
		wantError(t, w.Ship(t.Context(), uri, true), want)
	}
}

func TestCommand(t *testing.T) {
	inFolder(t, map[string]string{"elsewhere/cat": "echo mine", "bin/run": "#!/bin/sh\necho ran", "dos": "#!/bin/sh\r\n", "bare": "exit 3"})
	w := workspace(t)
	must(t, w.Ship(t.Context(), "elsewhere/cat", false))
	for command, want := range map[string]string{"cat": "mine\n", "./cat": "mine\n", "bin/run": "ran\n", "sh bin/run": "ran\n"} {
		if got := output(t, w, command); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
	if info, err := os.Stat("bin/run"); err != nil || info.Mode()&0o111 != 0 {
		t.Error("the user's script was made executable")
	}
	if _, err := w.Command("no-such-program -x"); !errors.Is(err, ErrNoProgram) {
		t.Errorf("got error %v", err)
	}

	s := shell(`touch "${mapreduce_task_output_dir#file:}/side"`, io.Discard)
	_, err := w.Run(t.Context(), s)
	wantError(t, err, "wrote side in mapreduce_task_output_dir")
	must(t, w.ShipNamed(t.Context(), "dos"))
	s.Args, err = w.Command("dos")
	must(t, err)
	_, err = w.Run(t.Context(), s)
	wantError(t, err, "#! line")

	must(t, w.ShipNamed(t.Context(), "bare"))
	s.Args, err = w.Command("bare")
	must(t, err)
	_, err = w.Run(t.Context(), s)
	wantError(t, err, "no #! line and so ran in sh, failed")
}
