package hdfs

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/colinmarc/hdfs/v2"

	"github.com/faro-mapreduce/faro/internal/permission"
)

// aclEntryTypes is indexed by permission.EntryType.
var aclEntryTypes = []hdfs.AclEntryType{hdfs.AclUserEntry, hdfs.AclGroupEntry, hdfs.AclMaskEntry, hdfs.AclOtherEntry}

func (s *fileSystem) GetPermissions(ctx context.Context, url string) (set permission.Set, err error) {
	err = do(ctx, "stat", url, func(name string) error {
		info, err := s.client.Stat(name)
		if err != nil {
			return err
		}
		status := info.Sys().(*hdfs.FileStatus)
		set = permission.Set{Mode: info.Mode() & permission.ModeMask, Owner: status.GetOwner(), Group: status.GetGroup()}
		acl, err := s.client.GetAclStatus(name)
		if isACLDisabled(err) {
			return nil
		} else if err != nil {
			return err
		}
		for _, entry := range acl.Entries {
			entries := &set.ACL
			if entry.Scope == hdfs.AclDefaultScope {
				entries = &set.DefaultACL
			}
			entryType := permission.EntryType(slices.Index(aclEntryTypes, entry.Type))
			*entries = append(*entries, permission.ACLEntry{Type: entryType, Name: entry.Name, Bits: entry.Permissions})
		}
		return nil
	})
	return set, err
}

func (s *fileSystem) SetOwner(ctx context.Context, url, owner, group string) error {
	return do(ctx, "chown", url, func(name string) error { return s.client.Chown(name, owner, group) })
}

func (s *fileSystem) SetAccess(ctx context.Context, url string, set permission.Set) error {
	return do(ctx, "chmod", url, func(name string) error {
		// SetAcl keeps an inherited default ACL unless it is given another.
		if err := s.client.RemoveAcl(name); err != nil && !isACLDisabled(err) {
			return err
		}
		if len(set.ACL)+len(set.DefaultACL) > 0 {
			entries := slices.Concat(convertACL(set.GetFullACL(), hdfs.AclAccessScope), convertACL(set.DefaultACL, hdfs.AclDefaultScope))
			if err := s.client.SetAcl(name, entries); err != nil {
				return err
			}
		}
		return s.client.Chmod(name, set.Mode)
	})
}

func convertACL(entries []permission.ACLEntry, scope hdfs.AclEntryScope) (converted []hdfs.AclEntry) {
	for _, entry := range entries {
		converted = append(converted, hdfs.AclEntry{Scope: scope, Type: aclEntryTypes[entry.Type], Name: entry.Name, Permissions: entry.Bits})
	}
	return converted
}

// isACLDisabled reports whether err is the name node's reply under dfs.namenode.acls.enabled=false.
func isACLDisabled(err error) bool {
	var remote hdfs.Error
	return errors.As(err, &remote) && strings.HasSuffix(remote.Exception(), ".AclException")
}
