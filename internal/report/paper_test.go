package report

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/report/chart"
	"github.com/clexp/clexp/internal/report/figure"
	"github.com/clexp/clexp/internal/report/frame"
	"github.com/clexp/clexp/internal/report/outline"
	"github.com/clexp/clexp/internal/report/pivot"
	"github.com/clexp/clexp/internal/store"
)

// item adds a file of a dataset, with a copy in the folder.
func (s study) item(dataset, label string, a *array.Array) store.Item {
	item := store.Item{ID: dataset + label, Dataset: dataset, Name: dataset + "/" + label + ".png", Label: label, Layout: a.Layout, Path: "inputs/" + dataset + label + ".npy"}
	_, err := s.Folder.SaveArray(item.Path, a)
	s.check(err)
	s.Items = append(s.Items, item)
	return item
}

// tuning has two training images and three test images at two noise levels. The blur's best sigma is a tenth of the
// noise on the training images, and 3 on the test images. Shrink is far ahead at noise 10, and level at 20.
func tuning(t testing.TB) study {
	s := newStudy(t, "Card")
	for _, name := range []string{"noisy", "blur", "shrink"} {
		s.step(name, psnr)
	}
	image := ripples(0.3)
	for _, name := range []string{"train/01", "train/02", "test/01", "test/02", "test/03"} {
		dataset, label, _ := strings.Cut(name, "/")
		s.item(dataset, label, image)
	}
	for _, step := range []string{"noisy", "blur", "shrink"} {
		for i, item := range s.Items {
			for _, noise := range []float64{10, 20} {
				add := func(own map[string]any, dB, ms float64) {
					own["noisy.sigma"] = noise
					record := s.score(step, item.Name, own, dB+float64(i), ms)
					record.Item, record.Against, record.Input = item.ID, &store.Link{ID: item.ID}, &store.Link{ID: fmt.Sprint(item.ID, noise)}
					if step == "noisy" {
						record.ID, record.Input, record.Key = record.Input.ID, record.Against, new(uint64(1))
					}
					record.ID = strings.ReplaceAll(record.ID, "/", "")
					s.save(record, ripples(dB/100))
				}
				switch step {
				case "noisy":
					add(map[string]any{}, 10, 100)
				case "shrink":
					add(map[string]any{}, map[float64]float64{10: 33 + float64(i)/8, 20: 26 + float64(i)}[noise], 8)
				default:
					best := map[string]float64{"train": noise / 10, "test": 3}[item.Dataset]
					for _, sigma := range []float64{1, 2, 3} {
						add(map[string]any{"blur.sigma": sigma}, 30-math.Abs(sigma-best), sigma)
					}
				}
			}
		}
	}
	return s
}

const paperTables = `
[table.main]
value = "psnr"
rows = ["noisy.sigma", "step"]
columns = ["item"]
mean = true
digits = 1
where = { dataset = "test" }
best = ["blur.sigma"]
chosen_on = { dataset = "train" }

[table.wide]
title = "σ ≤ 25 & more"
value = ["psnr", "kernel_ms"]
columns = "noisy.sigma"
digits = [2, 1]
where = { dataset = "test" }
best = "blur.sigma"
chosen_on = { dataset = "train" }

[gallery.detail]
where = { dataset = "test", item = "02", noisy.sigma = 20 }
best = "blur.sigma"
chosen_on = { dataset = "train" }
crop = [8, 10]
crop_at = [2, 4]

[plot.quality]
x = "noisy.sigma"
y = "psnr"
by = "step"
mean = "item"
where = { dataset = "test" }
best = "blur.sigma"
chosen_on = { dataset = "train" }
`

func (s study) expectCSV(name, want string) {
	s.Helper()
	if got := s.read(name); got != strings.TrimLeft(want, "\n") {
		s.Errorf("%s is\n%s\nand not%s", name, got, want)
	}
}

func TestSettingsAreChosenOnSomeImagesAndShownForOthers(t *testing.T) {
	s := tuning(t)
	s.check(s.take(paperTables))
	s.write()
	s.expectCSV("tables/main.csv", `
noisy.sigma,step,01,02,03,mean,settings
10,noisy,12,13,14,13,
10,blur,30,31,32,31,sigma = 1
10,shrink,35.25,36.375,37.5,36.375,
20,noisy,12,13,14,13,
20,blur,31,32,33,32,sigma = 2
20,shrink,30,32,34,32,
`)
	s.expect("tables/main.md", "| blur   | **31.0** | **32.0** |     33.0 | **32.0** | sigma = 2 |", "data range 255", "chosen by the mean PSNR on dataset = train.")
	s.expect("tables/main.tex", "\\midrule\n         20 & noisy ", `\textbf{36.4}`)
	s.expectCSV("tables/wide.csv", `
step,noisy sigma = 10 psnr,noisy sigma = 10 kernel_ms,noisy sigma = 20 psnr,noisy sigma = 20 kernel_ms,settings
noisy,13,,13,,
blur,31,1,32,2,noisy sigma = 10: sigma = 1; noisy sigma = 20: sigma = 2
shrink,36.375,8,32,8,
`)
	s.expect("tables/wide.tex", `\multicolumn{2}{c}{noisy sigma = 10}`, `\cmidrule(lr){2-3}`, `31.00 &`, `\textbf{1.0}`)
	s.expectColumn("plots/quality.csv", "psnr", "13", "13", "31", "32", "36.375", "32")
	s.expect("plots/detail.svg", ">blur, sigma = 2<", ">PSNR 32 dB<", ">detail<")
	s.expect("report.html", "The framed 8×10 pixels")

	// The findings follow the table.
	s.expect("report.html", "Best PSNR over 3 items of test",
		"For noisy sigma = 10: shrink (8.00 ms) wins with 36.38 dB, 5.38 ± 0.32 dB ahead of blur. The baseline, noisy, has 13 dB.",
		"For noisy sigma = 20: a tie between blur (sigma = 2; 2.00 ms) and shrink (8.00 ms).")
	s.expectColumn("tables/psnr-ranking.csv", "outcome", "winner", "", "baseline", "tie", "tie", "baseline")

	for _, name := range []string{"main", "wide", "psnr-ranking", "blur"} {
		s.expectLaTeX(name, "sigma")
	}
}

// expectLaTeX compiles a table, and finds some text in the PDF.
func (s study) expectLaTeX(name, want string) {
	s.Helper()
	dir := s.TempDir()
	document := `\documentclass{article}\usepackage{booktabs}\begin{document}\tiny` + "\n" + s.read("tables/"+name+".tex") + `\end{document}`
	s.check(os.WriteFile(filepath.Join(dir, "paper.tex"), []byte(document), 0o644))
	compile := exec.Command("sh", "-c", "pdflatex -halt-on-error -interaction=batchmode paper.tex >/dev/null && pdftotext paper.pdf - || cat paper.log")
	compile.Dir = dir
	if text, err := compile.CombinedOutput(); err != nil || !strings.Contains(string(text), want) || strings.Contains(string(text), "Fatal error") {
		s.Errorf("%s.tex compiles to %q (%v)", name, text, err)
	}
}

func TestWhatATableLeavesUnnamed(t *testing.T) {
	s := tuning(t)
	s.check(s.take(`
table.plain = { value = "psnr", where = { step = ["blur", "shrink"], noisy.sigma = 10 } }
table.spread = { value = "psnr", intervals = true, where = { step = "blur", blur.sigma = 3, noisy.sigma = 10, dataset = "test" } }
table.sets = { value = "psnr", columns = "dataset", best = "blur.sigma", mean = true, where = { step = "blur" } }`))
	s.write()
	s.expectCSV("tables/plain.csv", `
dataset,step,blur.sigma,psnr
train,blur,1,30.5
train,blur,2,29.5
train,blur,3,28.5
train,shrink,,33.5625
test,blur,1,31
test,blur,2,32
test,blur,3,33
test,shrink,,36.375
`)
	s.expectCSV("tables/sets.csv", `
noisy.sigma,step,train,test,mean,settings
10,blur,30.5,33,31.75,train: sigma = 1; test: sigma = 3
20,blur,30.5,33,31.75,train: sigma = 2; test: sigma = 3
`)
	s.expect("tables/spread.md", "33.0 ± 2.5")
	s.expect("tables/sets.md", "Means over 5 items.", "The settings were chosen on the data shown.")
}

func TestATablesMeanLeavesOutAnImageForEveryMethod(t *testing.T) {
	s := tuning(t)
	s.check(s.take(paperTables))
	for _, record := range s.Cases {
		if record.Step == "shrink" && record.Item == "test03" {
			record.Metrics["psnr"] = store.Number(math.Inf(1))
		}
	}
	s.write()
	s.expectColumn("tables/main.csv", "mean", "12.5", "30.5", "35.8125", "12.5", "31.5", "31")
	s.expectColumn("tables/wide.csv", "noisy sigma = 20 psnr", "12.5", "31.5", "31")
	s.expect("tables/main.md", "non-finite PSNR: 03.")
}

func TestAGalleryDrawsAnOutputByItsKind(t *testing.T) {
	s := tuning(t)
	for _, record := range s.Cases {
		if output := record.Outputs["out"]; record.Step != "noisy" {
			output.Kind = algorithms.Labels
			record.Outputs["out"] = output
		}
	}
	s.check(s.take(`gallery.masks = { where = { dataset = "train", noisy.sigma = 20 }, best = "blur.sigma", crop = [4, 4] }
gallery.noise = { where = { step = "noisy", dataset = "train" } }`))
	s.write()
	s.expect("plots/masks.svg", ">blur, sigma = 2, PSNR 30 dB<", ">shrink, PSNR 28 dB<", ">train/02.png<")
	s.expect("report.html", "the largest is dark blue. The settings were chosen on the data shown.", "on one scale within a set")
}

func TestFaultyTablesAndGalleriesNameTheirKey(t *testing.T) {
	s := tuning(t)
	s.Cases = frameless(frame.New(s.Results).Rows.Filter(func(r *frame.Row) bool { return r.Step != "blur" || r.Item != "train02" }))
	s.Spec.Steps[2].Unsaved = true
	for text, want := range map[string]string{
		`table.t = { rows = "step" }`:                                                     `table.t.value: missing`,
		`table.t = { value = "psnr", row = "step" }`:                                      `did you mean "rows"`,
		`table.t = { value = "psrn" }`:                                                    `table.t.value: unknown column "psrn"`,
		`table.t = { value = "step" }`:                                                    `"step" is a setting`,
		`table.t = { value = "psnr", rows = "psnr" }`:                                     `rows: psnr is measured`,
		`table.t = { value = "psnr", rows = "step", columns = "step" }`:                   `columns: "step" is in rows too`,
		`table.t = { value = "psnr", digits = [1, 2] }`:                                   `digits: has 2 numbers`,
		`table.t = { value = "psnr", where = { item = 8 } }`:                              `no case has item = 8`,
		`table.t = { value = "kernel_ms", columns = "device", mean = true }`:              `never pooled`,
		`table.t = { value = "psnr", chosen_on = { dataset = "train" } }`:                 `chosen_on: there is nothing to choose`,
		`table.t = { value = "psnr", best = "blur.sigma", chosen_on.dataset = "trian" }`:  `chosen_on: no case has dataset = trian`,
		`plot.p = { x = "step", y = "psnr", best = "blur.sigma", chosen_on.itme = "01" }`: `plot.p.chosen_on: unknown column`,
		`gallery.g = { best = "blur.sigma", chosen_on.dataset = "train/02.png" }`:         `the step blur has no case with dataset = train/02.png`,
		`gallery.g = { crop = [8, 8], crop_at = [20, 0] }`:                                `gallery.g.crop: it reaches beyond 01, which is 24×24`,
		`gallery.g = { crop = 8 }`:                                                        `crop: expected two numbers`,
		`gallery.g = { crop_at = [1, 1] }`:                                                `add crop`,
		`gallery.g = { value = "kernel_ms" }`:                                             `value: no case that passes where has a metric`,
		`gallery.g = { where.step = "shrink" }`:                                           `remove save = false`,
		"gallery.g = {}\nplot.G = { x = 'step', y = 'psnr' }":                             `a plot has this name too`,
	} {
		if err := s.take(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, not %q", text, err, want)
		}
	}
}

func frameless(rows frame.Rows) (records []*store.Record) {
	for _, row := range rows {
		records = append(records, row.Record)
	}
	return records
}

// Whatever the checks let through must be made, however the cases turn out.
func TestAnyAcceptedTableOrGalleryIsMade(t *testing.T) {
	s := tuning(t)
	settings := rapid.SliceOfN(rapid.SampledFrom([]string{"step", "variant", "seed", "device", "blur.sigma", "noisy.sigma", "dataset", "item"}), 0, 2)
	filter := rapid.SampledFrom([]map[string][]any{nil, nil, {"step": {"noisy"}}, {"dataset": {"test"}}, {"dataset": {"train"}}, {"blur.sigma": {2.0}}, {"device": {"other"}}})
	value := rapid.SliceOfN(rapid.SampledFrom([]string{"psnr", "psnr", "total_ms", "speedup"}), 1, 2)
	rapid.Check(t, func(t *rapid.T) {
		for _, record := range s.Cases {
			record.Metrics["psnr"] = store.Number(rapid.SampledFrom([]float64{1, 2, 3, 0, -1e30, math.Inf(1), math.NaN()}).Draw(t, "score"))
			record.Status = rapid.SampledFrom([]store.Status{store.OK, store.OK, store.OK, store.Failed}).Draw(t, "status")
		}
		f := frame.New(s.Results)
		var choice store.Choice
		for range 20 {
			choice = store.Choice{Where: filter.Draw(t, "where"), Best: settings.Draw(t, "best"), ChosenOn: filter.Draw(t, "chosen_on")}
			table := store.Table{Value: value.Draw(t, "value"), Rows: settings.Draw(t, "rows"), Columns: settings.Draw(t, "columns"), Mean: rapid.Bool().Draw(t, "mean"), Choice: choice}
			if pivot.Check(f, table) != nil {
				continue
			}
			made := pivot.Build(f, table)
			for _, row := range made.Rows {
				if len(row) != len(made.Columns) {
					t.Fatalf("%+v has a row of %d cells under %d headings", table, len(row), len(made.Columns))
				}
			}
			if err := made.WriteLaTeX(new(strings.Builder)); err != nil || made.Caption == "" {
				t.Fatalf("%+v has the caption %q (%v)", table, made.Caption, err)
			}
		}
		if gallery := (store.Gallery{Name: "g", By: settings.Draw(t, "by"), Choice: choice}); outline.CheckGallery(f, gallery) == nil {
			f.Spec.Galleries = []store.Gallery{gallery}
			defer func() { f.Spec.Galleries = nil }()
			content, err := outline.Build(f, outline.CheckAll)
			s.check(err)
			if parts := content.Parts; len(parts) == 0 {
				t.Fatalf("%+v gives no report", gallery)
			}
		}
	})
}

func TestEveryKeyIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../docs/reports.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, declaration := range []any{store.Plot{}, store.Table{}, store.Gallery{}, store.Choice{}} {
		for field := range reflect.TypeOf(declaration).Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "name" && key != "" && !regexp.MustCompile("(?m)^\\|[^|]*`"+key+"`").Match(manual) {
				t.Errorf("docs/reports.md has no row for %s", key)
			}
		}
	}
}

func TestAHelperStepHasNoSectionAndNoTable(t *testing.T) {
	s := plainDenoising(t)
	s.Spec.Steps[0].Unreported = true
	s.write()
	var terminal strings.Builder
	s.check(WriteTimings(&terminal, s.Results))
	if page := s.read("report.html"); strings.Contains(page, "Step noisy") || !strings.Contains(page, "Step blur") {
		t.Error("the page has the wrong sections")
	}
	if text := terminal.String(); strings.Contains(text, "noisy:") || !strings.Contains(text, "blur:") {
		t.Errorf("the terminal has\n%s", text)
	}
	s.expect("results.csv", ",noisy,")
}

func TestCaptionsClaimOnlyIntervalsThatAreDrawn(t *testing.T) {
	for spread, want := range map[float64]string{0: "Means over seeds.", 0.001: "too small to draw.", 1: "Means over seeds, with 95% intervals."} {
		s := newStudy(t, "Card")
		s.step("blur", psnr)
		for i := range 9 {
			s.add("blur", "tiled", uint64(i%3), map[string]any{"blur.sigma": i / 3}, 1).Metrics["psnr"] = store.Number(float64(20+i/3*5) + float64(i%3)*spread)
		}
		f := frame.New(s.Results)
		made := chart.Build(f, f.Rows, store.Plot{X: "blur.sigma", Y: "psnr"})
		var svg strings.Builder
		s.check(figure.WriteSVG(&svg, made.Figure))
		// Each marker has an outline in the series' thin stroke, and each interval three lines more.
		if strokes := strings.Count(svg.String(), "stroke:#0072B2;stroke-width:0.7"); !strings.HasSuffix(made.Caption, want) || (strokes == 12) != (spread == 1) {
			t.Errorf("a spread of %g has %d strokes, and the caption %q", spread, strokes, made.Caption)
		}
	}
}
