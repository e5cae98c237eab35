package faro_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/faro-mapreduce/faro"
)

const (
	accessACL  = "system.posix_acl_access"
	defaultACL = "system.posix_acl_default"
)

// encodeACL returns an ACL that gives the owner ownerBits and user 4242 userBits.
func encodeACL(ownerBits, userBits uint16) []byte {
	const noID = 0xffffffff
	acl, _ := binary.Append([]byte{2, 0, 0, 0}, binary.LittleEndian, []struct {
		Tag, Bits uint16
		ID        uint32
	}{{0x01, ownerBits, noID}, {0x02, userBits, 4242}, {0x04, 0, noID}, {0x10, userBits, noID}, {0x20, 0, noID}})
	return acl
}

func (s *sandbox) setACL(name, attribute string, acl []byte) {
	s.Helper()
	err := unix.Setxattr(s.path(name), attribute, acl, 0)
	if errors.Is(err, errors.ErrUnsupported) {
		s.Skip("the file system has no ACLs")
	}
	s.check(err)
}

func (s *sandbox) setModes(modes map[string]uint32) {
	s.Helper()
	for name, mode := range modes {
		s.check(unix.Chmod(s.path(name), mode))
	}
}

// describePermissions returns the mode, owner, group and ACLs of each named file.
func (s *sandbox) describePermissions(names ...string) (descriptions []string) {
	s.Helper()
	for _, name := range names {
		var stat unix.Stat_t
		s.check(unix.Stat(s.path(name), &stat))
		description := fmt.Sprintf("%04o %d:%d", stat.Mode&0o7777, stat.Uid, stat.Gid)
		for _, attribute := range []string{accessACL, defaultACL} {
			acl := make([]byte, 256)
			if size, err := unix.Getxattr(s.path(name), attribute, acl); err == nil {
				description += fmt.Sprintf(" %s=%x", attribute, acl[:size])
			}
		}
		descriptions = append(descriptions, description)
	}
	return descriptions
}

func writeDays(days ...string) func(*faro.Job) error {
	return writing(func(job *faro.Job) faro.Dataset[string] {
		return faro.InFolders(faro.FromSlice(job, days), "day", itself)
	})
}

func TestOverwritePreservesPermissions(t *testing.T) {
	names := []string{"out", "out/_SUCCESS", "out/day=mon", "out/day=mon/part-m-00000"}
	for name, configure := range map[string]func(s *sandbox){
		"private": func(s *sandbox) { s.setModes(map[string]uint32{"out": 0o700}) },
		"setgid and sticky": func(s *sandbox) {
			s.setModes(map[string]uint32{"out": 0o3775, "out/day=mon": 0o2770, "out/day=mon/part-m-00000": 0o660})
		},
		"read-only": func(s *sandbox) {
			s.Cleanup(func() { s.setModes(map[string]uint32{"out/day=mon": 0o700, "out/day=tue": 0o700}) })
			s.setModes(map[string]uint32{"out/day=mon": 0o500, "out/day=mon/part-m-00000": 0o400})
		},
		"owner and group": func(s *sandbox) {
			for i, name := range names {
				if err := os.Chown(s.path(name), 4242, 4300+i); err != nil {
					s.Skip(err)
				}
			}
		},
		"ACL": func(s *sandbox) {
			s.setACL("out", accessACL, encodeACL(7, 5))
			s.setACL("out", defaultACL, encodeACL(7, 5))
			s.setACL("out/day=mon/part-m-00000", accessACL, encodeACL(6, 4))
		},
		"default ACL on the parent": func(s *sandbox) { s.setACL(".", defaultACL, encodeACL(7, 7)) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			s.Overwrite = true
			s.run(writeDays("mon"))
			configure(s)
			expected := s.describePermissions(names...)
			s.run(writeDays("mon", "tue"))
			s.equal(s.describePermissions(names...), expected)
			s.equal(s.describePermissions("out/day=tue", "out/day=tue/part-m-00000"), expected[2:])
			s.equal(s.entries(), []string{"out", "tmp"})
		})
	}
}

func TestOverwriteOfEmptyDirectoryInheritsFromIt(t *testing.T) {
	s := newSandbox(t)
	s.Overwrite = true
	for _, name := range []string{"out", "reference"} {
		s.check(os.Mkdir(s.path(name), 0o700))
		_ = os.Chown(s.path(name), -1, 4300) // only root may
		s.setModes(map[string]uint32{name: 0o2770})
		s.setACL(name, defaultACL, encodeACL(7, 5))
	}
	s.write(tree{"reference/part": ""})
	s.run(writeOneLine)
	s.equal(s.describePermissions("out", "out/part-m-00000"), s.describePermissions("reference", "reference/part"))
}

func TestStagedDataIsNoMoreReadableThanReplacedOutput(t *testing.T) {
	for name, mode := range map[string]uint32{"out": 0o700, "out/day=mon": 0o700, "out/day=mon/part-m-00000": 0o600} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			s.Overwrite = true
			s.run(writeDays("mon"))
			s.setModes(map[string]uint32{name: mode})
			s.run(func(job *faro.Job) error {
				s.check(errors.Join(writeDays("mon")(job), faro.Keep(faro.FromSlice(job, []int{1}))))
				return filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
					s.check(err)
					info, err := entry.Info()
					s.check(err)
					switch {
					case entry.IsDir() && path != s.dir && info.Mode()&0o011 == 0:
						return fs.SkipDir
					case !entry.IsDir() && info.Size() > 0 && info.Mode()&0o044 != 0:
						s.Errorf("other users can read %s", path)
					}
					return nil
				})
			})
		})
	}
}

// Cluster tasks may run as another member of the output's group.
func TestRunDirectoryStaysWritableForGroupOfSharedOutput(t *testing.T) {
	s := newSandbox(t)
	s.Overwrite = true
	s.run(writeOneLine)
	s.setModes(map[string]uint32{"out": 0o2770, "out/_SUCCESS": 0o664, "out/part-m-00000": 0o660})
	s.run(func(job *faro.Job) error {
		runs, err := fs.Glob(os.DirFS(s.dir), ".out.faro/run-*")
		s.check(err)
		s.equal(s.describePermissions(runs...), s.describePermissions("out"))
		return writeOneLine(job)
	})
}

func TestOverwriteRejectsSymbolicLinkWithPartName(t *testing.T) {
	s := newSandbox(t)
	s.write(tree{"out/_SUCCESS": "", "data": "user data"})
	s.check(os.Symlink("../data", s.path("out/part-m-00001")))
	s.Overwrite = true
	_ = s.fails(writeOneLine, "part-m-00001", "-overwrite replaces only")
}
