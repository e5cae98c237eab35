package cli

import (
	"bytes"
	"flag"
	"strings"
	"testing"
)

func TestResumeSeesTheProgramsOwnArguments(t *testing.T) {
	flags := flag.NewFlagSet("job", flag.ContinueOnError)
	flags.Func("word", "", func(string) error { return nil })
	flags.Int("threads", 0, "takes the name from faro")
	var o Options
	o.Register(flags)
	of := func(args string) []byte {
		sum, err := o.computeFingerprint(strings.Fields(args))
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	base := of("-word -quiet in out")
	for args, same := range map[string]bool{
		"-memory 1GiB -word -quiet in --faro.threads=2 -quiet out": true,
		"-word -overwrite in out":                                  false,
		"-word -quiet -threads 2 in out":                           false,
		"-word -quiet in tmp out":                                  false,
	} {
		if bytes.Equal(of(args), base) != same {
			t.Errorf("%s: the same job? want %v", args, same)
		}
	}
}
