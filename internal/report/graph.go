package report

import (
	"slices"

	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/human"
)

// The graph's grid, in pixels.
const (
	nodeWidth, nodeHeight = 124, 46
	cellWidth, cellHeight = 160, 66
	graphMargin           = 12

	mostNodes = 48
)

type cell struct{ column, row int }

func (c cell) corner() (x, y int) { return 1 + c.column*cellWidth, graphMargin + c.row*cellHeight }

// drawGraph draws the nodes from left to right, in their stages' colours.
func (r Run) drawGraph() markup {
	if len(r.Graph) == 0 {
		return ""
	}
	g := newGraph(r.Graph[:min(len(r.Graph), mostNodes)])
	cells := g.layout()
	var width, height int
	for _, c := range cells {
		x, y := c.corner()
		width, height = max(width, x+nodeWidth+1), max(height, y+nodeHeight+graphMargin)
	}

	edges := each(g.nodes, func(i int, n engine.NodeReport) markup {
		return each(n.Inputs, func(_, input int) markup { return drawEdge(cells[input], cells[i], n.Kind == "gather") })
	})
	colours := make([]markup, len(g.nodes))
	nodes := each(g.nodes, func(i int, n engine.NodeReport) markup {
		colours[i] = "plain" // its stage never began
		if !slices.Contains(g.roots, i) && len(n.Inputs) > 0 {
			colours[i] = colours[n.Inputs[0]]
		} else if stage := slices.IndexFunc(r.Stages, func(s *engine.StageReport) bool { return s.Root == i }); stage >= 0 {
			colours[i] = colourOf(stage)
		}
		name, site := n.Op, n.Site
		if g.shuffles(i) {
			name, site = "Shuffle", "for "+n.Op
		}
		x, y := cells[i].corner()
		return h(`<g class="%s" transform="translate(%d %d)"><title>%s %s</title><rect width="%d" height="%d" rx="8"/>`+
			`<text x="12" y="20">%s</text><text class="site" x="12" y="36">%s</text></g>`,
			colours[i], x, y, n.Label, n.Detail, nodeWidth, nodeHeight, human.Fit(name, 14), human.Fit(site, 17))
	})
	return h(`<div class="scroll"><svg class="graph" role="img" aria-label="The job's steps" viewBox="0 0 %d %d" style="max-width:%[1]dpx;min-width:%[3]dpx">%s%s</svg></div>`,
		width, height, width*2/3, edges, nodes) + leftOut(len(g.nodes), len(r.Graph), "first")
}

func drawEdge(from, to cell, shuffle bool) markup {
	x1, y1 := from.corner()
	x2, y2 := to.corner()
	x1, y1, y2 = x1+nodeWidth, y1+nodeHeight/2, y2+nodeHeight/2
	var class, title markup
	if shuffle {
		class, title = "shuffle", "<title>shuffle</title>"
	}
	const gap = cellWidth - nodeWidth
	bend := func(x, fromY, toY int) markup { return h("C%d %d %[1]d %[3]d %d %[3]d", x+gap/2, fromY, toY, x+gap) }
	path := bend(x1, y1, y2)
	if to.column > from.column+1 { // pass between the rows, not behind their nodes
		between := y1 + cellHeight/2
		path = h("%sH%d%s", bend(x1, y1, between), x2-gap, bend(x2-gap, between, y2))
	}
	return h(`<path class="%s" d="M%d %d%s">%s</path><path class="head" d="M%d %dl-6 -4v8z"/>`, class, x1, y1, path, title, x2, y2)
}

// layout puts each node just before its first reader, and in its first input's
// row or the next that is free.
func (g graph) layout() []cell {
	cells := make([]cell, len(g.nodes))
	for i, n := range g.nodes {
		for _, input := range n.Inputs {
			cells[i].column = max(cells[i].column, cells[input].column+1)
		}
	}
	for i, readers := range slices.Backward(g.readers) {
		for k, reader := range readers {
			if before := cells[reader].column - 1; k == 0 || before < cells[i].column {
				cells[i].column = before
			}
		}
	}
	taken, rows := map[cell]bool{}, 0
	for i, n := range g.nodes {
		c := &cells[i]
		if c.row = rows; len(n.Inputs) > 0 {
			c.row = cells[n.Inputs[0]].row
		}
		for taken[*c] {
			c.row++
		}
		taken[*c], rows = true, max(rows, c.row+1)
	}
	return cells
}
