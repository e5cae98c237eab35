// Package faults has only tests: of whole jobs, when something goes wrong. Those
// that need many processes are in interop/faults.
package faults
