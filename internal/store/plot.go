package store

// Plot is a [plot.NAME] table. X, Y, By, Facet, Best, Mean and the keys of Where and Baseline name columns.
type Plot struct {
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	// Notes is Markdown.
	Notes string `json:"notes,omitempty"`
	// Kind is line, bar, dot or scatter; empty leaves the choice to the report.
	Kind string `json:"kind,omitempty"`
	X    string `json:"x"`
	Y    string `json:"y"`
	// By makes a series, and Facet a panel, of each combination of values.
	By    []string `json:"by,omitempty"`
	Facet []string `json:"facet,omitempty"`
	// Best lists the columns of which only the value with the best Y is kept.
	Best []string `json:"best,omitempty"`
	// Mean lists the columns that Y is averaged over, besides the seed.
	Mean []string `json:"mean,omitempty"`
	// Where keeps the cases that have one of the listed values in each of its columns.
	Where map[string][]any `json:"where,omitempty"`
	// Baseline picks the points that are subtracted from the others, seed by seed.
	Baseline map[string][]any `json:"baseline,omitempty"`
	// XScale and YScale are linear or log; empty leaves the choice to the report.
	XScale string `json:"x_scale,omitempty"`
	YScale string `json:"y_scale,omitempty"`
	XLabel string `json:"x_label,omitempty"`
	YLabel string `json:"y_label,omitempty"`
	// Width is in inches; 0 leaves the choice to the report.
	Width float64 `json:"width,omitempty"`
}
