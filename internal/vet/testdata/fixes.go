package jobs

import mr "github.com/faro-mapreduce/faro"

type order struct {
	id   int
	tags []string
}

func fixable(values mr.Values[order]) (all []*order, copies []order, tags map[int][]string) {
	for o := range values.Reused() {
		all = append(all, o)                          // want `^o is appended to all, but the loop's next turn overwrites what it refers to; keep mr.Clone\(o\) instead$`
		copies = append(copies, *o, order{0, o.tags}) // want `\*o is appended` `o.tags is appended`
		tags[o.id] = o.tags[1:]                       // want `o.tags\[1:\] is stored in tags`
	}
	return all, copies, tags
}
