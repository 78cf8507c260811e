package apply

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/datasets"
	"github.com/clexp/clexp/internal/study/plan"
	"github.com/clexp/clexp/internal/study/spec"
)

// operand is a file, or the whole result in a folder.
type operand struct {
	algorithm string // empty for a file
	signature algorithms.Signature
	arrays    []lazyArray
}

// bind opens a request's input and parameters.
func bind(algorithm *algorithms.Algorithm, request Request) (call algorithms.Call, operands algorithms.Operands[lazyArray], err error) {
	values, inputOptions, err := parseSettings(request.Settings)
	if err != nil {
		return call, operands, err
	}
	operands.Params = map[string][]lazyArray{}
	for _, param := range algorithm.ParamsFor(values) {
		value, given := values[param.Name]
		if !given {
			continue
		}
		if path, ok := value.(string); ok && param.Type.HoldsArrays() {
			value = map[string]any{"path": path}
		}
		values[param.Name], err = plan.ReplaceReferences(param, value, func(_ string, options map[string]any) (any, error) {
			loaded, err := request.load(options, param.ResultOf)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", param.Name, err)
			}
			switch param.Type {
			case algorithms.Result:
				operands.Params[param.Name] = loaded.arrays
				return loaded.signature, nil
			case algorithms.Operand:
				operands.Params[param.Name] = loaded.arrays[:1]
				return loaded.signature.Arrays[0], nil
			}
			a, err := loaded.arrays[0].load()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", param.Name, err)
			}
			// A plan keeps this array, and may outlive the memory of one that is held.
			return &array.Array{Layout: a.Layout, Data: slices.Clone(a.Data)}, nil
		})
		if err != nil {
			return call, operands, err
		}
	}
	operands.Key = request.Key
	if call.Params, err = algorithms.Bind(algorithm.ParamsFor(values), values); err != nil {
		return call, operands, err
	}
	input, err := loadInput(algorithm, request, inputOptions)
	call.Input, operands.Input = input.signature, input.arrays
	return call, operands, err
}

func parseSettings(settings []string) (values, inputOptions map[string]any, err error) {
	values, inputOptions = map[string]any{}, map[string]any{}
	for _, setting := range settings {
		key, value, err := spec.ParseAssignment(setting)
		if err != nil {
			return nil, nil, err
		}
		if len(key) == 2 && datasets.TakesText(key[1]) {
			value = spec.AsTyped(setting, value)
		}
		level := values
		if len(key) > 1 && key[0] == "input" {
			level, key = inputOptions, key[1:]
		}
		for _, name := range key[:len(key)-1] {
			if _, ok := level[name].(map[string]any); !ok {
				level[name] = map[string]any{}
			}
			level = level[name].(map[string]any)
		}
		level[key[len(key)-1]] = value
	}
	return values, inputOptions, nil
}

func loadInput(algorithm *algorithms.Algorithm, request Request, options map[string]any) (operand, error) {
	given := request.Input != "" || len(options) > 0
	switch {
	case algorithm.Input.None && given:
		return operand{}, fmt.Errorf("%s takes no input; leave it out", algorithm.Name)
	case algorithm.Input.None:
		return operand{}, nil
	case !given:
		return operand{}, fmt.Errorf("%s needs an input; name a file after the algorithm", algorithm.Name)
	}
	_, err := os.Stat(request.Input)
	isSample := slices.ContainsFunc(datasets.Samples(), func(s datasets.Sample) bool { return strings.EqualFold(s.Name, request.Input) })
	if isSample && errors.Is(err, fs.ErrNotExist) {
		options["sample"] = request.Input
	} else if request.Input != "" {
		options["path"] = request.Input
	}
	return request.load(options, algorithm.Input.ResultOf)
}

// load opens a dataset's one item or a folder's first array; or, if resultOf names an algorithm,
// the whole of a folder that it made.
func (r Request) load(options map[string]any, resultOf string) (loaded operand, err error) {
	if index, ok := options[heldKey].(int64); ok && uint64(index) < uint64(len(r.Held)) {
		return r.Held[index].load(options, resultOf)
	}
	path, _ := options["path"].(string)
	if info, statErr := os.Stat(path); statErr == nil && info.IsDir() && len(options) == 1 && !datasets.IsStore(path) {
		loaded, err = readFolder(path, resultOf != "")
	} else {
		loaded, err = loadItem(options, r.Key)
	}
	if err == nil && resultOf != "" && loaded.algorithm != resultOf {
		err = fmt.Errorf("expected the whole result of %s; name a folder that `exp apply %[1]s` wrote", resultOf)
	}
	return loaded, err
}

func loadItem(options map[string]any, key uint64) (operand, error) {
	dir, err := os.Getwd()
	if err != nil {
		return operand{}, err
	}
	items, err := datasets.Open(options, dir)
	if err != nil {
		return operand{}, err
	}
	if len(items) > 1 {
		return operand{}, fmt.Errorf("%d files match; name one, add --set input.stack=true, or write a spec", len(items))
	}
	return operand{"", algorithms.Signature{Arrays: []algorithms.Slot{items[0].Slot()}}, []lazyArray{fromItem(items[0], key)}}, nil
}
