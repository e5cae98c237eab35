// Package permission describes who may access a file, on the local disk and in HDFS.
package permission

import (
	"io/fs"
	"slices"
)

// A Set is the permissions of one file or directory.
type Set struct {
	Mode         fs.FileMode // with fs.ModeDir for a directory
	Owner, Group string      // names, or numeric IDs on the local disk
	// ACL holds the entries of the POSIX access ACL that Mode does not: those of
	// named users and of groups. If it has any, Mode's group bits are the mask.
	ACL        []ACLEntry
	DefaultACL []ACLEntry // complete
}

// An ACLEntry grants Bits, from 0 to 7, to one user, group or class.
type ACLEntry struct {
	Type EntryType
	Name string // empty unless the entry is for a named user or group
	Bits fs.FileMode
}

// An EntryType is the kind of an ACLEntry.
type EntryType int

// The entry types, in the order that an ACL lists them.
const (
	User EntryType = iota
	Group
	Mask
	Other
)

// ModeMask selects the bits of a mode that a Set holds.
const ModeMask = fs.ModeDir | fs.ModePerm | fs.ModeSetgid | fs.ModeSticky

// GetFullACL returns the access ACL, including the entries that Mode holds.
func (s Set) GetFullACL() []ACLEntry {
	owner, group, other := ACLEntry{Type: User, Bits: s.Mode >> 6 & 7}, s.Mode>>3&7, ACLEntry{Type: Other, Bits: s.Mode & 7}
	if len(s.ACL) == 0 {
		return []ACLEntry{owner, {Type: Group, Bits: group}, other}
	}
	return slices.Concat([]ACLEntry{owner}, s.ACL, []ACLEntry{{Type: Mask, Bits: group}, other})
}

// HasEqualACLs reports whether s and other have the same ACL and DefaultACL.
func (s Set) HasEqualACLs(other Set) bool {
	return slices.Equal(s.ACL, other.ACL) && slices.Equal(s.DefaultACL, other.DefaultACL)
}

// DependsOnGroup reports whether another Group would change anybody's access.
func (s Set) DependsOnGroup() bool { return len(s.ACL) > 0 || s.Mode>>3&7 != s.Mode&7 }

// AdmitsAllUsersOf reports whether every user who can enter directory, its owner
// aside, can read s. If it cannot tell, it returns false.
func (s Set) AdmitsAllUsersOf(directory Set) bool {
	required := fs.FileMode(4)
	if s.Mode.IsDir() {
		required = 5
	}
	if !slices.ContainsFunc(s.GetFullACL(), func(entry ACLEntry) bool { return entry.Bits&required != required }) {
		return true
	}
	return s.Group == directory.Group && slices.EqualFunc(s.GetFullACL(), directory.GetFullACL(), func(own, other ACLEntry) bool {
		return own.Type == other.Type && own.Name == other.Name && (other.Bits&1 == 0 || own.Bits&required == required)
	})
}
