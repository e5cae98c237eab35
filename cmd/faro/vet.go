package main

import (
	"os"

	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/faro-mapreduce/faro/internal/vet"
)

func init() {
	commands["vet"] = command{"check a job's source for kept reused values and shared variables", runVet}
}

// runVet hands over to the analysis driver, which reads the command line and ends the process itself.
func runVet(args []string) int {
	if len(args) == 0 {
		args = []string{"."}
	}
	os.Args = append(os.Args[:1:1], args...)
	singlechecker.Main(vet.Analyzer)
	return 0
}
