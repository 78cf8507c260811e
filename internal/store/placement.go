package store

import (
	"maps"
	"os"
	"path"
	"slices"
)

// Groups splits cases into the sets that their links connect. Cases with one id stay together.
func Groups(cases []Case) [][]Case {
	leaders := map[string]string{}
	for _, c := range cases {
		leaders[c.ID] = c.ID
	}
	leader := func(id string) string {
		for ; leaders[id] != id; id = leaders[id] {
			leaders[id] = leaders[leaders[id]]
		}
		return id
	}
	for _, c := range cases {
		join := func(link *Link) {
			if link != nil && leaders[link.ID] != "" {
				leaders[leader(c.ID)] = leader(link.ID)
			}
		}
		join(c.Input)
		join(c.Against)
		for _, link := range c.Operands {
			join(&link)
		}
	}
	var groups [][]Case
	places := map[string]int{}
	for _, c := range cases {
		place, known := places[leader(c.ID)]
		if !known {
			place, groups = len(groups), append(groups, nil)
			places[leader(c.ID)] = place
		}
		groups[place] = append(groups[place], c)
	}
	return groups
}

// placement is the OpenCL devices that a shard or a cluster's task found for a manifest's Request.
type placement struct {
	Format  int      `json:"format"`
	Devices []string `json:"devices"`
}

func (f Folder) placementDir(request string) string {
	return f.Path(path.Join("devices", "found-"+Slug(request)))
}

// SavePlacement notes the devices that a request came to on this machine.
func (f Folder) SavePlacement(request string, devices []string) error {
	return WriteJSON(path.Join(f.placementDir(request), Digest(devices)+".json"), placement{Format, devices})
}

// Place finds the records of planned cases that name no device, by id. Each connected group gets
// the placement on which it has come furthest, and no entry if it has begun on none.
func (f Folder) Place(request string, planned []Case) map[string][]*Record {
	var placements []placement
	entries, _ := os.ReadDir(f.placementDir(request)) // no folder, no placements
	for _, entry := range entries {
		var p placement
		if path.Ext(entry.Name()) == ".json" && ReadJSON(path.Join(f.placementDir(request), entry.Name()), &p, &p.Format) == nil {
			placements = append(placements, p)
		}
	}
	if len(placements) == 0 {
		return nil
	}
	placed := map[string][]*Record{}
	for _, group := range Groups(slices.DeleteFunc(slices.Clone(planned), func(c Case) bool { return c.Device != "" })) {
		furthest := 0.0
		for _, p := range placements {
			if records, headway := f.recordsOn(p.Devices, group); headway > furthest {
				furthest = headway
				maps.Copy(placed, records)
			}
		}
	}
	return placed
}

// recordsOn scores a group's headway: for each case a point for having run, one for success and one
// for lacking nothing.
func (f Folder) recordsOn(devices []string, group []Case) (records map[string][]*Record, headway float64) {
	records = map[string][]*Record{}
	for _, c := range group {
		for _, c.Device = range devices {
			record := f.current(c)
			records[c.ID] = append(records[c.ID], record)
			whole := record.Stamps.Timing == c.Stamps.Timing && maps.Equal(record.Stamps.Metrics, c.Stamps.Metrics)
			for _, point := range []bool{record.Status != Pending, record.Status == OK, record.Status == OK && whole} {
				if point {
					headway++
				}
			}
		}
	}
	return records, headway / float64(len(devices))
}
