package algotest

import (
	"io/fs"
	"os"
	"testing"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/kernels"
)

// Kernel builds a test's own source file, which may include the shared headers.
func Kernel(t testing.TB, q *clrt.Queue, path, entry string, defines kernels.Defines) *clrt.Kernel {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	source, err := kernels.Assemble(kernels.Origin{Name: path, Line: 1, Text: string(text)},
		func(string) (string, error) { return "", fs.ErrNotExist })
	must(t, err)
	program, err := q.Build(defines.String() + source)
	must(t, err)
	kernel, err := program.Kernel(entry)
	must(t, err)
	return kernel
}
