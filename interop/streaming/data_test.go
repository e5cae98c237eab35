//go:build interop

package streaming

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// workFolder returns a folder with the jobs' inputs, and their scripts in ship.
func workFolder(t *testing.T) string {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	lines := func(n int, line func(i int) string) string {
		var text strings.Builder
		for i := range n {
			text.WriteString(line(i) + "\n")
		}
		return text.String()
	}
	word := func() string {
		return pick("a", "Be", "cé", "do", "日本", "🙂", "z") + pick("", "", "n", "st", "rk", "ll")
	}
	prose := lines(1500, func(int) string {
		return strings.Join([]string{word(), word(), word(), word(), word()}[random.IntN(4):], " ")
	})
	order := random.Perm(800)
	files := map[string]string{
		"prose.txt":    prose,
		"prose.txt.gz": gzipped(t, prose),
		"table.tsv": lines(800, func(i int) string {
			return fmt.Sprintf("%s\t%s\t%g", pick("Oslo", "Lima", "Zürich", "Pune", "Accra"), pick("red", "green", "grey", "blue"), float64(order[i]-300)/4)
		}),
		"addresses.txt": lines(200, func(i int) string {
			return fmt.Sprintf("%d.%d.%d.%d", 9+random.IntN(3), random.IntN(12), i, random.IntN(256))
		}),
		"even.txt":    lines(256, func(i int) string { return fmt.Sprintf("%07d", order[i]) }),
		"large.txt":   strings.Repeat(prose, 50),
		"odd.txt":     "\ufeffmark\r\nlone\rreturn\n\n\ttab first\nnot\xff utf-8\tv\tw\nzero\x00byte\nno end",
		"records.txt": "one;;two\nlines;;;;semi;colon;;last",
		"empty.txt":   "",
		"logs/a.log":  "a\n", "logs/b.log": "bb\n", "logs/c.log": "ccc\n", "logs/_hidden": "hidden\n",

		"ship/words.awk": `{ for (i = 1; i <= NF; i++) print $i "\t1" }`,
		"ship/sum.awk":   `$1 != key "" { if (NR > 1) print key "\t" sum; key = $1; sum = 0 } { sum += $2 } END { if (NR) print key "\t" sum }`,
		"ship/aggregate.awk": `{
			print "LongValueSum:sum " $1 "\t" int($3); print "LongValueMax:max " $1 "\t" int($3); print "LongValueMin:min " $1 "\t" int($3)
			print "DoubleValueSum:total " $2 "\t" $3; print "StringValueMax:last " $2 "\t" $1; print "StringValueMin:first " $2 "\t" $1
			print "UniqValueCount:kinds " $1 "\t" int($3 / 10); print "ValueHistogram:spread " $1 "\t" $2
		}`,
		"ship/lengths.py": "#!/usr/bin/env python3\nimport sys\nfor line in sys.stdin.buffer:\n    print(len(line.split()))\n",
		"ship/place.sh":   `printf '%s %s ' "$map_input_start" "$map_input_length"; sed -n '1p;$p'`,
		"ship/env.sh": `#!/bin/sh
			cat
			echo reporter:counter:Group,Name,1 >&2
			env | grep -E '^(GREETING|my_own_name|other|map_input_.*|mapreduce_map_input_.*|mapreduce_job_(name|maps|reduces)|mapred(uce)?_task_(partition|is_?map))=' | sort
			echo "${mapreduce_task_attempt_id#*_*_*_} ${mapred_tip_id#*_*_*_}"`,
	}
	files["ship/pack.zip"], files["ship/pack.tar.gz"] = archives(t)

	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755))
	}
	return dir
}

func archives(t *testing.T) (zipped, tarred string) {
	content := fstest.MapFS{"dir/inner.txt": {Data: []byte("from an archive\n"), Mode: 0o644}}
	var a, b bytes.Buffer
	z, w := zip.NewWriter(&a), tar.NewWriter(&b)
	must(t, z.AddFS(content), z.Close(), w.AddFS(content), w.Close())
	return a.String(), gzipped(t, b.String())
}

func gzipped(t *testing.T, text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := io.WriteString(w, text)
	must(t, err, w.Close())
	return b.String()
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}
