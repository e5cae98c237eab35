//go:build !purego

package jsonscan

// skim passes one member from line[at] on for each of leads, as long as it has
// that lead and a short number or a string of plain ASCII. It stops after one
// that a field takes, and returns where its value is; or before any other, with
// start equal to end. It may always stop: it is a short cut within the short cut.
//
//go:noescape
func skim(leads []lead, line string, at int) (passed, start, end int)
