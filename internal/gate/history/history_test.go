package history

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/store"
)

// resultsAt has steady cases. Its commits share one date, and commit 7 is named "7777777".
func resultsAt(commit, cases int) *store.Results {
	r := &store.Results{Devices: []store.Environment{{Name: "gpu", OpenCL: &clrt.Device{Driver: "1"}}}}
	r.Format, r.Spec.Name = store.Format, "study"
	r.Commit = &store.Commit{Hash: strings.Repeat(fmt.Sprintf("%x", commit), 40)[:40], Date: time.Unix(1e9, 0), Subject: fmt.Sprint("<commit> ", commit), Depth: commit + 1}
	for i := range cases {
		c := store.Case{ID: fmt.Sprintf("%016x", i), Step: "blur", Variant: "tiled", Device: "gpu", Columns: map[string]any{"blur.sigma": i}}
		record := store.NewRecord(c, store.OK, "")
		record.Outputs["out"] = store.Output{Layout: array.Layout{DType: array.Float32, Shape: []int{512, 512}}, SHA256: strings.Repeat("a", 64)}
		record.Metrics["psnr"], record.Timing = 30, &store.Timing{KernelMS: 1, SamplesMS: []float64{1 + 0.001*float64(commit)}}
		r.Cases = append(r.Cases, record)
	}
	return r
}

func save(t testing.TB, all []*store.Results) (folders []string) {
	dir := t.TempDir()
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(all)) {
		all[i].Folder = store.Folder(filepath.Join(dir, fmt.Sprint(len(folders))))
		if err := all[i].WriteIndex(); err != nil {
			t.Fatal(err)
		}
		folders = append(folders, string(all[i].Folder))
	}
	return folders
}

func TestEvents(t *testing.T) {
	slow := func(r *store.Results) { r.Cases[0].Timing.SamplesMS[0] *= 2 }
	copyAt := func(rate float64) func(*store.Results) { return func(r *store.Results) { r.Devices[0].CopyGBs = rate } }
	other := func(r *store.Results) {
		output := r.Cases[0].Outputs["out"]
		output.SHA256 = "b"
		r.Cases[0].Outputs["out"] = output
	}
	from := func(first int, edits ...func(*store.Results)) func([]*store.Results) []*store.Results {
		return func(all []*store.Results) []*store.Results {
			for _, r := range all[first:] {
				for _, edit := range edits {
					edit(r)
				}
			}
			return all
		}
	}
	again := func(commit int, dirty bool) func([]*store.Results) []*store.Results {
		return func(all []*store.Results) []*store.Results {
			r := resultsAt(commit, 1)
			r.Commit.Dirty = dirty
			other(r)
			return append(all[:commit+2], r)
		}
	}
	for name, c := range map[string]struct {
		edit   func([]*store.Results) []*store.Results
		events []string
		says   string
	}{
		"nothing": {from(0), nil, "1 steady"},
		"a step":  {from(5, slow), []string{"5555555 slower"}, "(+101%)"},
		"a step and back": {func(all []*store.Results) []*store.Results { from(4, slow)(all[:10]); return all },
			[]string{"4444444 slower", "aaaaaaa faster"}, "1 with steps"},
		"a busy machine": {func(all []*store.Results) []*store.Results {
			return from(7, slow, copyAt(15))(from(0, copyAt(30))(all))
		},
			[]string{"7777777 unconfirmed"}, "own speed varied 2.0×"},
		"more than a busy machine": {func(all []*store.Results) []*store.Results {
			return from(7, slow, slow, copyAt(15))(from(0, copyAt(30))(all))
		},
			[]string{"7777777 slower"}, "1 with steps"},
		"one disturbed run": {func(all []*store.Results) []*store.Results { slow(all[7]); return all }, nil, "1 steady"},
		"the latest commit": {from(13, slow), []string{"ddddddd unconfirmed"}, "1 too few runs to judge"},
		"few runs":          {func(all []*store.Results) []*store.Results { return all[:3] }, nil, "1 too few runs to judge"},
		"one run":           {func(all []*store.Results) []*store.Results { return all[:1] }, nil, "Results: 1 too few runs to judge"},
		"a kernel": {from(3, other, func(r *store.Results) {
			r.Cases[0].Stamps.Kernels, r.Spec.Source.Files = "k", map[string]string{"edge.h": ""}
		}),
			[]string{"3333333 differs"}, "other bytes in out; changed: kernel edge.h"},
		"a metric": {from(3, func(r *store.Results) { r.Cases[0].Metrics["psnr"] = 31 }), []string{"3333333 differs"}, "psnr from 30 to 31"},
		"rounding": {from(3, func(r *store.Results) { r.Cases[0].Metrics["psnr"] += 1e-8 }), nil, "1 unchanged"},
		"a parameter": {from(3, other, func(r *store.Results) { r.Cases[0].ID, r.Cases[0].Columns["blur.sigma"] = "new", 3 }),
			[]string{"3333333 differs"}, "changed: blur.sigma from 0 to 3"},
		"a failure": {from(12, func(r *store.Results) { r.Cases[0].Status, r.Cases[0].Reason = store.Failed, "it crashed" }), []string{"ccccccc fails"}, "it crashed"},
		"a driver": {from(7, slow, other, func(r *store.Results) { r.Devices[0].OpenCL.Driver = "2" }),
			[]string{"7777777 environment"}, "driver 1 to driver 2; results changed with it"},
		"a processor":       {from(7, func(r *store.Results) { r.Devices[0].Processor = "newly recorded" }), nil, "1 steady"},
		"a device":          {from(7, slow, func(r *store.Results) { r.Devices[0].Name, r.Cases[0].Device = "new", "new" }), []string{"7777777 environment"}, "from gpu to new"},
		"commits not run":   {func(all []*store.Results) []*store.Results { return slices.Delete(from(6, other)(all), 5, 7) }, []string{"7777777 differs"}, "4444444..7777777"},
		"uncommitted edits": {again(3, true), []string{"3333333-dirty differs"}, "1 changed"},
		"a shallow clone": {func(all []*store.Results) []*store.Results {
			for i, r := range all {
				r.Commit.Depth, r.Commit.Date = 0, r.Commit.Date.Add(time.Duration(i)*time.Hour)
			}
			return from(5, slow)(all)
		}, []string{"5555555 slower"}, "from 0000000 to ddddddd"},
		"reused times": {from(1, func(r *store.Results) { r.Cases[0].Cached, r.Cases[0].Timing.SamplesMS[0] = true, 1 }), nil, "1 too few runs to judge"},
		"noise":        {from(0, func(r *store.Results) { r.Cases[0].Timing.SamplesMS[0] = float64(2 + r.Commit.Depth%3) }), nil, "1 too noisy to judge"},
	} {
		var all []*store.Results
		for commit := range 14 {
			all = append(all, resultsAt(commit, 1))
		}
		h, err := Read(save(t, c.edit(all)), 10)
		if err != nil {
			t.Fatal(err)
		}
		var events []string
		for _, e := range h.Events {
			events = append(events, e.Commit+" "+string(e.Kind))
		}
		var text, markup strings.Builder
		if err := h.WriteText(&text); err != nil || !slices.Equal(events, c.events) || !strings.Contains(text.String(), c.says) {
			t.Errorf("%s: want %v and %q, got %v and\n%s", name, c.events, c.says, err, text.String())
		}
		if h.WriteMarkdown(&markup) != nil || h.WriteHTML(&markup) != nil || strings.Contains(markup.String(), " <commit>") || !strings.Contains(markup.String(), "<svg") {
			t.Errorf("%s: a page failed, lacks its charts, or has a subject as markup", name)
		}
	}
}

func TestTwoRunsOfOneCommitThatDifferBlameNoCommit(t *testing.T) {
	all := []*store.Results{resultsAt(1, 1), resultsAt(1, 1)}
	all[1].Cases[0].Metrics["psnr"] = 31
	if h, err := Read(save(t, all), 10); err != nil || len(h.Events) != 1 || h.Events[0].Kind != Varies {
		t.Errorf("got %+v and %v", h, err)
	}
}

func TestBadFoldersAreNamedAndTheRestIsRead(t *testing.T) {
	folders := save(t, []*store.Results{resultsAt(1, 1)})
	for _, text := range []string{`{"format": 1, "cases": [`, `{"format": 2}`, `{"format": 1, "cases": [null]}`, `{"format": 1}`, `[]`} {
		folders = append(folders, t.TempDir())
		if err := os.WriteFile(filepath.Join(folders[len(folders)-1], "index.json"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	folders = append(folders, t.TempDir())
	h, err := Read(append(folders, folders[0]), 10)
	if h == nil || len(h.Runs) != 1 || err == nil {
		t.Fatalf("got %+v and %v", h, err)
	}
	for _, folder := range folders[1:] {
		if !strings.Contains(err.Error(), folder) {
			t.Errorf("%s is not named in %v", folder, err)
		}
	}
}

// BenchmarkRead reads 500 folders of 100 cases, whose records are as large as a real run's.
func BenchmarkRead(b *testing.B) {
	random, hash := rand.New(rand.NewPCG(3, 4)), strings.Repeat("c", 16)
	var all []*store.Results
	for commit := range 500 {
		r := resultsAt(commit, 100)
		r.Commit.Hash, r.Build.Kernels = store.Digest(commit), map[string]string{}
		for i := range 100 {
			r.Build.Kernels[fmt.Sprint("family/kernel", i, ".cl")] = strings.Repeat(hash, 4)
		}
		for _, c := range r.Cases {
			c.Params = map[string]any{"sigma": 2.5, "mode": "reflect", "cval": 0, "truncate": 4, "axes": nil, "output_dtype": "float32"}
			c.Input, c.Against, c.Item, c.Dataset = &store.Link{ID: hash}, &store.Link{ID: hash}, hash, "scans/a.npy"
			c.Stamps = store.Stamps{Build: hash, Inputs: hash, Timing: hash, Metrics: map[string]string{"psnr": hash}}
			c.Schedule, c.Timing.SamplesMS = map[string]int{"rows": 8, "columns": 64, "vector": 4}, nil
			for range 7 {
				c.Timing.SamplesMS = append(c.Timing.SamplesMS, 1+0.1*random.Float64()+float64(commit/250))
			}
		}
		all = append(all, r)
	}
	folders := save(b, all)
	for b.Loop() {
		if h, err := Read(folders, 10); err != nil || len(h.Events) != 100 {
			b.Fatal(len(h.Events), err)
		}
	}
}
