// Package faro is MapReduce for Go.
//
// A job reads files into a [Dataset], transforms it with [Map], groups it by key
// with [Reduce], and writes the result. [Main] makes a command of it, which runs
// in one process or on a Spark cluster; [Run] runs it inside another program.
//
// Datasets are lazy. The functions that make them only describe work, which is
// done once the job's builder returns, or when it calls [Keep] or [Collect].
// Mistakes in that description, such as a key type that has no order, fail the
// job before any input is read.
//
// # Promises
//
//  1. What you are handed is yours. A record, key or value may be kept or changed,
//     and what you emitted may be changed as soon as Emit returns.
//  2. A combiner does not change the answer: see [Combine].
//  3. Settings do not change the answer. Keys come sorted, and each key's values
//     come in input order.
//  4. Data may be larger than memory, and so may one key's values.
//  5. Output is whole or absent.
//
// In return, your functions must be safe to run on many goroutines, and to run
// more than once. They should act only through the emitter that they are given.
//
// # Types
//
// A key is a string, byte slice, number, bool or [time.Time], or an array or
// struct of those, and sorts field by field. A value may also hold slices, maps,
// pointers and types that marshal themselves. Unexported fields count.
package faro
