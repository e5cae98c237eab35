//go:build unix

package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// readOneLine consumes exactly one line, as the shell does not buffer a pipe.
const readOneLine = `sh -c 'read -r line; echo "$line"'`

// repeatRecord returns byteCount bytes of four-byte records.
func repeatRecord(byteCount int) string { return strings.Repeat("k\tv\n", byteCount/4) }

// buildRoleArgs returns the arguments of a job that runs command in the given role.
func buildRoleArgs(role, command string, extra ...string) []string {
	return slices.Concat([]string{"-mapper", "cat", "-" + role, command, "-D", "faro.combiner.check=false"}, extra)
}

func TestStreamUnreadInput(t *testing.T) {
	const limit = 64 << 10
	roles := []string{"mapper", "combiner", "reducer"}
	for _, role := range roles {
		t.Run(role, func(t *testing.T) {
			property := "faro." + role + ".allow.unread.input=true"
			streamJob{input: repeatRecord(4 + limit), args: buildRoleArgs(role, readOneLine)}.expectOutput(t, "k\tv\n")

			// The first count fits in an enlarged pipe, so no write fails.
			for _, unreadBytes := range []int{limit + 4, 2 << 20} {
				input := repeatRecord(4 + unreadBytes)
				streamJob{input: input, args: buildRoleArgs(role, readOneLine)}.
					expectFailure(t, role+" `"+readOneLine+"`", fmt.Sprintf(" %d bytes", unreadBytes), property)
				streamJob{input: input, args: buildRoleArgs(role, readOneLine, "-D", property)}.expectOutput(t, "k\tv\n")
			}

			args := buildRoleArgs(role, readOneLine)
			for _, otherRole := range roles {
				args = append(args, "-D", fmt.Sprintf("faro.%s.allow.unread.input=%t", otherRole, otherRole != role))
			}
			streamJob{input: repeatRecord(2 * limit), args: args}.expectFailure(t, property)
		})
	}
}

func TestStreamUnreadInputFailsHoweverScriptExits(t *testing.T) {
	for _, command := range []string{"true", "false", "sh -c 'sleep 0.2'", "sh -c 'exec <&-; sleep 0.2'", "sh -c 'exec >&-; sleep 0.2'"} {
		streamJob{input: repeatRecord(100_000), args: []string{"-mapper", command, "-D", "stream.non.zero.exit.is.failure=false"}}.
			expectFailure(t, command, " 100000 bytes")
	}
}

func TestStreamBackgroundProcessMayReadInput(t *testing.T) {
	input := repeatRecord(1 << 20)
	streamJob{input: input, args: []string{"-mapper", "sh -c 'exec 3<&0; (sleep 0.2; cat <&3) &'"}}.expectOutput(t, input)
}

func TestStreamMinRecWrittenToEnableSkip(t *testing.T) {
	const property = "stream.minRecWrittenToEnableSkip_="
	input := repeatRecord(1 << 20)
	streamJob{input: input, args: buildRoleArgs("mapper", "true", "-D", property+"0")}.expectOutput(t, "")
	streamJob{input: input, args: buildRoleArgs("mapper", "head -n 2", "-D", property+"2")}.expectOutput(t, "k\tv\nk\tv\n")
	streamJob{input: input, args: buildRoleArgs("mapper", "head -n 2", "-D", property+"3")}.expectFailure(t, "mapper `head -n 2`", "unread")
	streamJob{input: input, args: buildRoleArgs("reducer", "head -n 2", "-D", property+"0")}.expectFailure(t, "reducer `head -n 2`", "unread")
}

// An infiniteReader repeats its content.
type infiniteReader string

func (r infiniteReader) Read(p []byte) (int, error) { return copy(p, r), nil }

func TestStreamUnreadInfiniteInput(t *testing.T) {
	stdin := infiniteReader(repeatRecord(16 << 10))
	streamJob{stdin: stdin, args: buildRoleArgs("mapper", readOneLine)}.expectFailure(t, "at least", "unread")
	streamJob{stdin: stdin, args: buildRoleArgs("mapper", readOneLine, "-D", "faro.mapper.allow.unread.input=true")}.expectOutput(t, "k\tv\n")
}

func TestStreamGrepOnBinaryInput(t *testing.T) {
	if version, _ := exec.Command("grep", "--version").Output(); !strings.HasPrefix(string(version), "grep (GNU grep)") {
		t.Skip("requires GNU grep")
	}
	input := repeatRecord(400_000) + "k\t\x00\n" + repeatRecord(2_000_000)
	for _, role := range []string{"mapper", "combiner", "reducer"} {
		streamJob{input: input, args: buildRoleArgs(role, "grep k", "-cmdenv", "LC_ALL=C")}.expectFailure(t, role+" `grep k`", "grep -a")
		streamJob{input: input, args: buildRoleArgs(role, "grep -a k")}.expectOutput(t, input)
	}
	args := buildRoleArgs("mapper", "grep k", "-cmdenv", "LC_ALL=C", "-D", "faro.mapper.allow.unread.input=true")
	streamJob{input: "k\t\x00\n", args: args}.expectOutput(t, "")
}
