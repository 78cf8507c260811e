package clexp

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers are the folders from top to bottom. A package belongs to the longest one that begins its path.
var layers = []string{
	"cmd", "experiments", "internal", "reports", "internal/store", "datasets", "algorithms", "kernels", "clrt", "array",
	"internal/parallel", "internal/portable", "internal/suggest",
}

func layerOf(path string) int {
	found := -1
	for i, layer := range layers {
		if strings.HasPrefix(path+"/", layer+"/") && (found < 0 || len(layer) > len(layers[found])) {
			found = i
		}
	}
	return found
}

func TestImportsPointDown(t *testing.T) {
	const module = module + "/"
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		importer := strings.TrimPrefix(paths[0], module)
		for _, imported := range slices.DeleteFunc(paths[1:], func(p string) bool { return !strings.HasPrefix(p, module) }) {
			checked++
			if imported = strings.TrimPrefix(imported, module); layerOf(importer) < 0 || layerOf(imported) < layerOf(importer) {
				t.Errorf("%s imports %s, which is not below it", importer, imported)
			}
		}
	}
	if checked == 0 {
		t.Error("no import was listed")
	}
}
