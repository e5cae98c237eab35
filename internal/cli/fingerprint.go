package cli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
)

// ignoredVariables are the patterns of the environment variables that differ between
// two sessions of one user, or that change no result. docs/resume.md lists them too.
var ignoredVariables = []string{
	"_", "OLDPWD", "PWD", "SHLVL", "TERM", "COLUMNS", "LINES", "SSH_*", "TMUX*", "STY",
	"XDG_SESSION_*", "INVOCATION_ID", "JOURNAL_STREAM", "SYSTEMD_EXEC_PID",
	"GOGC", "GOMAXPROCS", "GOMEMLIMIT",
	"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN",
}

// computeFingerprint hashes the binary, its arguments, its environment and its
// working directory, against which relative paths are resolved.
func (r *Runner) computeFingerprint(args []string) ([]byte, error) {
	executable, executableErr := os.Executable()
	code, readErr := os.ReadFile(executable)
	directory, directoryErr := os.Getwd()
	environment := slices.DeleteFunc(os.Environ(), isIgnoredVariable)
	slices.Sort(environment)

	hash := sha256.New()
	hash.Write(code)
	fmt.Fprintf(hash, "%q %q %q", r.removeOwnFlags(args), environment, directory)
	return hash.Sum(nil), errors.Join(executableErr, readErr, directoryErr)
}

func isIgnoredVariable(assignment string) bool {
	name, _, _ := strings.Cut(assignment, "=")
	return slices.ContainsFunc(ignoredVariables, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // the patterns are valid
		return matched
	})
}

// removeOwnFlags returns args without faro's flags. The engine hashes those that matter.
func (r *Runner) removeOwnFlags(args []string) (programArgs []string) {
	for len(args) > 0 {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		argCount, isOwn := 1, false
		if f := r.flags.Lookup(name); f != nil && args[0][0] == '-' {
			if _, isOwn = f.Value.(ownValue); !hasValue && !isSwitch(f.Value) {
				argCount = min(2, len(args))
			}
		}
		if !isOwn {
			programArgs = append(programArgs, args[:argCount]...)
		}
		args = args[argCount:]
	}
	return programArgs
}
