//go:build interop && linux

package report

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

//go:embed testdata/inspect.js
var inspectScript string

// A view is a page in a window. inspect.js fills in what it sees there.
type view struct {
	Page, Scheme string
	Width        int

	Text, Title string
	Headings    []string
	Tags        []string
	Dark        bool
	Contrast    float64 // the lowest of any text
	Overflow    int
	Nodes       int
	Tasks       int
}

const hostile = `"'><img src=x onerror=alert(1)><script>&amp;`

func TestPageInChromium(t *testing.T) {
	page := func(input string, wantCode int) string {
		cmd := job(t, hostile, input, "-report", "run.html", "-parts", "3", "-threads", "1")
		if said, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != wantCode {
			t.Fatalf("%v\n%s", cmd.ProcessState, said)
		}
		text, err := os.ReadFile(filepath.Join(cmd.Dir, "run.html"))
		must(t, err)
		return string(text)
	}
	input := strings.Repeat(hostile+"\n", 1000) + strings.Repeat(strings.Repeat("wide", 45)+"\n", 50)
	succeeded, failed := page(input, 0), page(input+"bad "+hostile+"\n", 1)

	var views []view
	for _, page := range []string{succeeded, failed} {
		for _, scheme := range []string{"light", "dark"} {
			views = append(views, view{Page: page, Scheme: scheme, Width: 1200}, view{Page: page, Scheme: scheme, Width: 360})
		}
	}
	for _, v := range inspect(t, views) {
		t.Run(fmt.Sprintf("failed %t %s %d", v.Page == failed, v.Scheme, v.Width), func(t *testing.T) {
			headings := []string{"What held it back", "Graph", "Timeline", "Stages", "Counters", "Combiner check", "Hottest keys", "Output partitions"}
			texts := []string{"Succeeded", "passed its check", hostile + ".out/plain/part-r-00002", fmt.Sprintf("%q", hostile)}
			if v.Page == failed {
				headings, texts = headings[1:5], []string{"Failed", hostile + ":1051: bad " + hostile}
			}
			for _, heading := range headings {
				if !slices.Contains(v.Headings, heading) {
					t.Errorf("%q is not among %q", heading, v.Headings)
				}
			}
			for _, text := range texts {
				if !strings.Contains(v.Text, text) {
					t.Errorf("%q is not shown in:\n%s", text, v.Text)
				}
			}
			if !strings.HasPrefix(v.Title, hostile) || slices.Contains(v.Tags, "img") || slices.Contains(v.Tags, "script") {
				t.Errorf("text became markup: the title is %q, and the elements are %q", v.Title, v.Tags)
			}
			if v.Dark != (v.Scheme == "dark") || v.Contrast < 4.5 {
				t.Errorf("dark is %t, and the lowest contrast %.1f", v.Dark, v.Contrast)
			}
			if v.Overflow > 0 || v.Nodes != 8 || v.Tasks == 0 {
				t.Errorf("the page is %d pixels too wide, and draws %d nodes and %d tasks", v.Overflow, v.Nodes, v.Tasks)
			}
		})
	}
}

// inspect shows each view in a frame of one local page, which Chromium prints.
func inspect(t *testing.T, views []view) (seen []view) {
	dir := t.TempDir()
	data, err := json.Marshal(views) // escapes "<"
	must(t, err)
	frames := filepath.Join(dir, "frames.html")
	must(t, os.WriteFile(frames, fmt.Appendf(nil, `<!doctype html><meta charset="utf-8"><body><script>%s; inspect(%s)</script>`, inspectScript, data), 0o666))

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir=" + filepath.Join(dir, "profile"), "--dump-dom",
	}
	if os.Geteuid() == 0 { // it will not start otherwise
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("FARO_CHROMIUM"), "chromium"), append(args, "file://"+frames)...).Output()
	must(t, err)
	_, result, _ := strings.Cut(string(dom), "<output>")
	result, _, _ = strings.Cut(result, "</output>")
	must(t, json.Unmarshal([]byte(html.UnescapeString(result)), &seen))
	if len(seen) != len(views) {
		t.Fatalf("Chromium saw %d of %d views", len(seen), len(views))
	}
	return seen
}
