package render

import (
	"cmp"
	"image/color"
	"maps"
	"slices"

	"github.com/clexp/clexp/internal/report/figure"
)

var regionColors = color.Palette{
	rgb(0xffffff), rgb(0x332288), rgb(0x88ccee), rgb(0x44aa99), rgb(0x117733), rgb(0x999933),
	rgb(0xddcc77), rgb(0xcc6677), rgb(0x882255), rgb(0xaa4499), rgb(0xee8866), rgb(0x0077bb),
}

// Labels colours the regions of each array's first plane. Colours go round in order of size, so that
// large regions differ.
func Labels(arrays []Titled) Figure {
	var planes []plane
	for _, a := range arrays {
		p := front(a)
		ranks := rankBySize(p.overview())
		planes = append(planes, p.mapped(func(label float64) float64 {
			if label != 0 {
				return float64(1 + ranks[label]%(len(regionColors)-1))
			}
			return 0
		}))
	}
	regions := strip("", titles(arrays), planes, &figure.ColorBar{Colors: regionColors, High: levels - 1}, nearest)
	return Figure{figure.Gallery{withoutBar(regions)}, "Regions in colour on a white background; the largest is dark blue."}
}

func rankBySize(labels plane) map[float64]int {
	sizes := map[float64]int{}
	for _, row := range labels.rows(0) {
		for start, end := 0, 1; start < len(row); end++ {
			if end == len(row) || row[end] != row[start] {
				sizes[row[start]] += end - start
				start = end
			}
		}
	}
	delete(sizes, 0)
	ranks := map[float64]int{}
	for rank, label := range slices.SortedFunc(maps.Keys(sizes), func(a, b float64) int { return cmp.Or(sizes[b]-sizes[a], cmp.Compare(a, b)) }) {
		ranks[label] = rank
	}
	return ranks
}
