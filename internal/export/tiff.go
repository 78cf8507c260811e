package export

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
)

// stack is an array as the pages of a TIFF.
type stack struct {
	// Slot has the type that is written.
	algorithms.Slot
	pixels
	// order lists the array's axes as they are written. The last two are those of a page.
	order []int
	// isMask says that the values are 0 and 1.
	isMask bool
}

func newStack(slot algorithms.Slot, elements io.ReaderAt) (s stack, err error) {
	s = stack{slot, pixels{slot.DType, elements}, algorithms.LastAxes(slot.Rank(), slot.Rank()), slot.DType == array.Bool}
	s.DType, err = s.forFiji(slot.Len())
	has := func(role algorithms.Role) bool {
		return slices.ContainsFunc(s.order, func(i int) bool { return s.Axis(i).Role == role })
	}
	place := func(i int) int { return strings.Index("tzcyx", string(s.Axis(i).Role)) }
	sorted := s.order
	if !has(algorithms.Y) || !has(algorithms.X) { // then the last two make the page
		sorted = sorted[:max(len(sorted)-2, 0)]
	}
	if !slices.ContainsFunc(sorted, func(i int) bool { return s.Axis(i).Role == "" }) {
		slices.SortStableFunc(sorted, func(i, j int) int { return place(i) - place(j) })
	}
	return s, err
}

// pageAxis gives the length and meaning of a page's rows (2) or columns (1).
func (s stack) pageAxis(fromEnd int) (int, algorithms.Axis) {
	if s.Rank() < fromEnd {
		return 1, algorithms.Axis{}
	}
	i := s.order[s.Rank()-fromEnd]
	return s.Shape[i], s.Axis(i)
}

// description is ImageJ's. Where that cannot say the shape it is tifffile's, and Fiji shows a plain stack.
func (s stack) description(pages int) string {
	leading, counts := s.order[:max(s.Rank()-2, 0)], map[algorithms.Role]int{}
	_, x := s.pageAxis(1)
	_, y := s.pageAxis(2)
	var z algorithms.Axis
	for _, i := range leading {
		if counts[s.Axis(i).Role] = max(counts[s.Axis(i).Role], 1) * s.Shape[i]; s.Axis(i).Role == algorithms.Z {
			z = s.Axis(i)
		}
	}
	if s.Rank() < 2 || len(leading) > 1 && counts[""] > 0 || counts[algorithms.Y]+counts[algorithms.X] > 0 {
		var record struct {
			Shape []int  `json:"shape"`
			Axes  string `json:"axes"`
		}
		record.Shape = []int{}
		for _, i := range s.order {
			record.Shape, record.Axes = append(record.Shape, s.Shape[i]), record.Axes+strings.ToUpper(string(cmp.Or(s.Axis(i).Role, "q")))
		}
		text, _ := json.Marshal(record) // it is plain data
		return string(text)
	}
	lines := []string{"ImageJ=1.11a"}
	add := func(wanted bool, key string, value any) {
		if wanted {
			lines = append(lines, fmt.Sprint(key, "=", value))
		}
	}
	add(pages > 1, "images", pages)
	add(counts[algorithms.Channel] > 1, "channels", counts[algorithms.Channel])
	add(counts[algorithms.Z] > 1, "slices", counts[algorithms.Z])
	add(counts[algorithms.Time] > 1, "frames", counts[algorithms.Time])
	add(len(counts) > 1, "hyperstack", true)
	add(counts[algorithms.Channel] > 1, "mode", map[bool]string{true: "composite", false: "grayscale"}[counts[algorithms.Channel] <= 7]) // Fiji's limit
	unit := cmp.Or(x.Unit, y.Unit, z.Unit, "pixel")
	add(spacing(x)+spacing(y)+spacing(z) > 0, "unit", escaped(unit))
	add(spacing(z) > 0, "spacing", z.Spacing)
	add(s.isMask, "min", 0)
	add(s.isMask, "max", 1)
	return strings.Join(lines, "\n") + "\n"
}

// spacing is 0 for an axis that no longer runs through space.
func spacing(axis algorithms.Axis) float64 {
	if axis.Domain != "" {
		return 0
	}
	return axis.Spacing
}

// escaped writes all but printable ASCII as ImageJ does.
func escaped(text string) string {
	var out strings.Builder
	for _, code := range utf16.Encode([]rune(text)) {
		if code >= ' ' && code <= '~' && code != '\\' {
			out.WriteByte(byte(code))
		} else {
			fmt.Fprintf(&out, `\u%04X`, code)
		}
	}
	return out.String()
}

// resolution gives 1 / spacing as the nearest fraction of 32-bit numbers, by continued fractions.
func resolution(spacing float64) [2]uint32 {
	best, before, rest := [2]float64{0, 1}, [2]float64{1, 0}, spacing
	for range 48 {
		whole := math.Floor(rest)
		next := [2]float64{math.FMA(whole, best[0], before[0]), math.FMA(whole, best[1], before[1])}
		if max(next[0], next[1]) > math.MaxInt32 {
			break
		}
		if before, best, rest = best, next, 1/(rest-whole); best[1]/best[0] == spacing {
			break
		}
	}
	if best[0] == 0 || best[1] == 0 {
		return [2]uint32{1, 1}
	}
	return [2]uint32{uint32(best[0]), uint32(best[1])}
}

// writeTIFF writes an array as an uncompressed ImageJ hyperstack. As in ImageJ's own files, the
// pixels of all pages lie end to end, and past 4 GiB only the first page has tags.
func writeTIFF(w io.Writer, slot algorithms.Slot, elements io.ReaderAt) error {
	const header, short, long, text, rational = 8, 3, 4, 2, 5
	type entry struct {
		Tag, Type    uint16
		Count, Value uint32
	}
	s, err := newStack(slot, elements)
	if err != nil {
		return err
	}
	height, y := s.pageAxis(2)
	width, x := s.pageAxis(1)
	pages, pageBytes := s.Len()/height/width, height*width*s.DType.Size()
	if pageBytes > math.MaxUint32 {
		return fmt.Errorf("a plane of %v is over the 4 GiB that Fiji opens; use the .npy file", s.Layout)
	}
	format := map[bool]uint32{true: 2, false: 1}[strings.HasPrefix(s.DType.String(), "int")]
	if s.DType.IsFloat() {
		format = 3
	} else if s.DType.IsComplex() {
		format = 6
	}
	description := s.description(pages) + "\x00"
	values, _ := binary.Append(nil, binary.LittleEndian, [][2]uint32{resolution(spacing(x)), resolution(spacing(y))})
	directory := func(page, pixels, next int) []byte {
		entries := []entry{
			{256, long, 1, uint32(width)}, {257, long, 1, uint32(height)},
			{258, short, 1, uint32(8 * s.DType.Size())}, {259, short, 1, 1}, {262, short, 1, 1}, // uncompressed grey
			{270, text, uint32(len(description)), header + uint32(len(values))},
			{273, long, 1, uint32(pixels + page*pageBytes)}, {277, short, 1, 1}, {278, long, 1, uint32(height)}, {279, long, 1, uint32(pageBytes)},
			{282, rational, 1, header}, {283, rational, 1, header + 8}, {296, short, 1, 1}, // the unit is in the description
			{339, short, 1, format},
		}
		if page > 0 {
			entries = slices.Delete(entries, 5, 6)
		}
		data, _ := binary.Append(binary.LittleEndian.AppendUint16(nil, uint16(len(entries))), binary.LittleEndian, entries)
		return binary.LittleEndian.AppendUint32(data, uint32(next))
	}
	start := slices.Concat([]byte("II*\x00\x00\x00\x00\x00"), values, []byte(description))
	for (len(start)+len(directory(0, 0, 0)))%16 != 0 {
		start = append(start, 0)
	}
	binary.LittleEndian.PutUint32(start[4:], uint32(len(start)))
	pixels, each, padding := len(start)+len(directory(0, 0, 0)), len(directory(1, 0, 0)), s.Bytes()%2
	link := func(page int) int {
		if end := pixels + s.Bytes() + padding; page < pages && end+pages*each <= math.MaxUint32 {
			return end + (page-1)*each
		}
		return 0
	}
	if _, err := w.Write(append(start, directory(0, pixels, link(1))...)); err != nil {
		return err
	}
	if err := s.writePixels(w); err != nil {
		return err
	}
	rest := make([]byte, padding)
	for page := 1; link(page) > 0; page++ {
		rest = append(rest, directory(page, pixels, link(page+1))...)
	}
	_, err = w.Write(rest)
	return err
}
