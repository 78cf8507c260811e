package reduce

import (
	"cmp"
	"encoding/binary"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// selectInPasses finds the percentile of a whole input. Each pass counts 16 more bits of the two values around it, on the
// host, as that is faster than the disk. The usual kernel then takes the percentile of those two.
func (p problem) selectInPasses() *algorithms.Survey {
	return &algorithms.Survey{Found: p.out, Final: true, Piece: 1, Run: func(scope *clrt.Scope, in algorithms.Scan) (*array.Array, error) {
		rank, weight := p.rank()
		around, err := selectRanks(in, p.in.DType, [2]int{rank, min(rank+1, p.count-1)})
		if err != nil {
			return nil, err
		}
		pair, _ := newProblem(around.Layout, Options{Op: Median}) // the type has been accepted
		pair.weight = &weight
		run, err := preparePercentile(scope, pair)
		if err != nil {
			return nil, err
		}
		values, err := scope.Upload(around)
		if err != nil {
			return nil, err
		}
		out, err := scope.NewArray(p.out)
		if err == nil {
			err = run(values, out)
		}
		if err != nil {
			return nil, err
		}
		return scope.Download(out)
	}}
}

// ordering maps the bits of values to unsigned keys in the same order.
type ordering struct {
	size int
	// A value's bits are flipped by positive or, if it has the sign bit, by negative.
	sign, positive, negative uint64
	// infinity is the bits of that, or of the greatest magnitude for an integer.
	infinity uint64
}

func orderingOf(dtype array.DType) ordering {
	sign := uint64(1) << (8*dtype.Size() - 1)
	switch least, _ := dtype.Limits(); {
	case dtype == array.Float32:
		return ordering{4, sign, sign, 2*sign - 1, 0xff << 23}
	case dtype == array.Float64:
		return ordering{8, sign, sign, 2*sign - 1, 0x7ff << 52}
	case least < 0:
		return ordering{dtype.Size(), sign, sign, sign, sign - 1}
	}
	return ordering{dtype.Size(), sign, 0, 0, sign - 1}
}

func (o ordering) bitsAt(data []byte) uint64 {
	switch o.size {
	case 1:
		return uint64(data[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(data))
	case 4:
		return uint64(binary.LittleEndian.Uint32(data))
	}
	return binary.LittleEndian.Uint64(data)
}

func (o ordering) key(bits uint64) uint64 {
	if bits&o.sign != 0 {
		return bits ^ o.negative
	}
	return bits ^ o.positive
}

func (o ordering) bits(key uint64) uint64 {
	if (key^o.positive)&o.sign != 0 {
		return key ^ o.negative
	}
	return key ^ o.positive
}

// selectRanks gives the values at two places in the sorted input, or two NaNs if it has any.
func selectRanks(in algorithms.Scan, dtype array.DType, ranks [2]int) (*array.Array, error) {
	const digitBits = 16
	o := orderingOf(dtype)
	var prefixes [2]uint64
	var nan uint64
	for shift := max(8*o.size-digitBits, 0); shift >= 0 && nan == 0; shift -= digitBits {
		counts := new([2][1 << digitBits]int)
		err := in.Each(func(part *array.Array) {
			for at := 0; at < len(part.Data); at += o.size {
				bits := o.bitsAt(part.Data[at:])
				if bits&^o.sign > o.infinity {
					nan = bits
				}
				if high := o.key(bits) >> shift; high>>digitBits == prefixes[0] {
					counts[0][uint16(high)]++
				} else if high>>digitBits == prefixes[1] {
					counts[1][uint16(high)]++
				}
			}
		})
		if err != nil {
			return nil, err
		} else if prefixes[0] == prefixes[1] {
			counts[1] = counts[0]
		}
		for i := range ranks {
			digit := 0
			for ; digit < len(counts[i])-1 && ranks[i] >= counts[i][digit]; digit++ {
				ranks[i] -= counts[i][digit]
			}
			prefixes[i] = prefixes[i]<<digitBits | uint64(digit)
		}
	}
	found, err := array.New(array.Layout{DType: dtype, Shape: []int{2}})
	for i := 0; i < 2 && err == nil; i++ {
		copy(found.Data[i*o.size:][:o.size], binary.LittleEndian.AppendUint64(nil, cmp.Or(nan, o.bits(prefixes[i]))))
	}
	return found, err
}
