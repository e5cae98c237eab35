package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/human"
)

// A graph is a job's nodes, with the edges both ways.
type graph struct {
	nodes   []engine.NodeReport
	readers [][]int
	roots   []int // in the order in which their stages run
}

func newGraph(nodes []engine.NodeReport) graph {
	g := graph{nodes: nodes, readers: make([][]int, len(nodes))}
	for i, n := range nodes {
		for _, input := range n.Inputs {
			g.readers[input] = append(g.readers[input], i)
		}
		if n.Kind == "source" || n.Kind == "gather" {
			g.roots = append(g.roots, i)
		}
	}
	return g
}

func (g graph) shuffles(node int) bool {
	return g.nodes[node].Kind == "sink" && len(g.readers[node]) > 0
}

// Plan returns a job's stages, each with the steps that are fused in it.
func Plan(r engine.Report) string {
	var b strings.Builder
	g := newGraph(r.Graph)
	fmt.Fprintf(&b, "%s: %s on %s, within %s\n", human.Text(r.Name), human.Of(len(g.roots), "stage"), human.Of(r.Threads, "thread"), human.Bytes(r.Memory))
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for stage, root := range g.roots {
		fmt.Fprintf(table, "\t\t\nStage %d\t\t\n", stage+1)
		g.list(root, "  ", "  ", func(indent string, node int) {
			n := g.nodes[node]
			fmt.Fprintf(table, "%s%s\t%s\t%s\n", indent, human.Text(n.Op), human.Text(n.Site), g.remark(node))
		})
	}
	_ = table.Flush() // into memory
	if slices.ContainsFunc(g.nodes, func(n engine.NodeReport) bool { return n.Op == "Keep" }) {
		b.WriteString("\nHere the program first needs a result. What follows depends on it.\n")
	}

	var trimmed strings.Builder
	for line := range strings.Lines(b.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

// list visits what node reaches within its stage. A chain stays in one column,
// and only branches are indented.
func (g graph) list(node int, indent, below string, visit func(indent string, node int)) {
	visit(indent, node)
	if g.nodes[node].Kind == "sink" {
		return
	}
	readers := g.readers[node]
	for i, reader := range readers {
		switch {
		case len(readers) == 1:
			g.list(reader, below, below, visit)
		case i < len(readers)-1:
			g.list(reader, below+"├ ", below+"│ ", visit)
		default:
			g.list(reader, below+"└ ", below+"  ", visit)
		}
	}
}

// remark says where a node's records come from or go to.
func (g graph) remark(node int) string {
	n := g.nodes[node]
	switch {
	case g.shuffles(node):
		return "shuffles to stage " + strconv.Itoa(slices.Index(g.roots, g.readers[node][0])+1)
	case n.Detail == "":
		return ""
	case n.Kind == "sink":
		return "writes " + human.Text(n.Detail)
	}
	return "reads " + human.Text(n.Detail)
}
