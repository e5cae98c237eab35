//go:build unix && !linux

package disk

import "github.com/faro-mapreduce/faro/internal/permission"

func getACLs(string) (access, defaults []permission.ACLEntry, err error) { return nil, nil, nil }

func setACLs(string, permission.Set) error { return nil }
