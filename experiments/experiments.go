// Package experiments holds the shipped specs, for `exp init` and `exp tune`.
package experiments

import (
	"bytes"
	"embed"
	"io/fs"
	"strings"

	"github.com/clexp/clexp/internal/base/suggest"
)

//go:embed *.toml *.cl *.py bench/gpu.toml bench/cpu.toml
var files embed.FS

// Names lists the examples.
func Names() []string {
	names, _ := fs.Glob(files, "*.toml") // the pattern is valid
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".toml")
	}
	return names
}

// Title is that of one of the Names. It stands on the spec's first line.
func Title(name string) string {
	spec, _ := files.ReadFile(name + ".toml")
	line, _, _ := bytes.Cut(spec, []byte("\n"))
	return strings.Trim(strings.TrimPrefix(string(line), "title = "), "\"\r")
}

// File is one file of an example, by its path from the spec's folder.
type File struct {
	Path    string
	Content []byte
}

// Files gives an example's spec, and then the files that share its name, such as a kernel.
func Files(name string) ([]File, error) {
	name, err := suggest.Match("example", strings.TrimSuffix(name, ".toml"), Names())
	if err != nil {
		return nil, err
	}
	paths := []string{name + ".toml"}
	others, _ := fs.Glob(files, name+".*")
	for _, path := range others {
		if path != paths[0] {
			paths = append(paths, path)
		}
	}
	example := make([]File, len(paths))
	for i, path := range paths {
		example[i].Path = path
		if example[i].Content, err = files.ReadFile(path); err != nil {
			return nil, err
		}
	}
	return example, nil
}

// Benchmark gives the spec of the benchmark workloads for a kind of device.
func Benchmark(gpu bool) File {
	path := "bench/cpu.toml"
	if gpu {
		path = "bench/gpu.toml"
	}
	content, _ := files.ReadFile(path) // both are embedded
	return File{path, content}
}
