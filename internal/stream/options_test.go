package stream

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func parseLine(line string) (*job, []string, error) {
	j, o, err := parse(flag.NewFlagSet("", flag.ContinueOnError), strings.Fields(line))
	if err != nil {
		return nil, nil, err
	}
	values, err := j.options.properties()
	if err == nil {
		j.settings, err = j.options.settle(&properties{values: values})
	}
	return j, o.Inputs, err
}

func TestHadoopsSpellings(t *testing.T) {
	conf := filepath.Join(t.TempDir(), "site.xml")
	site := `<configuration><property><name>a</name><value>1</value></property><property><name>mapred.reduce.tasks</name><value>9</value></property></configuration>`
	if err := os.WriteFile(conf, []byte(site), 0o644); err != nil {
		t.Fatal(err)
	}
	j, inputs, err := parseLine("streamjob -input a,{b,c} d -conf " + conf + " -output out -Db=${a}=${none} -input - -D mapreduce.job.reduces=3 -D yarn.any=thing")
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"a", "{b,c}", "d", "-"}; !slices.Equal(inputs, want) {
		t.Errorf("inputs are %q, want %q", inputs, want)
	}
	if b := j.properties.text("b", ""); b != "1=${none}" || j.reducers != 3 {
		t.Errorf("b is %q, and there are %d reducers", b, j.reducers)
	}
}

func TestRefusals(t *testing.T) {
	for options, want := range map[string]string{
		"-mapper wc -l":                              "-l",
		"-mapper python x.py":                        `"x.py" follows no option`,
		"-reducer cat":                               "add -mapper cat",
		"-io typedbytes":                             "typedbytes",
		"-inputformat com.example.In":                "com.example.In",
		"-outputformat com.example.Out":              "com.example.Out",
		"-partitioner com.example.Part":              "com.example.Part",
		"-inputreader StreamXmlRecordReader":         "Java record reader",
		"-fs hdfs://127.0.0.1:1":                     "fs.defaultFS",
		"-numReduceTasks -1":                         "at least 0",
		"-numReduceTasks 70000":                      "at most 65536",
		"-cmdenv X":                                  "name=value",
		"-D x":                                       "name=value",
		"-conf missing.xml":                          "missing.xml",
		"-parts 2":                                   "-numReduceTasks",
		"-skip-bad 1":                                "skip-bad",
		"-D mapred.output.key.comparator.class=a.B":  "a.B",
		"-D stream.map.output.field.separator=":      "cannot be empty",
		"-D mapred.output.compress=yes":              "true or false",
		"-output=":                                   "-input and -output are required",
		"-D mapred.linerecordreader.maxlength=10000": "line.maxlength",
	} {
		if _, _, err := parseLine("-input in -output out " + options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got error %v, want one with %q", options, err, want)
		}
	}
}
