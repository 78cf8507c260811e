package clrt

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	lineDirective = regexp.MustCompile(`^#line (\d+) (".*")$`)
	rawCitation   = regexp.MustCompile(`<kernel>:(\d+)`)
)

// citeOrigins applies a source's #line directives to a log. NVIDIA's compiler ignores them, and
// cites lines of the whole text as <kernel>:N.
func citeOrigins(log, source string) string {
	lines := strings.Split(source, "\n")
	return rawCitation.ReplaceAllStringFunc(log, func(citation string) string {
		cited, _ := strconv.Atoi(rawCitation.FindStringSubmatch(citation)[1])
		for i := min(cited-1, len(lines)) - 1; i >= 0; i-- {
			if directive := lineDirective.FindStringSubmatch(lines[i]); directive != nil {
				first, _ := strconv.Atoi(directive[1])
				name, _ := strconv.Unquote(directive[2])
				return fmt.Sprintf("%s:%d", name, first+cited-i-2)
			}
		}
		return citation
	})
}
