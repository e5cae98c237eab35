package disk

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"math/bits"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/faro-mapreduce/faro/internal/permission"
)

// Linux stores each POSIX ACL in an extended attribute: a 4-byte version, and for
// each entry a 2-byte tag, 2 bytes of permission bits and a 4-byte ID.
const (
	accessACLAttribute  = "system.posix_acl_access"
	defaultACLAttribute = "system.posix_acl_default"
	aclVersion          = 2
	aclHeaderSize       = 4
	aclEntrySize        = 8
)

type aclTag struct {
	entryType permission.EntryType
	isNamed   bool
}

// aclTags holds the meaning of the tag 1<<i at index i.
var aclTags = []aclTag{
	{permission.User, false}, {permission.User, true}, {permission.Group, false}, {permission.Group, true},
	{permission.Mask, false}, {permission.Other, false},
}

func getACLs(path string) (access, defaults []permission.ACLEntry, err error) {
	if access, err = readACL(path, accessACLAttribute); err != nil {
		return nil, nil, err
	}
	access = slices.DeleteFunc(access, func(entry permission.ACLEntry) bool { return entry.Name == "" && entry.Type != permission.Group })
	defaults, err = readACL(path, defaultACLAttribute)
	return access, defaults, err
}

func setACLs(path string, set permission.Set) error {
	var access []permission.ACLEntry
	if len(set.ACL) > 0 {
		access = set.GetFullACL()
	}
	if err := writeACL(path, accessACLAttribute, access); err != nil || !set.Mode.IsDir() {
		return err
	}
	return writeACL(path, defaultACLAttribute, set.DefaultACL)
}

func isACLAbsent(err error) bool {
	return errors.Is(err, unix.ENODATA) || errors.Is(err, errors.ErrUnsupported)
}

func readACL(path, attribute string) (entries []permission.ACLEntry, _ error) {
	size, err := unix.Getxattr(path, attribute, nil)
	data := make([]byte, max(size, 0))
	if err == nil {
		size, err = unix.Getxattr(path, attribute, data)
	}
	if isACLAbsent(err) {
		return nil, nil
	} else if err != nil {
		return nil, &fs.PathError{Op: "read ACL of", Path: path, Err: err}
	}
	for offset := aclHeaderSize; offset+aclEntrySize <= size; offset += aclEntrySize {
		field := data[offset:]
		tag := aclTags[bits.TrailingZeros16(binary.LittleEndian.Uint16(field))]
		entry := permission.ACLEntry{Type: tag.entryType, Bits: fs.FileMode(binary.LittleEndian.Uint16(field[2:]))}
		if tag.isNamed {
			entry.Name = formatID(binary.LittleEndian.Uint32(field[4:]))
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// writeACL removes the ACL if entries is empty.
func writeACL(path, attribute string, entries []permission.ACLEntry) (err error) {
	data := binary.LittleEndian.AppendUint32(nil, aclVersion)
	for _, entry := range entries {
		data = binary.LittleEndian.AppendUint16(data, 1<<slices.Index(aclTags, aclTag{entry.Type, entry.Name != ""}))
		data = binary.LittleEndian.AppendUint16(data, uint16(entry.Bits))
		data = binary.LittleEndian.AppendUint32(data, uint32(parseID(entry.Name)))
	}
	if len(entries) > 0 {
		err = unix.Lsetxattr(path, attribute, data, 0)
	} else if err = unix.Lremovexattr(path, attribute); isACLAbsent(err) {
		return nil
	}
	if err != nil {
		return &fs.PathError{Op: "set ACL of", Path: path, Err: err}
	}
	return nil
}
