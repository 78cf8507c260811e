package clrt

import "testing"

func TestLogCitesOrigins(t *testing.T) {
	source := "#define N 4\n#line 1 \"my blur.cl\"\na\nb\n#line 1 \"taps.h\"\nc\n#line 4 \"my blur.cl\"\nd\ne"
	for log, want := range map[string]string{
		"<kernel>:1:9: note: expanded":        "<kernel>:1:9: note: expanded",
		"<kernel>:4:5: error\n<kernel>:6:1:":  "my blur.cl:2:5: error\ntaps.h:1:1:",
		"<kernel>:9:2: error":                 "my blur.cl:5:2: error",
		"error: my blur.cl:5:2: expected ';'": "error: my blur.cl:5:2: expected ';'",
	} {
		if got := citeOrigins(log, source); got != want {
			t.Errorf("%q became %q, want %q", log, got, want)
		}
	}
}
