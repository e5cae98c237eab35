package main

import (
	"github.com/faro-mapreduce/faro/internal/cli"
	"github.com/faro-mapreduce/faro/internal/stream"
)

func init() {
	commands["stream"] = command{"run a Hadoop Streaming job", func(args []string) int {
		code := stream.Main(args)
		cli.Exit(code) // which passes a Ctrl-C on to the shell
		return code
	}}
}
