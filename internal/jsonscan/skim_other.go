//go:build !amd64 || purego

package jsonscan

func skim(_ []lead, _ string, at int) (passed, start, end int) { return 0, at, at }
