//go:build !amd64 || purego

package scan

import "strings"

func spaces(s string) uint64 { return portableSpaces(s) }

func equal(s string, c byte) uint64 { return portableEqual(s, c) }

func index(s string, c byte) int { return strings.IndexByte(s, c) }

func lineEnds(*Ends, string) (n, done int) { return 0, 0 }

func copyField(dst []byte, s string, sep byte) bool { return portableCopyField(dst, s, sep) }
