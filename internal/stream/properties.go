package stream

import (
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// oldNames gives the names that properties had before Hadoop 0.21.
var oldNames = map[string]string{
	"fs.defaultFS":                                                 "fs.default.name",
	"mapreduce.job.id":                                             "mapred.job.id",
	"mapreduce.job.name":                                           "mapred.job.name",
	"mapreduce.job.queuename":                                      "mapred.job.queue.name",
	"mapreduce.job.maps":                                           "mapred.map.tasks",
	"mapreduce.job.reduces":                                        "mapred.reduce.tasks",
	"mapreduce.job.output.key.comparator.class":                    "mapred.output.key.comparator.class",
	"mapreduce.job.output.group.comparator.class":                  "mapred.output.value.groupfn.class",
	"mapreduce.task.id":                                            "mapred.tip.id",
	"mapreduce.task.attempt.id":                                    "mapred.task.id",
	"mapreduce.task.partition":                                     "mapred.task.partition",
	"mapreduce.task.ismap":                                         "mapred.task.is.map",
	"mapreduce.task.timeout":                                       "mapred.task.timeout",
	"mapreduce.map.maxattempts":                                    "mapred.map.max.attempts",
	"mapreduce.reduce.maxattempts":                                 "mapred.reduce.max.attempts",
	"mapreduce.map.input.file":                                     "map.input.file",
	"mapreduce.map.input.start":                                    "map.input.start",
	"mapreduce.map.input.length":                                   "map.input.length",
	"mapreduce.map.output.compress":                                "mapred.compress.map.output",
	"mapreduce.map.output.compress.codec":                          "mapred.map.output.compression.codec",
	"mapreduce.map.output.key.field.separator":                     "map.output.key.field.separator",
	"mapreduce.partition.keypartitioner.options":                   "mapred.text.key.partitioner.options",
	"mapreduce.partition.keycomparator.options":                    "mapred.text.key.comparator.options",
	"mapreduce.input.fileinputformat.inputdir":                     "mapred.input.dir",
	"mapreduce.input.fileinputformat.input.dir.recursive":          "mapred.input.dir.recursive",
	"mapreduce.input.fileinputformat.split.minsize":                "mapred.min.split.size",
	"mapreduce.input.fileinputformat.split.maxsize":                "mapred.max.split.size",
	"mapreduce.input.keyvaluelinerecordreader.key.value.separator": "key.value.separator.in.input.line",
	"mapreduce.input.lineinputformat.linespermap":                  "mapred.line.input.format.linespermap",
	"mapreduce.input.linerecordreader.line.maxlength":              "mapred.linerecordreader.maxlength",
	"mapreduce.input.pathFilter.class":                             "mapred.input.pathFilter.class",
	"mapreduce.output.fileoutputformat.outputdir":                  "mapred.output.dir",
	"mapreduce.output.fileoutputformat.compress":                   "mapred.output.compress",
	"mapreduce.output.fileoutputformat.compress.codec":             "mapred.output.compression.codec",
	"mapreduce.output.fileoutputformat.compress.type":              "mapred.output.compression.type",
	"mapreduce.output.textoutputformat.separator":                  "mapred.textoutputformat.separator",
	"mapreduce.job.cache.files":                                    "mapred.cache.files",
	"mapreduce.job.cache.archives":                                 "mapred.cache.archives",
}

// properties are a job's settings, each under all of its names. Reading one
// that is malformed notes an error, so that all can be reported at once.
type properties struct {
	values map[string]string
	errs   []error
}

func (p *properties) set(name, value string) {
	if p.values == nil {
		p.values = map[string]string{}
	}
	p.values[name] = value
	for current, old := range oldNames {
		if name == current || name == old {
			p.values[current], p.values[old] = value, value
		}
	}
}

// load adds the properties of a file in the form of core-site.xml.
func (p *properties) load(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var file struct {
		XMLName    xml.Name `xml:"configuration"`
		Includes   []string `xml:"include"`
		Properties []struct {
			Name  string `xml:"name"`
			Value string `xml:"value"`
		} `xml:"property"`
	}
	if err := xml.Unmarshal(data, &file); err != nil {
		return err
	}
	if len(file.Includes) > 0 {
		return errors.New("it includes other files: give each its own -conf")
	}
	for _, property := range file.Properties {
		if property.Value != "" { // as in Hadoop, an empty value sets nothing
			p.set(strings.TrimSpace(property.Name), property.Value)
		}
	}
	return nil
}

var reference = regexp.MustCompile(`\$\{([^}$ ]+)\}`)

// text returns a property with each ${other}, ${env.NAME} and ${user.name} filled
// in. Like Hadoop it stops at a name that it does not know, or after 20.
func (p *properties) text(name, absent string) string {
	value, ok := p.values[name]
	if !ok {
		return absent
	}
	for range 20 {
		at := reference.FindStringSubmatchIndex(value)
		if at == nil {
			break
		}
		other, ok := p.resolve(value[at[2]:at[3]])
		if !ok {
			break
		}
		value = value[:at[0]] + other + value[at[1]:]
	}
	return value
}

func (p *properties) resolve(name string) (value string, ok bool) {
	if variable, ok := strings.CutPrefix(name, "env."); ok {
		return os.LookupEnv(variable)
	}
	if value, ok = p.values[name]; !ok && name == "user.name" {
		if u, err := user.Current(); err == nil {
			return u.Username, true
		}
	}
	return value, ok
}

// word is text without the white space around it.
func (p *properties) word(name, absent string) string { return strings.TrimSpace(p.text(name, absent)) }

func (p *properties) number(name string, absent, least int64) int64 {
	n, err := strconv.ParseInt(p.word(name, strconv.FormatInt(absent, 10)), 10, 64)
	if err != nil || n < least {
		p.refuse(name, fmt.Errorf("it must be a whole number, at least %d", least))
		return absent
	}
	return n
}

func (p *properties) flag(name string, absent bool) bool {
	value := strings.ToLower(p.word(name, strconv.FormatBool(absent)))
	if value != "true" && value != "false" {
		p.refuse(name, errors.New("it must be true or false"))
	}
	return value == "true"
}

func (p *properties) separator(name string) string {
	s := p.text(name, "\t")
	if s == "" {
		p.refuse(name, errors.New("a separator cannot be empty"))
	}
	return s
}

// refuse notes err, if it is one, as the fault of a property.
func (p *properties) refuse(name string, err error) {
	if err != nil {
		p.errs = append(p.errs, fmt.Errorf("%s=%s: %w", name, p.text(name, ""), err))
	}
}

func (p *properties) names() []string { return slices.Sorted(maps.Keys(p.values)) }

var notInVariable = regexp.MustCompile(`[^A-Za-z0-9]`)

// environ returns the properties as scripts see them. Values are cut to limit
// bytes, unless that is negative.
func (p *properties) environ(limit int) (env []string) {
	for _, name := range p.names() {
		value := p.text(name, "")
		if limit >= 0 {
			value = value[:min(len(value), limit)]
		}
		env = append(env, notInVariable.ReplaceAllString(name, "_")+"="+value)
	}
	return env
}
