// Package suggest suggests a correction for a name that was not recognised.
package suggest

import (
	"fmt"
	"strings"
)

// Nearest is the valid spelling nearest to got, or empty when none is near.
func Nearest(got string, valid []string) string {
	nearest, least := "", max(2, len(got)/3)+1
	for _, name := range valid {
		if d := distance(strings.ToLower(got), strings.ToLower(name), least); d < least && d < len(name) {
			nearest, least = name, d
		}
	}
	return nearest
}

// Remedy names the valid spelling nearest to got, or lists them all when none is near.
func Remedy(got string, valid []string) string {
	switch nearest := Nearest(got, valid); {
	case nearest != "":
		return fmt.Sprintf("did you mean %q?", nearest)
	case len(valid) == 0:
		return "there is none to choose from"
	}
	return "use one of " + strings.Join(valid, ", ")
}

// Match finds got among valid in any letter case, and returns the valid spelling.
// What says in the error which kind of thing was sought.
func Match(what, got string, valid []string) (string, error) {
	for _, name := range valid {
		if strings.EqualFold(name, got) {
			return name, nil
		}
	}
	return "", fmt.Errorf("unknown %s %q; %s", what, got, Remedy(got, valid))
}

// distance counts insertions, deletions, changes and swaps of neighbours. It is limit when the lengths alone put it that far.
func distance(a, b string, limit int) int {
	if max(len(a)-len(b), len(b)-len(a)) >= limit {
		return limit
	}
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, above, row = above, row, older
		row[0] = i + 1
		for j := range len(b) {
			diagonal := above[j]
			if a[i] != b[j] {
				diagonal++
			}
			row[j+1] = min(diagonal, row[j]+1, above[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
