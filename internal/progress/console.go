// Package progress shows how far a running job has come.
package progress

import (
	"io"
	"strings"
	"sync"
	"unicode/utf8"
)

// A Console is a stream of messages, below which one line may keep changing. It
// needs nothing of a terminal but the carriage return, and never moves up, so it
// cannot wipe out what others have printed.
type Console struct {
	mu      sync.Mutex
	out     io.Writer
	width   int  // of the changing line, as it is on the screen
	midLine bool // a message has not ended its line yet
}

// NewConsole returns a console that writes to out.
func NewConsole(out io.Writer) *Console { return &Console{out: out} }

// Write prints p in the place of the changing line.
func (c *Console) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.draw("")
	c.midLine = p[len(p)-1] != '\n'
	return c.out.Write(p)
}

// show replaces the changing line, which must fit the screen.
func (c *Console) show(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.midLine {
		c.draw(line)
	}
}

func (c *Console) draw(line string) {
	width := utf8.RuneCountInString(line)
	if width > 0 || c.width > 0 {
		_, _ = io.WriteString(c.out, "\r"+line+strings.Repeat(" ", max(c.width-width, 0))+"\r") // progress can be done without
	}
	c.width = width
}
