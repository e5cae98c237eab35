//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"
)

const (
	sumByKey          = `awk '{ sum[$1] += $2 } END { for (key in sum) print key "\t" sum[key] }'`
	sumByLowercaseKey = `awk '{ sum[tolower($1)] += $2 } END { for (key in sum) print key "\t" sum[key] }'`
)

func TestStreamCombinerRenamesKeyToAnotherInputKey(t *testing.T) {
	// Among this many keys, the combiner check is unlikely to sample "The".
	var input strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&input, "key%d\t1\nkey%d\t2\n", i, i)
	}
	input.WriteString("the\t1\nThe\t5\n")
	for _, combiner := range []string{"tr T t", sumByLowercaseKey} {
		for _, check := range []string{"true", "false"} {
			args := []string{"-mapper", "cat", "-combiner", combiner, "-reducer", sumByKey, "-D", "faro.combiner.check=" + check}
			streamJob{input: input.String(), args: args}.expectFailure(t, "combiner `"+combiner+"`", `"the\t5"`, "must keep each key")
		}
	}
}

func TestStreamCombinerMayDropKeys(t *testing.T) {
	for _, combiner := range []string{
		"grep ^a",   // exits with 1 on the dropped keys alone
		"head -n 1", // prints one of the dropped keys
		`awk '$1 == "a" { key = $1; sum += $2 } END { print key "\t" sum }'`, // prints an empty key
	} {
		streamJob{input: "a\t1\nb\t2\nc\t3\n", args: []string{"-mapper", "cat", "-combiner", combiner, "-reducer", "grep ^a"}}.expectOutput(t, "a\t1\n")
	}
}
