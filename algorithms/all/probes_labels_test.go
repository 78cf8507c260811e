package all

import (
	"math"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func init() { probes = append(probes, labelProbes) }

// labelProbes are those of the families flood and objects. The small ones cross the edges of tiles and blocks.
func labelProbes() (list []probe) {
	add := func(name string, small bool, algorithm string, input *array.Array, params algotest.Params) {
		p := probe{name: name, Case: caseOf(algorithm, input, params), small: small, compare: algotest.Within(0)}
		if algorithm == "measure" {
			p.compare = algotest.Within(1e-9) // the root of a rounded 0 is not 0
		}
		list = append(list, p)
	}
	for _, c := range []struct {
		name  string
		small bool
		dtype array.DType
		shape []int
	}{
		{"wide", true, array.Float32, []int{5, 135}},
		{"tall", true, array.Float32, []int{35, 4}},
		{"volume", true, array.Float32, []int{9, 3, 17}},
		{"narrow", false, array.Float32, []int{1100, 16}},
		{"float64", false, array.Float64, []int{151, 301}},
		{"uint8", false, array.Uint8, []int{37, 41, 70}},
	} {
		labels, _, centres := algotest.Blobs(3, c.shape...)
		values := algotest.Noise(c.dtype, c.shape...)
		if c.dtype == array.Float32 {
			array.Values[float32](values)[40] = float32(math.NaN())
		}
		add(c.name, c.small, "maxima", values, algotest.Params{"h": 0.7})
		add(c.name, c.small, "watershed", values, algotest.Params{"markers": centres, "invert": true})
		add(c.name, c.small, "select_labels", labels, algotest.Params{"min_size": 12})
		add(c.name, c.small, "measure", labels, algotest.Params{"intensity": values})
	}
	return list
}
