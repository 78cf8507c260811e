package stored

import (
	"cmp"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/parallel"
)

// Window is a part of a stored array or chunk, with the memory that its elements go to.
type Window struct {
	Part Part
	// out begins at the part's first element, and strides are its bytes for each axis.
	out     []byte
	strides []int
	size    int
	// serial says that the cores are busy with other windows.
	serial bool
}

// Read makes the array of a part. fill puts the elements in the window as the encoding stores them.
func Read(encoding array.Encoding, part Part, fill func(Window) error) (*array.Array, error) {
	encoding.Shape = part.Shape()
	if err := encoding.CheckHeld(); err != nil {
		return nil, err
	}
	out, err := array.New(encoding.Stored())
	if err != nil {
		return nil, err
	}
	useHugePages(out.Data)
	if encoding.Fortran {
		part = slices.Clone(part)
		slices.Reverse(part)
	}
	if size := out.DType.Size(); out.Len() > 0 {
		if err := fill(Window{Part: part, out: out.Data, strides: stridesOf(part.Shape(), size), size: size}); err != nil {
			return nil, err
		}
	}
	return encoding.Decode(out.Data)
}

// ReadPlain reads a part of an array that lies uncompressed in a file. It reads at rising offsets.
func ReadPlain(file io.ReaderAt, offset int64, encoding array.Encoding, part Part) (*array.Array, error) {
	shape := slices.Clone(encoding.Shape)
	if encoding.Fortran {
		slices.Reverse(shape)
	}
	return Read(encoding, part, func(w Window) error { return w.ReadAt(file, offset, shape) })
}

// Take copies a part out of an array, unless it is the whole.
func Take(a *array.Array, part Part) (*array.Array, error) {
	if slices.Equal(part.Shape(), a.Shape) {
		return a, nil
	}
	return Read(array.Encoding{Layout: a.Layout}, part, func(w Window) error {
		from, strides := w.source(a.Shape)
		w.copyFrom(a.Data[from:], strides)
		return nil
	})
}

func stridesOf(shape []int, size int) []int {
	strides := make([]int, len(shape))
	for i, side := range slices.Backward(shape) {
		strides[i], size = size, size*side
	}
	return strides
}

// Split cuts the window along a grid of chunks, and visits those that it touches, several at a
// time. Each visit has the chunk's place in the grid, and a window that counts from its corner.
func (w Window) Split(chunk []int, visit func(place []int, piece Window) error) error {
	touched, count := w.Part.touched(chunk)
	serial := w.serial || count >= runtime.GOMAXPROCS(0)
	var failed atomic.Bool
	work := func(start, end int) error {
		for i := start; i < end && !failed.Load(); i++ {
			piece, place := w, make([]int, len(chunk))
			piece.Part, piece.serial = make(Part, len(chunk)), serial
			for axis, rest := len(chunk)-1, i; axis >= 0; axis-- {
				var skipped int
				place[axis], skipped, piece.Part[axis] = w.Part[axis].piece(chunk[axis], rest%touched[axis])
				piece.out, rest = piece.out[skipped*w.strides[axis]:], rest/touched[axis]
			}
			if err := visit(place, piece); err != nil {
				failed.Store(true)
				return err
			}
		}
		return nil
	}
	if w.serial || count == 1 {
		return work(0, count)
	}
	const share = 8 << 20 // so that two cores seldom fault in the same huge page
	return cmp.Or(parallel.Map(count, max(1+count/256, min(share/w.size/array.Layout{Shape: chunk}.Len(), count/8)), work)...)
}

// Last is the window on the last axes, where it has one index on each of the others.
func (w Window) Last(axes int) Window {
	w.Part, w.strides = w.Part[len(w.Part)-axes:], w.strides[len(w.Part)-axes:]
	return w
}

// Transposed is the window onto a chunk whose axis i is this one's axis order[i].
func (w Window) Transposed(order []int) Window {
	w.Part, w.strides = Permute(w.Part, order), Permute(w.strides, order)
	return w
}

// Permute lists the values in the given order.
func Permute[T any](values []T, order []int) []T {
	permuted := make([]T, len(order))
	for i, from := range order {
		permuted[i] = values[from]
	}
	return permuted
}

// Runs visits the window's memory, in pieces of whole elements.
func (w Window) Runs(visit func([]byte)) {
	counts, run := w.merged(w.strides)
	var walk func(axis, at int)
	walk = func(axis, at int) {
		if axis == len(counts) {
			visit(w.out[at : at+run])
			return
		}
		for i := range counts[axis] {
			walk(axis+1, at+i*w.strides[axis])
		}
	}
	walk(0, 0)
}

// Fill sets every element. The memory is zero to begin with.
func (w Window) Fill(element []byte) {
	if slices.Max(element) == 0 {
		return
	}
	w.Runs(func(run []byte) {
		for n := copy(run, element); n < len(run); n *= 2 {
			copy(run[n:], run[:n])
		}
	})
}

// Decode takes the elements from a chunk, which decode writes whole: straight into place if it can.
func (w Window) Decode(shape []int, decode func(chunk []byte) error) error {
	bytes := array.Layout{Shape: shape}.Len() * w.size
	from, strides := w.source(shape)
	if _, run := w.merged(strides); run == bytes {
		return decode(w.out[:bytes:bytes])
	}
	return Borrow(bytes, func(chunk []byte) error {
		err := decode(chunk)
		if err == nil {
			w.copyFrom(chunk[from:], strides)
		}
		return err
	})
}

// ReadAt takes the elements from a chunk that lies uncompressed in a file, and skips long gaps.
func (w Window) ReadAt(file io.ReaderAt, offset int64, shape []int) error {
	from, strides := w.source(shape)
	return w.readAt(file, offset+int64(from), strides)
}

func (w Window) readAt(file io.ReaderAt, offset int64, strides []int) error {
	const longGap, buffer = 16 << 10, 1 << 20
	counts, run := w.merged(strides)
	if len(counts) == 0 {
		return ReadFull(file, w.out[:run], offset)
	}
	inner := w.size
	for axis, span := range w.Part[1:] {
		inner += (span.Count - 1) * strides[axis+1]
	}
	batch := buffer / strides[0]
	if strides[0]-inner > longGap {
		batch = 0
	}
	for i := 0; i < counts[0]; i += max(batch, 1) {
		piece, at := w, offset+int64(i*strides[0])
		piece.out = w.out[i*w.strides[0]:]
		var err error
		if batch == 0 {
			err = piece.Last(len(w.Part)-1).readAt(file, at, strides[1:])
		} else {
			piece.Part = slices.Clone(w.Part)
			piece.Part[0].Count = min(batch, counts[0]-i)
			err = Borrow((piece.Part[0].Count-1)*strides[0]+inner, func(data []byte) error {
				err := ReadFull(file, data, at)
				piece.copyFrom(data, strides)
				return err
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadFull fills data from an offset.
func ReadFull(file io.ReaderAt, data []byte, offset int64) error {
	n, err := file.ReadAt(data, offset)
	if n == len(data) {
		return nil
	} else if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}

// source gives where the part begins in a chunk of the given shape, and its strides there.
func (w Window) source(shape []int) (offset int, strides []int) {
	strides = stridesOf(shape, w.size)
	for i, span := range w.Part {
		offset += span.Start * strides[i]
		strides[i] *= span.Step
	}
	return offset, strides
}

// merged joins the last axes into one run of bytes, as far as both the window and a source have
// no gaps in them. It returns the counts of the axes before those.
func (w Window) merged(source []int) (counts []int, run int) {
	counts, run = w.Part.Shape(), w.size
	for axis, count := range slices.Backward(counts) {
		if count > 1 && (w.strides[axis] != run || source[axis] != run) {
			break
		}
		counts, run = counts[:axis], run*count
	}
	return counts, run
}

func (w Window) copyFrom(data []byte, strides []int) {
	counts, run := w.merged(strides)
	if len(counts) == 0 {
		copy(w.out[:run], data)
		return
	}
	copyRuns(w.out, data, counts, w.strides, strides, run)
}

func copyRuns(to, from []byte, counts, toStrides, fromStrides []int, run int) {
	n, t, f := counts[0], toStrides[0], fromStrides[0]
	switch {
	case len(counts) > 1:
		for i := range n {
			copyRuns(to[i*t:], from[i*f:], counts[1:], toStrides[1:], fromStrides[1:], run)
		}
	case run == 1:
		for i := range n {
			to[i*t] = from[i*f]
		}
	case run == 2:
		for i := range n {
			*(*[2]byte)(to[i*t:]) = [2]byte(from[i*f:])
		}
	case run == 4:
		for i := range n {
			*(*[4]byte)(to[i*t:]) = [4]byte(from[i*f:])
		}
	default:
		for i := range n {
			copy(to[i*t:][:run], from[i*f:])
		}
	}
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Borrow lends n bytes of any content for the length of a call.
func Borrow(n int, use func([]byte) error) error {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	if cap(*buffer) < n {
		*buffer = make([]byte, n+n/8)
	}
	return use((*buffer)[:n:n])
}
