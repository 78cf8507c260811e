package main

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/run"
	"github.com/clexp/clexp/internal/study/spec"
)

// fenced matches a block's language, the mark "parse" if it has one, and its text.
var fenced = regexp.MustCompile("(?ms)^ *```(\\w*) ?(\\w*)\n(.*?)^ *```$")

// TestManual tries each page's specs, commands and Python in order, in a folder of the page's own.
func TestManual(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	pages := []string{filepath.Join(root, "README.md")}
	err = filepath.WalkDir(filepath.Join(root, "docs"), func(path string, _ os.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	})
	if err != nil || len(pages) == 1 {
		t.Fatalf("the manual is missing: %v", err)
	}
	shared := t.TempDir()
	quickstart := sync.OnceValue(func() error {
		command := exec.Command("sh", "-c", "exp init && exp run quickstart.toml --set timing.samples=1 --set 'seeds=[1]'")
		command.Dir = shared
		return command.Run()
	})
	for _, path := range pages {
		name, _ := filepath.Rel(root, path)
		t.Run(filepath.ToSlash(name), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			p := manualPage{workspace{t, t.TempDir()}, root, bytes.Contains(text, []byte("\n$ cat "))}
			p.check(err)
			p.followLinks(path, string(text))
			for _, block := range fenced.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r\n", "\n"), -1) {
				switch language, parseOnly, code := block[1], block[2] == "parse", block[3]; language {
				case "toml":
					p.trySpec(code, parseOnly)
				case "sh":
					p.tryCommands(code, parseOnly)
				case "console":
					p.compareFile(code)
				case "python":
					if !parseOnly && !p.has("results/quickstart") {
						p.check(quickstart())
						p.check(os.CopyFS(filepath.Join(p.dir, "results"), os.DirFS(filepath.Join(shared, "results"))))
					}
					p.tryPython(code, parseOnly)
				}
			}
		})
	}
}

// manualPage is where a page's examples run. Root is the repository.
type manualPage struct {
	workspace
	root string
	// showsFiles is true of a page that prints what its studies write, so that they must run whole and on a device.
	showsFiles bool
}

// compareFile checks a block that reads "$ cat FILE", and then the start of that file.
func (p manualPage) compareFile(block string) {
	command, shown, _ := strings.Cut(block, "\n")
	if name, isCat := strings.CutPrefix(command, "$ cat "); isCat {
		content, err := os.ReadFile(filepath.Join(p.dir, name))
		if p.check(err); !strings.HasPrefix(string(content), shown) {
			p.Errorf("%s holds\n%s\nand not\n%s", name, content, shown)
		}
	}
}

var (
	localLink    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*?)\r?$`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// followLinks checks that each file and heading that a page links to is there.
func (p manualPage) followLinks(path, text string) {
	for _, link := range localLink.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
		name := filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path)))
		_, err := os.Stat(name)
		target, _ := os.ReadFile(name) // a folder has no headings
		isNamed := func(title [][]byte) bool {
			return strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(string(title[1])), ""), " ", "-") == link[2]
		}
		if err != nil || link[2] != "" && !slices.ContainsFunc(heading.FindAllSubmatch(target, -1), isNamed) {
			p.Errorf("the link %s leads nowhere", link[0][1:])
		}
	}
}

func (p manualPage) has(name string) bool {
	_, err := os.Stat(filepath.Join(p.dir, name))
	return err == nil
}

func (p manualPage) write(name string, content []byte) {
	p.check(os.MkdirAll(filepath.Dir(filepath.Join(p.dir, name)), 0o777))
	p.check(os.WriteFile(filepath.Join(p.dir, name), content, 0o644))
}

// usualTables are what a fragment of a spec may name without defining it. Each comes before those that it needs.
var usualTables = []struct{ name, keys string }{
	{"step.turned_features", `algorithm = "sift"` + "\n" + `input = "turned"`},
	{"step.turned", `algorithm = "warp"` + "\nangle = 15"},
	{"step.features", `algorithm = "sift"`},
	{"step.builtin", `algorithm = "gaussian"` + "\nsigma = 1"},
	{"step.bivariate", `algorithm = "dtcwt_denoise"` + "\n" + `input = "noisy"` + "\n" + `metrics = ["psnr"]`},
	{"step.blur", `algorithm = "gaussian"` + "\n" + `input = "noisy"` + "\nsweep.sigma = [1, 2]\n" + `metrics = ["psnr"]`},
	{"step.noisy", `algorithm = "noise"` + "\nsweep.sigma = [10, 25]"},
	{"dataset.camera", `sample = "camera"` + "\ncrop = [64, 64]"},
}

// completed adds to a spec the usual tables that it names, and a step and a dataset if it has none.
func completed(text string) string {
	first := regexp.MustCompile(`(?m)^\[|\z`).FindStringIndex(text)[0]
	for _, table := range usualTables {
		kind, name, _ := strings.Cut(table.name, ".")
		named := regexp.MustCompile(`\b(input|against|step) = .*"` + name + `"|"` + name + `\.`).MatchString(text)
		lacksKind := (name == "blur" || kind == "dataset") && !regexp.MustCompile(`(?m)^\[?`+kind+`\.`).MatchString(text)
		if lacksKind && name == "blur" && strings.Contains(text, "[dataset.") {
			return text + "\n[step.any]\nalgorithm = \"random\"\nshape = [4]\n" // no algorithm suits every dataset
		}
		if (named && kind == "step" || lacksKind) && !regexp.MustCompile(`(?m)^\[?(step|dataset)\.`+name+`\b`).MatchString(text) {
			text = text[:first] + "[" + table.name + "]\n" + table.keys + "\n\n" + text[first:]
		}
	}
	return text
}

var inputName = regexp.MustCompile(`[\w./*{}-]+\.(?:png|jpe?g|tiff?|npy|toml)\b`)

// supplyInputs makes the images, arrays and study.toml that a text names. exp tells formats by content.
func (p manualPage) supplyInputs(text string) {
	for _, name := range inputName.FindAllString(text, -1) {
		if found, _ := filepath.Glob(filepath.Join(p.dir, name)); found != nil || strings.Contains(text, "--out "+name) {
			continue
		}
		name = regexp.MustCompile(`\*+|\{\w+\}`).ReplaceAllString(name, "1")
		if !filepath.IsLocal(name) || p.has(name) || strings.HasSuffix(name, "out.npy") {
			continue
		}
		pattern := image.NewGray(image.Rect(0, 0, 256, 256))
		for i := range pattern.Pix {
			pattern.Pix[i] = uint8(40 + (i/256/24+i%256/20)%2*150 + i*i%31)
		}
		var content bytes.Buffer
		switch {
		case name == "study.toml":
			content.WriteString(completed(""))
		case filepath.Ext(name) == ".toml":
			continue
		case strings.Contains(name, "stack") || strings.Contains(name, "volume"):
			p.check(array.Of(pattern.Pix[:32*32*32], 32, 32, 32).WriteNPY(&content))
		case filepath.Ext(name) == ".npy":
			p.check(array.Of(pattern.Pix[:32*32], 32, 32).WriteNPY(&content))
		default:
			p.check(png.Encode(&content, pattern))
		}
		p.write(name, content.Bytes())
	}
}

var specName = regexp.MustCompile(`^# (\w+\.toml)\n`)

// trySpec runs a whole spec, and plans a fragment. One that reads other kinds of file is only parsed, and
// one that opens with its name in a comment is saved for the page's commands.
func (p manualPage) trySpec(text string, parseOnly bool) {
	if parseOnly {
		_, err := toml.Decode(text, new(map[string]any))
		p.check(err)
		return
	}
	if name := specName.FindStringSubmatch(text); name != nil {
		p.write(name[1], []byte(text))
		return
	}
	whole := completed(text)
	err := p.planSpec(whole)
	for range 8 { // any other name that it leaves undefined stands for an image
		if unknown := unknownName.FindStringSubmatch(fmt.Sprint(err)); unknown != nil && whole != text {
			whole += fmt.Sprintf("\n[dataset.%s]\npath = \"%[1]s.png\"\n", unknown[1])
			err = p.planSpec(whole)
		}
	}
	if err != nil && !strings.Contains(err.Error(), "no file matches") {
		p.Errorf("%v\n%s", err, whole)
	} else if err == nil && whole == text {
		p.runCheaply([]string{"run", "example.toml"})
	}
}

var unknownName = regexp.MustCompile(`unknown step or dataset "(\w+)"`)

func (p manualPage) planSpec(text string) error {
	p.write("example.toml", []byte(text))
	p.supplyInputs(text)
	s, err := spec.Load(filepath.Join(p.dir, "example.toml"), nil)
	if err == nil {
		_, err = run.Prepare(s, run.Options{Folder: store.Folder(p.TempDir()), Remote: true})
	}
	return err
}

var shellWord = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"])+`)

// commandsIn splits lines of shell into commands, without their variables, redirections and comments.
func commandsIn(text string) (commands [][]string) {
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		var words []string
		for _, word := range append(shellWord.FindAllString(line, -1), "#") {
			if strings.ContainsAny(word[:1], "#&|;>") {
				if len(words) > 0 {
					commands = append(commands, words)
				}
				if words = nil; word[0] == '#' {
					break
				}
			} else if len(words) > 0 || !strings.Contains(word, "=") {
				words = append(words, regexp.MustCompile(`'([^']*)'|"([^"]*)"`).ReplaceAllString(word, "$1$2"))
			}
		}
	}
	return commands
}

// tryCommands runs only exp, and not where it needs a cluster, a second build or a long time. Of the
// rest it checks the syntax, the flags of exp and the targets of make.
func (p manualPage) tryCommands(text string, parseOnly bool) {
	p.output("sh", "-n", "-c", text)
	for _, words := range commandsIn(text) {
		if words[0] == "make" && len(words) > 1 && !strings.ContainsAny(words[1], "=/") && words[1][0] != '-' {
			makefile, err := os.ReadFile(filepath.Join(p.root, "Makefile"))
			if p.check(err); !bytes.Contains(makefile, []byte("\n"+words[1]+":")) {
				p.Errorf("the Makefile has no target %s", words[1])
			}
		}
		if words[0] != "exp" {
			continue
		}
		command, arguments, err := rootCommand().Find(words[1:])
		if err == nil {
			err = cmp.Or(command.ParseFlags(arguments), command.ValidateArgs(command.Flags().Args()), command.ValidateRequiredFlags())
		}
		if err != nil {
			p.Errorf("%q: %v", words, err)
			continue
		}
		parseOnly = parseOnly || slices.Contains(words, "--slurm") // what follows looks at the cluster's work
		if !parseOnly && !slices.Contains([]string{"ab", "tune"}, command.Name()) && !slices.Contains(words, "--watch") {
			p.supplyInputs(strings.Join(words, " "))
			p.runCheaply(words[1:])
		}
	}
}

// runCheaply computes on the host, which builds no programs, unless a spec has a kernel. Of a large spec
// it runs the first case of each step.
func (p manualPage) runCheaply(arguments []string) {
	p.Helper()
	runsSpec := slices.Contains([]string{"run", "bless", "check"}, arguments[0])
	if (runsSpec || arguments[0] == "apply") && !p.showsFiles {
		for i := slices.Index(arguments, "--device"); i >= 0; i = slices.Index(arguments, "--device") {
			arguments = slices.Delete(arguments, i, i+2)
		}
		device := "--device=host"
		if text, _ := os.ReadFile(filepath.Join(p.dir, arguments[1])); runsSpec && bytes.Contains(text, []byte("[kernel.")) {
			device = "--device=auto"
		}
		if arguments = append(arguments, device); runsSpec {
			var forecast run.Forecast
			p.decode(&forecast, "plan", arguments[1], device, "--out", p.TempDir())
			arguments = append(arguments, "--set=timing.samples=1")
			for i, c := range forecast.Cases {
				if len(forecast.Cases) > 6 && !slices.Contains(arguments, "--shard") && (i == 0 || c.Step != forecast.Cases[i-1].Step) {
					arguments = append(arguments, "--case="+c.ID)
				}
			}
		}
	}
	p.output("exp", arguments...)
}

// tryPython runs code beside results/quickstart, with the functions of its notebook. Code that prints must print something.
func (p manualPage) tryPython(code string, parseOnly bool) {
	if parseOnly {
		p.output(algotest.PythonPath(), "-c", "import ast, sys; ast.parse(sys.argv[1])", code)
		return
	}
	p.supplyInputs(code)
	notebook, err := os.ReadFile(filepath.Join(p.root, "internal/report/notebook/load.py"))
	p.check(err)
	const setup = "\nimport sys\nsys.dont_write_bytecode = True\nsys.path.insert(0, sys.argv[1])\nFOLDER = Path('results/quickstart')\n"
	printed := p.output(algotest.PythonPath(), "-c", string(notebook)+setup+code, filepath.Join(p.root, "python"))
	if strings.Contains(code, "print(") && printed == "" {
		p.Errorf("this printed nothing:\n%s", code)
	}
}

func TestTheNotebookFindsThePresentCases(t *testing.T) {
	w := newWorkspace(t, "devices = [\"host\"]\n"+completed(""))
	w.output("exp", "run", "s.toml", "--out", "results/quickstart", "--set=timing.samples=0")
	manualPage{workspace: w, root: "../.."}.tryPython(`
import subprocess
assert len(cases("blur", sigma=1.0)) == len(cases("blur", sigma=[1])) == 2
subprocess.run("exp run s.toml --out results/quickstart --set timing.samples=0 --set blur.sigma=3".split(), check=True)
assert (len(cases("blur", sigma=1)), len(cases("blur", sigma=3))) == (0, 2)`, false)
}
