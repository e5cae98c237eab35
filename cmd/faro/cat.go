package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/faro-mapreduce/faro/internal/cli"
	"github.com/faro-mapreduce/faro/internal/compress"
	"github.com/faro-mapreduce/faro/internal/input"
	"github.com/faro-mapreduce/faro/internal/parquet"
	"github.com/faro-mapreduce/faro/internal/seqfile"
	"github.com/faro-mapreduce/faro/internal/store"
	_ "github.com/faro-mapreduce/faro/store/all" // for every command
)

func init() {
	commands["cat"] = command{"print compressed files, SequenceFiles and Parquet as text", func(args []string) int {
		return cat(context.Background(), args, os.Stdout, os.Stderr)
	}}
}

const catUsage = `Usage: faro cat [flags] PATH...

Prints files, folders and globs: text without its compression, a SequenceFile
as key<TAB>value lines, and Parquet as JSON Lines.
`

func cat(ctx context.Context, args []string, stdout, stderr io.Writer) (exitCode int) {
	flags := flag.NewFlagSet("faro cat", flag.ContinueOnError)
	encoding := flags.String("encoding", "", "convert text from the encoding `NAME` to UTF-8")
	paths, err := cli.Parse(flags, args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, catUsage, cli.Help(flags))
		return 0
	}
	if err == nil && len(paths) == 0 {
		err = errors.New("no path was given")
	}
	if err = cmp.Or(err, input.Options{Encoding: *encoding}.Check()); err != nil {
		fmt.Fprintf(stderr, "faro cat: %v\n\n%s%s", err, catUsage, cli.Help(flags))
		return 2
	}

	out := bufio.NewWriterSize(stdout, 64<<10)
	files, err := store.List(ctx, paths)
	for i := 0; i < len(files) && err == nil; i++ {
		err = printFile(ctx, out, files[i], *encoding)
	}
	if err = cmp.Or(err, out.Flush()); err != nil {
		fmt.Fprintln(stderr, "faro cat:", err)
		return 1
	}
	return 0
}

// printFile tells formats apart by their first bytes, as Hadoop's fs -text does.
func printFile(ctx context.Context, w io.Writer, f store.File, encoding string) (err error) {
	file, err := input.Decoded(ctx, f, cmp.Or(encoding, "utf-8"))
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	content := bufio.NewReader(file)
	head, err := content.Peek(5)
	if err != nil && err != io.EOF {
		return err
	}
	switch head := string(head); {
	case strings.HasPrefix(head, seqfile.Magic):
		err = seqfile.Print(w, content)
	case head == parquet.Magic+"\x15": // which starts a page header or a footer, and no text
		var table parquet.File
		if err = table.Open(ctx, f); err == nil {
			err = table.Print(w)
		}
		err = cmp.Or(err, table.Close())
	case strings.HasPrefix(head, "\x1f\x8b"):
		err = gunzip(w, content)
	default:
		_, err = content.WriteTo(w)
		return err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

func gunzip(w io.Writer, r io.Reader) error {
	text, err := compress.ByPath(".gz").NewReader(r)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, text)
	return cmp.Or(err, text.Close())
}
