package spec

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/userkernel"
	"github.com/clexp/clexp/kernels"
)

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,39}$`)

const identifierRule = "use letters, digits and _, at most 40, and begin with a letter"

func (s *Spec) readKernel(t table, name string) ownAlgorithm {
	t.allow("notes", "path", "source", "entry", "params", "defines", "args", "global", "local", "halo")
	t.text("notes")
	k := &userkernel.Kernel{
		Name: name, Entry: cmp.Or(t.text("entry"), name), Params: readKernelParams(t.table("params")),
		Defines: map[string]userkernel.Formula{}, Global: t.formulas("global"), Local: t.formulas("local"), Halo: t.formulas("halo"),
	}
	if k.Global == nil {
		t.failf("global", "missing; give the number of work-items, as in [\"width\", \"height\"]")
	}
	defines := t.table("defines")
	for _, name := range defines.names() {
		if !identifier.MatchString(name) {
			defines.failf(name, "this is no name for a macro; %s", identifierRule)
		}
		k.Defines[name] = defines.formula(name, defines.values[name])
	}
	k.Args = readArgs(t, k.Params)
	var files map[string]string
	k.Source, files = s.readKernelSource(t)
	if *t.fault != nil {
		return ownAlgorithm{}
	}
	return ownAlgorithm{algorithm: k.Algorithm(), digest: store.Digest(withoutNotes(t.values), files)}
}

func readKernelParams(t table) (params []algorithms.Param) {
	for _, name := range t.names() {
		param := algorithms.Param{Name: name, Type: algorithms.Float, Default: t.values[name]}
		switch param.Default.(type) {
		case bool:
			param.Type = algorithms.Bool
		case int64:
			param.Type = algorithms.Int
		}
		_, err := param.Parse(param.Default)
		t.fail(name, err)
		if !identifier.MatchString(name) || name == "key" {
			t.failf(name, "formulas cannot use this name; %s", identifierRule)
		}
		params = append(params, param)
	}
	return params
}

// readKernelSource gives the source with its includes, and the user's files in it.
func (s *Spec) readKernelSource(t table) (source string, files map[string]string) {
	if t.has("path") == t.has("source") {
		t.failf("", "give either path, a .cl file, or source, the kernel's text")
		return "", nil
	}
	files = map[string]string{}
	read := func(name string) (string, error) {
		text, err := s.kernelFile(name)
		if err == nil {
			files[name] = text
		}
		return text, err
	}
	key, origin := "source", kernels.Origin{Name: s.Source.File, Text: t.text("source")}
	var err error
	if t.has("source") {
		origin.Line = s.doc.stringLine(child(t.key, key))
	} else {
		key, origin = "path", kernels.Origin{Name: filepath.ToSlash(t.text("path")), Line: 1}
		origin.Text, err = read(origin.Name)
	}
	if err == nil {
		source, err = kernels.Assemble(origin, read)
	}
	t.fail(key, err)
	return source, files
}

// kernelFile reads a file once, into Source.Files, so that workers and later replays see that text.
func (s *Spec) kernelFile(name string) (string, error) {
	if text, ok := s.Source.Files[name]; ok {
		return text, nil
	}
	if s.frozen {
		return "", &os.PathError{Op: "open", Path: name, Err: os.ErrNotExist}
	}
	text, err := readText(s.pathOf(name))
	if err == nil {
		s.Source.Files[name] = plainText(text)
	}
	return s.Source.Files[name], err
}

func readArgs(kernel table, params []algorithms.Param) (args []userkernel.Arg) {
	var taken []string
	for _, param := range params {
		taken = append(taken, strings.ToLower(param.Name))
	}
	for i, member := range kernel.list("args") {
		values, _ := member.(map[string]any)
		var fault error
		arg := readArg(table{kernel.doc, nil, values, &fault})
		if located, ok := errors.AsType[*Error](fault); ok {
			kernel.failf("args", "argument %d: %s", i+1, strings.TrimPrefix(located.Key+": "+located.Problem, ": "))
		}
		// Some file systems ignore case.
		if name := strings.ToLower(arg.Name); name != "" {
			if !identifier.MatchString(name) || slices.Contains(taken, name) {
				kernel.failf("args", "argument %d needs a name that no parameter or other array has; %s", i+1, identifierRule)
			}
			taken = append(taken, name)
		}
		args = append(args, arg)
	}
	if !slices.ContainsFunc(args, func(arg userkernel.Arg) bool { return arg.Role == userkernel.Output }) {
		kernel.failf("args", "list the kernel's arguments, with at least one { output = \"NAME\" }")
	}
	return args
}

func readArg(t table) (arg userkernel.Arg) {
	dtype := setting(t, algorithms.Param{Name: "dtype", Type: algorithms.Choice, Choices: array.DTypeNames()}, "float32")
	arg.DType, _ = array.ParseDType(dtype) // one of its own names
	switch {
	case t.text("input") != "":
		t.allow("input", "dtype")
		arg.Role, arg.Name = userkernel.Input, t.text("input")
	case t.text("output") != "":
		t.allow("output", "dtype", "shape", "zero")
		arg.Role, arg.Name, arg.Zero = userkernel.Output, t.text("output"), t.flag("zero", false)
		if arg.Shape = t.formulas("shape"); arg.Shape == nil {
			arg.Shape = []userkernel.Formula{t.formula("shape", "shape")}
		}
	case t.has("local"):
		t.allow("local")
		arg.Role, arg.Value = userkernel.LocalMemory, t.formula("local", t.values["local"])
	default:
		t.allow(append(slices.Sorted(maps.Keys(userkernel.ScalarTypes)), "input", "output", "local")...)
		if len(t.values) != 1 {
			t.failf("", "write { input = \"NAME\" }, { output = \"NAME\" }, or a scalar such as { int = \"width\" }")
		}
		for name, value := range t.values {
			arg.Role, arg.DType, arg.Value = userkernel.Scalar, userkernel.ScalarTypes[name], t.formula(name, value)
		}
	}
	return arg
}

func (t table) formula(name string, value any) userkernel.Formula {
	formula, err := userkernel.ParseFormula(value)
	t.fail(name, err)
	return formula
}

// formulas reads a list of formulas, or a bare one.
func (t table) formulas(name string) (formulas []userkernel.Formula) {
	values, ok := t.values[name].([]any)
	if !ok && t.has(name) {
		values = []any{t.values[name]}
	}
	for _, value := range values {
		formulas = append(formulas, t.formula(name, value))
	}
	return formulas
}
