package agg

import "cmp"

func isNaN[T cmp.Ordered](v T) bool { return v != v } //nolint:gocritic // true only for NaN

// isLessNaNLast is [cmp.Less], but with NaN greater than every number.
func isLessNaNLast[T cmp.Ordered](a, b T) bool { return a < b || isNaN(b) && !isNaN(a) }

// minIgnoringNaN and maxIgnoringNaN return NaN only if both a and b are NaN. Like the
// built-in functions, they order -0 before 0, which keeps them commutative.
func minIgnoringNaN[T cmp.Ordered](a, b T) T { return min(replaceNaN(a, b), replaceNaN(b, a)) }
func maxIgnoringNaN[T cmp.Ordered](a, b T) T { return max(replaceNaN(a, b), replaceNaN(b, a)) }

func replaceNaN[T cmp.Ordered](v, replacement T) T {
	if isNaN(v) {
		return replacement
	}
	return v
}
