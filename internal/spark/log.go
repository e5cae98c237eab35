package spark

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// A submitLog reads what spark-submit prints, most of which users need not see.
type submitLog struct {
	file    io.Writer // gets all of it
	notices io.Writer
	tail    []string
}

var (
	chatter = regexp.MustCompile(`^\s+(at|\.\.\.) |^\S+ \S+ (INFO|DEBUG) |^\s*$`)
	// These are Spark's warnings while it waits, which it will do for ever.
	stalls = []string{"Initial job has not accepted any resources", "Failed to connect to master"}
)

const tailLines = 12

func (l *submitLog) read(r io.Reader) {
	told := map[string]bool{}
	for lines := bufio.NewReader(io.TeeReader(r, tolerant{l.file})); ; {
		line, err := lines.ReadString('\n')
		if line = strings.TrimRight(line, "\r\n"); !chatter.MatchString(line) {
			l.tail = append(l.tail[max(0, len(l.tail)+1-tailLines):], line)
		}
		for _, stall := range stalls {
			if i := strings.Index(line, stall); i >= 0 && !told[stall] {
				told[stall] = true
				fmt.Fprintf(l.notices, "Spark: %s\n", line[i:])
			}
		}
		if err != nil {
			return
		}
	}
}

// A log that cannot be written must not block spark-submit.
type tolerant struct{ io.Writer }

func (t tolerant) Write(p []byte) (int, error) {
	_, _ = t.Writer.Write(p)
	return len(p), nil
}
