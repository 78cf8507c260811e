package render

import (
	"image"
	"math"
	"slices"
	"sync"

	"github.com/clexp/clexp/internal/report/figure"
)

// plane is a grid of numbers, with one channel or with red, green and blue. It may be of any size, since its
// values are read when they are asked for.
type plane struct {
	width, height, channels int
	// read fills values from row y of a channel, at column x and at each step after it.
	read func(values []float64, channel, y, x, step int)
	// pitch is how many elements apart the neighbours in a row lie in their file.
	pitch int
	// thinned, unless nil, has every few rows and columns of a plane that would be slow to read.
	thinned func() plane
}

// planeOf has values that are in memory, row by row.
func planeOf(width int, channels ...[]float64) plane {
	return plane{width: width, height: len(channels[0]) / max(width, 1), channels: len(channels), read: func(values []float64, channel, y, x, step int) {
		widen(values, channels[channel][y*width+x:], step)
	}}
}

// Limits on what is read of one plane.
const (
	mostPixels  = 2048 * 2048
	thinnedSide = 1024
	// mostTouched counts the elements that come from the disk, wanted or not. It is 256 MiB of float32.
	mostTouched = 64 << 20
	// pageElements is a page of float32. It is the same for every type, so that arrays of one shape are thinned alike.
	pageElements = pageBytes / 4
)

// touched counts the elements that come from the disk when a number of rows and columns are read, from all over a plane.
func (p plane) touched(rows, columns int) int {
	return rows * min(p.width*p.pitch, columns*pageElements)
}

// bounded gives a plane its thinned form, if it needs one.
func (p plane) bounded() plane {
	isSmall := p.width*p.height <= mostPixels && p.touched(p.height, p.width) <= mostTouched
	if p.thinned = nil; isSmall && p.pitch <= 64 {
		return p
	}
	dx, dy := 1, 1 // a small plane whose elements lie far apart is kept whole, so that it is read only once
	for side := thinnedSide; !isSmall; side = side * 7 / 8 {
		dx, dy = ceilDiv(p.width, side), ceilDiv(p.height, side)
		isSmall = p.touched(ceilDiv(p.height, dy), ceilDiv(p.width, dx)) <= mostTouched
	}
	p.thinned = sync.OnceValue(func() plane { return p.every(dx, dy) })
	return p
}

// overview is as much of a plane as is quick to read.
func (p plane) overview() plane {
	if p.thinned == nil {
		return p
	}
	return p.thinned()
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// every reads each few columns and rows into memory. It keeps several reads going, which a disk serves faster than one.
func (p plane) every(dx, dy int) plane {
	const readers = 16
	width, height := ceilDiv(p.width, dx), ceilDiv(p.height, dy)
	channels := make([][]float64, p.channels)
	var reading sync.WaitGroup
	for c := range channels {
		channels[c] = make([]float64, width*height)
		for reader := range readers {
			reading.Go(func() {
				for y := reader * height / readers; y < (reader+1)*height/readers; y++ {
					p.read(channels[c][y*width:][:width], c, y*dy, 0, dx)
				}
			})
		}
	}
	reading.Wait()
	return planeOf(width, channels...)
}

// rows yields each row of a channel with its index, in a slice that it uses again.
func (p plane) rows(channel int) func(func(int, []float64) bool) {
	return func(yield func(int, []float64) bool) {
		row := make([]float64, p.width)
		for y := range p.height {
			if p.read(row, channel, y, 0, 1); !yield(y, row) {
				return
			}
		}
	}
}

// values has all of a channel, row by row.
func (p plane) values(channel int) []float64 {
	values := make([]float64, p.width*p.height)
	for y := range p.height {
		p.read(values[y*p.width:][:p.width], channel, y, 0, 1)
	}
	return values
}

// mapped passes each value through a function.
func (p plane) mapped(change func(float64) float64) plane {
	read, thinned := p.read, p.thinned
	p.read = func(values []float64, channel, y, x, step int) {
		read(values, channel, y, x, step)
		for i, value := range values {
			values[i] = change(value)
		}
	}
	if thinned != nil {
		p.thinned = func() plane { return thinned().mapped(change) }
	}
	return p
}

// combined lets a function change the values by those in the same places of another plane.
func (p plane) combined(other plane, change func(values, others []float64)) plane {
	read := p.read
	p.read = func(values []float64, channel, y, x, step int) {
		others := make([]float64, len(values))
		read(values, channel, y, x, step)
		other.read(others, channel, y, x, step)
		change(values, others)
	}
	return p.bounded()
}

// rolled begins each row at a column, and goes on from the row's start when it meets the end.
func (p plane) rolled(by int) plane {
	if read, width := p.read, p.width; by != 0 {
		p.read = func(values []float64, channel, y, x, step int) {
			x = (x + by) % width
			before := min(len(values), ceilDiv(width-x, step))
			if read(values[:before], channel, y, x, step); before < len(values) {
				read(values[before:], channel, y, x+before*step-width, step)
			}
		}
	}
	return p.bounded()
}

func (p plane) channel(index int) plane {
	read := p.read
	p.channels, p.read = 1, func(values []float64, _, y, x, step int) { read(values, index, y, x, step) }
	return p.bounded()
}

// largestChannel keeps the value of each pixel that is furthest from zero.
func (p plane) largestChannel() plane {
	largest := p.channel(0)
	for c := 1; c < p.channels; c++ {
		largest = largest.combined(p.channel(c), func(values, others []float64) {
			for i, other := range others {
				values[i] = further(values[i], other)
			}
		})
	}
	return largest
}

// further is the value that is further from zero, or NaN if either is.
func further(a, b float64) float64 {
	if math.Abs(b) > math.Abs(a) || math.IsNaN(b) {
		return b
	}
	return a
}

func (p plane) crop(r image.Rectangle) plane {
	read := p.read
	p.width, p.height = r.Dx(), r.Dy()
	p.read = func(values []float64, channel, y, x, step int) { read(values, channel, r.Min.Y+y, r.Min.X+x, step) }
	return p.bounded()
}

// pooling says how a block of values becomes one.
type pooling int

const (
	mean    pooling = iota
	extreme         // the furthest from zero, so that a lone peak stays in sight
	nearest
)

// shrunk pools blocks of whole rows and columns until no side exceeds the limit.
func (p plane) shrunk(limit int, pool pooling) plane {
	if pool != extreme {
		p = p.overview()
	}
	dx, dy := ceilDiv(p.width, limit), ceilDiv(p.height, limit)
	if dx == 1 && dy == 1 {
		return p
	}
	width, height := ceilDiv(p.width, dx), ceilDiv(p.height, dy)
	row, columns := make([]float64, p.width), make([]float64, p.width)
	channels := make([][]float64, p.channels)
	for c := range channels {
		channels[c] = make([]float64, width*height)
		for y := range height {
			pooled, rows := channels[c][y*width:][:width], min(dy, p.height-y*dy)
			if pool == nearest {
				p.read(pooled, c, y*dy, 0, dx)
				continue
			}
			p.read(columns, c, y*dy, 0, 1)
			for below := 1; below < rows; below++ {
				p.read(row, c, y*dy+below, 0, 1)
				pool.down(columns, row)
			}
			for x := range pooled {
				pooled[x] = pool.across(columns[x*dx:min((x+1)*dx, p.width)], rows)
			}
		}
	}
	return planeOf(width, channels...)
}

// down adds a row to what has been pooled of each column.
func (pool pooling) down(columns, row []float64) {
	columns = columns[:len(row)]
	if pool == extreme {
		for x, value := range row {
			columns[x] = further(columns[x], value)
		}
		return
	}
	for x, value := range row {
		columns[x] += value
	}
}

// across makes one value of the columns of a block.
func (pool pooling) across(columns []float64, rows int) (pooled float64) {
	if pool == extreme {
		for _, value := range columns {
			pooled = further(pooled, value)
		}
		return pooled
	}
	for _, value := range columns {
		pooled += value
	}
	return pooled / float64(rows*len(columns))
}

// mostDetailed finds the square that has the most contrast. It lies on a grid, and inside the plane.
func (p plane) mostDetailed(side int) image.Rectangle {
	coarse := p.shrunk(min(ceilDiv(max(p.width, p.height), 4), thinnedSide/2), mean)
	values := coarse.values(0)
	columns, rows := max(2, side*coarse.width/p.width), max(2, side*coarse.height/p.height)
	var best image.Rectangle
	most := -1.0
	for top := 0; top+side <= p.height; top += max(side/2, p.height/16) {
		for left := 0; left+side <= p.width; left += max(side/2, p.width/16) {
			x0, y0, edges := left*coarse.width/p.width, top*coarse.height/p.height, 0.0
			for y := y0 + 1; y < min(y0+rows, coarse.height); y++ {
				for x := x0 + 1; x < min(x0+columns, coarse.width); x++ {
					i := y*coarse.width + x
					edges += math.Abs(values[i]-values[i-1]) + math.Abs(values[i]-values[i-coarse.width])
				}
			}
			if edges > most || best.Empty() {
				best, most = image.Rect(left, top, left+side, top+side), edges
			}
		}
	}
	return best
}

// sample has some thousands of each channel's finite values, or all of a small plane's.
func (p plane) sample() (values []float64) {
	p = p.overview()
	// Odd steps, and a start that moves from row to row, keep clear of most patterns.
	dy := p.height/128 | 1
	dx := p.width*ceilDiv(p.height, dy)/4096 | 1
	row := make([]float64, ceilDiv(p.width, dx))
	for c := range p.channels {
		for y := 0; y < p.height; y += dy {
			x := y / dy * 5 % min(dx, p.width)
			some := row[:ceilDiv(p.width-x, dx)]
			p.read(some, c, y, x, dx)
			values = append(values, some...)
		}
	}
	return slices.DeleteFunc(values, func(value float64) bool { return !figure.Finite(value) })
}

// span is the least and the greatest finite value of the planes' overviews. If there is none, the least is the greater.
func span(planes ...plane) (least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	for _, p := range planes {
		for c := range p.channels {
			for _, row := range p.overview().rows(c) {
				least, most = widened(least, most, row)
			}
		}
	}
	return least, most
}

// widened stretches a range to hold the finite values.
func widened(least, most float64, values []float64) (float64, float64) {
	for _, value := range values {
		if (value < least || value > most) && figure.Finite(value) {
			least, most = min(least, value), max(most, value)
		}
	}
	return least, most
}
