package suggest

import "testing"

func TestNearest(t *testing.T) {
	for got, want := range map[string]string{"medain": "median", "meen": "mean", "Medin": "median", "summ": "sum", "variance": ""} {
		if nearest := Nearest(got, []string{"sum", "mean", "median"}); nearest != want {
			t.Errorf("%s: got %q, want %q", got, nearest, want)
		}
	}
}
