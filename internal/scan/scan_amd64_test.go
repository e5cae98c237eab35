//go:build !purego

package scan

import "testing"

func TestWithoutAVX2(t *testing.T) {
	defer func(was bool) { wide = was }(wide)
	wide = false
	TestWholeWindows(t)
	TestEveryLength(t)
}
