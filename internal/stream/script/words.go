package script

import "strings"

// Words splits a command as Hadoop does, which is not as a shell does. Words end
// at spaces and at every opening or closing quote; nothing else is special, and
// empty words vanish.
func Words(command string) []string {
	var words []string
	for command != "" {
		ends := ` '"`
		if c := command[0]; c == '\'' || c == '"' {
			ends, command = command[:1], command[1:]
		}
		n := strings.IndexAny(command, ends)
		if n < 0 {
			n = len(command)
		}
		if n > 0 {
			words = append(words, command[:n])
		}
		// A space or closing quote is used up; an opening quote is left for the next turn.
		if command = command[n:]; command != "" && (len(ends) == 1 || command[0] == ' ') {
			command = command[1:]
		}
	}
	return words
}
