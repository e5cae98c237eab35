package faro

import (
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/keyed"
)

// Sort returns d's records in ascending order. They must be of a type that can be
// a key. The order runs across the parts of an output, which get equal shares.
func Sort[T any](d Dataset[T]) Dataset[T] { return dataset(keyed.Sort(d.flow(), engine.Here("Sort"))) }

// SortBy is [Sort] in the order of by, with ties in input order. by returns
// anything that can be a key, and must only read the record.
func SortBy[T, S any](d Dataset[T], by func(record T) S) Dataset[T] {
	return dataset(keyed.SortBy(d.flow(), engine.Here("SortBy"), by))
}

// Top returns the n records for which by is greatest, from the greatest down,
// with ties in input order. by is as for [SortBy], but NaN ranks last.
func Top[T, S any](d Dataset[T], n int, by func(record T) S) Dataset[T] {
	return dataset(keyed.Top(d.flow(), engine.Here("Top"), by, n))
}

// Distinct returns d's different records in ascending order. They must be of a
// type that can be a key.
func Distinct[T any](d Dataset[T]) Dataset[T] {
	return dataset(keyed.Distinct(d.flow(), engine.Here("Distinct")))
}

// Descending is a key, or a part of one, that sorts in reverse. A struct's field
// can say the same with the tag `faro:"desc"`.
type Descending[T any] struct {
	Value T `faro:"desc"`
}

// Desc returns v as a key that sorts in reverse.
func Desc[T any](v T) Descending[T] { return Descending[T]{v} }
