package storetest

import (
	"errors"
	"io/fs"
	"reflect"
	"testing"

	"github.com/faro-mapreduce/faro"
	"github.com/faro-mapreduce/faro/internal/permission"
	"github.com/faro-mapreduce/faro/internal/store"
)

// testPermissions is for remote file systems. The root package tests the local disk.
func testPermissions(t *testing.T, f folder) {
	fsys, ok := f.backend().(store.FileSystem)
	if !ok {
		t.Skip("not a remote file system")
	}
	runJob := func() error {
		_, err := faro.Run(t.Context(), faro.Config{Output: f.join("out"), Overwrite: true}, func(job *faro.Job) error {
			faro.WriteText(faro.FromSlice(job, []string{"a"}), job.Output)
			return nil
		})
		return err
	}
	acl := []permission.ACLEntry{{Type: permission.User, Name: "auditor", Bits: 5}, {Type: permission.Group}}
	expected := map[string]permission.Set{
		"out":              {Mode: fs.ModeDir | fs.ModeSticky | 0o750, ACL: acl, DefaultACL: permission.Set{Mode: 0o750, ACL: acl}.GetFullACL()},
		"out/part-m-00000": {Mode: 0o600},
		"out/_SUCCESS":     {Mode: 0o650, ACL: acl},
	}
	must(t, runJob())
	for name, set := range expected {
		set.Owner, set.Group = "etl", "analysts"
		expected[name] = set
		must(t, errors.Join(fsys.SetOwner(t.Context(), f.join(name), set.Owner, set.Group), fsys.SetAccess(t.Context(), f.join(name), set)))
	}
	must(t, runJob())
	for name, set := range expected {
		if actual, err := fsys.GetPermissions(t.Context(), f.join(name)); err != nil || !reflect.DeepEqual(actual, set) {
			t.Errorf("%s has permissions %+v, error %v; expected %+v", name, actual, err, set)
		}
	}
}
