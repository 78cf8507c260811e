package kernels

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// Origin is source text with the file name and first line that the compiler is to cite.
type Origin struct {
	Name string
	Line int
	Text string
}

// Assemble gives include/prelude.h and then a source with its includes in place, since drivers
// cannot see embedded files. An include is first sought through read, by its path from the
// including file, and then among the shared headers. Only its first mention counts.
func Assemble(origin Origin, read func(name string) (string, error)) (string, error) {
	a := &assembler{read: read, seen: map[string]bool{origin.Name: true}}
	err := a.include("", "prelude.h")
	if err == nil {
		err = a.add(origin)
	}
	return a.source.String(), err
}

type assembler struct {
	read   func(name string) (string, error)
	seen   map[string]bool
	source strings.Builder
}

const (
	sharedDir   = "include"
	maxIncludes = 1000
)

var includeLine = regexp.MustCompile(`^\s*#\s*include\s*["<]([^">]+)[">]`)

func readEmbedded(name string) (string, error) {
	text, err := files.ReadFile(name)
	return string(text), err
}

func (a *assembler) add(origin Origin) error {
	fmt.Fprintf(&a.source, "#line %d %q\n", origin.Line, origin.Name)
	for i, line := range strings.Split(origin.Text, "\n") {
		match := includeLine.FindStringSubmatch(line)
		if match == nil {
			a.source.WriteString(line + "\n")
			continue
		}
		if err := a.include(origin.Name, match[1]); err != nil {
			return fmt.Errorf("%s:%d: %w", origin.Name, origin.Line+i, err)
		}
		fmt.Fprintf(&a.source, "#line %d %q\n", origin.Line+i+1, origin.Name)
	}
	return nil
}

// include adds a header. A shared one is cited as <NAME>, and includes only its like.
func (a *assembler) include(from, header string) (err error) {
	origin := Origin{Name: path.Join(path.Dir(from), header), Line: 1}
	if err = fs.ErrNotExist; from != "" && !strings.HasPrefix(from, "<") {
		origin.Text, err = a.read(origin.Name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		if text, sharedErr := readEmbedded(path.Join(sharedDir, header)); sharedErr == nil {
			origin.Name, origin.Text, err = "<"+header+">", text, nil
		}
	}
	if err != nil || a.seen[origin.Name] {
		return err
	}
	if a.seen[origin.Name] = true; len(a.seen) > maxIncludes {
		return fmt.Errorf("a source includes at most %d files", maxIncludes)
	}
	return a.add(origin)
}
