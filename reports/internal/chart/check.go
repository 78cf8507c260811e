package chart

import (
	"maps"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/suggest"
	"github.com/clexp/clexp/reports/internal/frame"
)

// Check tells from cases that need not have run whether a plot makes sense.
func Check(f *frame.Frame, plot store.Plot) error {
	if err := checkColumns(f, plot); err != nil {
		return err
	}
	y, measured := f.Measure(plot.Y)
	x, xMeasured := f.Measure(plot.X)
	switch {
	case !measured:
		return algorithms.ParamErrorf("y", "%q is a setting; plot it as x, against a metric, \"kernel_ms\" or \"throughput\"", plot.Y)
	case len(plot.Best) > 0 && y.Better == 0:
		return algorithms.ParamErrorf("best", "no value of %s is better than another; pick values with where", plot.Y)
	case slices.Contains(plot.Mean, "device") && (x.Timed || y.Timed):
		return algorithms.ParamErrorf("mean", "times from different devices are never pooled; move \"device\" to by or facet")
	case xMeasured && (plot.Kind == "bar" || plot.Kind == "dot"):
		return algorithms.ParamErrorf("kind", "%s is measured, so it has no categories; use \"scatter\" or \"line\"", plot.X)
	}
	return checkCases(f, plot)
}

func checkColumns(f *frame.Frame, plot store.Plot) error {
	known := f.Columns()
	usedBy := map[string]string{}
	for _, use := range []struct {
		key     string
		columns []string
	}{
		{"x", []string{plot.X}}, {"y", []string{plot.Y}}, {"by", plot.By}, {"facet", plot.Facet},
		{"best", plot.Best}, {"mean", plot.Mean}, {"where", slices.Sorted(maps.Keys(plot.Where))},
	} {
		for _, column := range use.columns {
			_, measured := f.Measure(column)
			switch {
			case !slices.Contains(known, column):
				return algorithms.ParamErrorf(use.key, "unknown column %q; %s", column, columnRemedy(column, known))
			case measured && use.key != "x" && use.key != "y":
				return algorithms.ParamErrorf(use.key, "%s is measured, and serves only as x or y; name a setting", column)
			case usedBy[column] != "" && (use.key == "best" || use.key == "mean"):
				return algorithms.ParamErrorf(use.key, "%q is in %s too; remove one of them", column, usedBy[column])
			}
			usedBy[column] = use.key
		}
	}
	return nil
}

// columnRemedy also helps one who wrote PARAM for STEP.PARAM.
func columnRemedy(column string, known []string) string {
	var qualified []string
	for _, name := range known {
		if strings.HasSuffix(name, "."+column) {
			qualified = append(qualified, name)
		}
	}
	if len(qualified) > 0 {
		return "name its step too: " + strings.Join(qualified, " or ")
	}
	return suggest.Remedy(column, known)
}

func checkCases(f *frame.Frame, plot store.Plot) error {
	rows := f.Rows
	for _, column := range slices.Sorted(maps.Keys(plot.Where)) {
		if column == "device" || column == "elements" {
			continue // known only once the cases have run
		}
		whole := frame.ValueOf(column, plot.Where[column]).Text
		isOneValue := slices.ContainsFunc(f.Rows, func(r *frame.Row) bool { return r.Get(column).Text == whole })
		for _, wanted := range plot.Where[column] {
			if !isOneValue && len(matching(f.Rows, column, []any{wanted})) == 0 {
				text := frame.ValueOf(column, wanted).Text
				return algorithms.ParamErrorf("where", "no case has %s = %s; %s", column, text, suggest.Remedy(text, valuesOf(f.Rows, column)))
			}
		}
		if rows = matching(rows, column, plot.Where[column]); len(rows) == 0 {
			return algorithms.ParamErrorf("where", "no case passes all the filters; loosen that on %s", column)
		}
	}
	rows = rows.Filter(func(r *frame.Row) bool { return willHave(f, r, plot.X) && willHave(f, r, plot.Y) })
	if len(rows) == 0 {
		return algorithms.ParamErrorf("y", "no case has both %s and %s; take x from the step that has %[2]s, or from one before it", plot.X, plot.Y)
	}
	return nil
}

func willHave(f *frame.Frame, row *frame.Row, column string) bool {
	measure, measured := f.Measure(column)
	if !measured || measure.Timed {
		return measure.Timed || column == "device" || column == "elements" || !row.Get(column).Missing()
	}
	return slices.ContainsFunc(f.Spec.Steps, func(step store.Step) bool {
		return step.Name == row.Step && slices.ContainsFunc(step.Metrics, func(m store.Metric) bool { return m.Name == column })
	})
}

func valuesOf(rows frame.Rows, column string) []string {
	var texts []string
	for _, group := range rows.Having(column).Split(column) {
		texts = append(texts, group[0].Get(column).Text)
	}
	return texts[:min(len(texts), 20)]
}

// matching keeps the rows that have one of the wanted values. A dataset's name stands for all its
// files, part of a device's name for the device, and a list also for itself, as a shape does.
func matching(rows frame.Rows, column string, wanted []any) frame.Rows {
	texts := []string{strings.ToLower(frame.ValueOf(column, wanted).Text)}
	for _, value := range wanted {
		texts = append(texts, strings.ToLower(frame.ValueOf(column, value).Text))
	}
	return rows.Filter(func(r *frame.Row) bool {
		have := strings.ToLower(r.Get(column).Text)
		return have != "" && slices.ContainsFunc(texts, func(text string) bool {
			return have == text || column == "dataset" && strings.HasPrefix(have, text+"/") || column == "device" && strings.Contains(have, text)
		})
	})
}
