package render

import "github.com/clexp/clexp/internal/report/figure"

// Shifts is a table with a row for each frame, and the headings of its columns.
type Shifts struct {
	Titled
	Headings []string
}

// Drift gives each table a panel, with a line for each column.
func Drift(tables []Shifts) Figure {
	var panels []figure.Panel
	for _, table := range tables {
		panel, values := figure.Panel{Title: table.Title}, table.Load().Float64s()
		for column, heading := range table.Headings {
			shifts := make([]float64, table.Shape[0])
			for frame := range shifts {
				shifts[frame] = values[frame*len(table.Headings)+column]
			}
			panel.Series = append(panel.Series, trace(heading, column, planeOf(len(shifts), shifts), 0))
		}
		panels = append(panels, panel)
	}
	return Figure{lines("frame", "shift", panels...), "How far each frame was moved, which is the opposite of its drift."}
}
