package algotest

import (
	"io/fs"
	"os"
	"regexp"
	"testing"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/kernels"
)

var includeLine = regexp.MustCompile(`(?m)^#include "(.+)"`)

// Kernel builds a test's own source file, which may include each of the shared headers once.
func Kernel(t testing.TB, q *clrt.Queue, path, entry string, defines kernels.Defines) *clrt.Kernel {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	source := defines.String() + "#include \"prelude.h\"\n" + string(text)
	for includeLine.MatchString(source) {
		source = includeLine.ReplaceAllStringFunc(source, func(line string) string {
			header, err := fs.ReadFile(kernels.Files(), includeLine.ReplaceAllString(line, "include/$1"))
			must(t, err)
			return string(header)
		})
	}
	program, err := q.Build(source)
	must(t, err)
	kernel, err := program.Kernel(entry)
	must(t, err)
	return kernel
}
