package store

// Plot is a [plot.NAME] table.
type Plot struct {
	Name string   `json:"name"`
	X    string   `json:"x"`
	Y    string   `json:"y"`
	By   []string `json:"by,omitempty"`
	// Best lists the columns of which only the value with the best Y is kept.
	Best []string `json:"best,omitempty"`
}
