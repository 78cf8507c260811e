package launch

import "github.com/clexp/clexp/clrt"

// TilesInGroup is how many tiles of the given work-items should share a work-group of a GPU. Alone, a narrow
// tile would leave most of a warp idle. It is 1 where there are too few tiles for that to matter.
func TilesInGroup(s *clrt.Scope, tiles, items int) int {
	const widest, tilesPerUnit = 64, 16
	if items > widest || tiles < tilesPerUnit*s.Device().ComputeUnits {
		return 1
	}
	return max(1, GroupSize(s.Device(), s.Tunable("packed.group", 128, 64, 256))/items)
}

// Packed is a launch of tiles that share work-groups, as kernels/include/packed.h describes.
func Packed(tiles, items, inGroup int) clrt.Grid {
	return clrt.Grid{Global: []int{CeilDiv(tiles, inGroup) * items, inGroup}, Local: []int{items, inGroup}}
}

// IsNarrow reports whether rows fit in a vector of 16, and are numerous enough to be worth a program of their own.
func IsNarrow(rows, width int) bool { return width <= 16 && rows >= 2048 }
