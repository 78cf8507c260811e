package array

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Limits on one array. They let a damaged header or a typo in a spec be refused before any
// memory is asked for.
const (
	MaxBytes = 16 << 40
	// MaxHeldBytes is for an array in memory. A larger one is worked on in parts.
	MaxHeldBytes = 32 << 30
	MaxRank      = 32
)

// Layout is an array's element type and shape. Elements lie in C order: the last axis is fastest.
type Layout struct {
	DType DType `json:"dtype"`
	Shape []int `json:"shape"`
}

// Rank is the number of axes.
func (l Layout) Rank() int { return len(l.Shape) }

// Len is the number of elements.
func (l Layout) Len() int {
	n := 1
	for _, side := range l.Shape {
		n *= side
	}
	return n
}

// Bytes is the size of the elements together.
func (l Layout) Bytes() int { return l.Len() * l.DType.Size() }

// As gives the same shape with another element type.
func (l Layout) As(dtype DType) Layout { return Layout{dtype, l.Shape} }

// Equal reports whether both type and shape agree.
func (l Layout) Equal(other Layout) bool {
	return l.DType == other.DType && slices.Equal(l.Shape, other.Shape)
}

// String reads like "float32 512×512".
func (l Layout) String() string {
	if l.Rank() == 0 {
		return l.DType.String() + " scalar"
	}
	sides := make([]string, l.Rank())
	for i, side := range l.Shape {
		sides[i] = strconv.Itoa(side)
	}
	return l.DType.String() + " " + strings.Join(sides, "×")
}

// Check refuses a layout with no type, a negative side, or more than MaxRank axes or MaxBytes bytes.
func (l Layout) Check() error {
	if !l.DType.valid() {
		return fmt.Errorf("an array of shape %v has no dtype", l.Shape)
	}
	if l.Rank() > MaxRank {
		return fmt.Errorf("an array has %d axes; the limit is %d", l.Rank(), MaxRank)
	}
	bytes := float64(l.DType.Size()) // a float cannot overflow into a small size
	for _, side := range l.Shape {
		if side < 0 {
			return fmt.Errorf("shape %v has a negative side", l.Shape)
		}
		bytes *= float64(max(side, 1))
	}
	if bytes > MaxBytes {
		return fmt.Errorf("an array of %v takes %.4g TiB; the limit is %d TiB", l, bytes/(1<<40), MaxBytes>>40)
	}
	return nil
}

// CheckHeld is Check for an array that is to be in memory all at once.
func (l Layout) CheckHeld() error {
	err := l.Check()
	if err == nil && l.Bytes() > MaxHeldBytes {
		return fmt.Errorf("an array of %v takes %.4g GiB; in one piece, the limit is %d GiB", l, float64(l.Bytes())/(1<<30), MaxHeldBytes>>30)
	}
	return err
}
