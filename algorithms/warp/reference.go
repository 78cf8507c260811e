package warp

import (
	"math"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
)

func reference(call algorithms.Call, operands algorithms.Operands[*array.Array]) ([]*array.Array, error) {
	matrix, err := matrixOf(call)
	if err != nil {
		return nil, err
	}
	in := operands.Input[0]
	height, width := in.Shape[in.Rank()-2], in.Shape[in.Rank()-1]
	values, out := in.Float64s(), make([]float64, in.Len())
	for i := range out {
		plane := values[i-i%(height*width):]
		x, y := matrix.Source(float64(i%width), float64(i/width%height))
		for _, row := range neighbours(y, height) {
			for _, column := range neighbours(x, width) {
				out[i] += row.weight * column.weight * plane[row.index*width+column.index]
			}
		}
	}
	return []*array.Array{array.Of(out, in.Shape...).Convert(in.DType.Real())}, nil
}

type neighbour struct {
	index  int
	weight float64
}

// neighbours lists the samples that have a share in a position on an axis of n.
func neighbours(position float64, n int) []neighbour {
	const slack = 0x1p-30 // for positions that only rounding put outside
	inside := min(max(position, 0), float64(n-1))
	if math.Abs(position-inside) > slack {
		return nil
	}
	whole, share := math.Modf(inside)
	if share == 0 {
		return []neighbour{{int(whole), 1}}
	}
	return []neighbour{{int(whole), 1 - share}, {int(whole) + 1, share}}
}
