//go:build unix

package report

import (
	"encoding/xml"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/clexp/clexp/internal/store"
)

// tableOf selects the figure of a table by its file's name.
func tableOf(name string) string { return fmt.Sprintf(`.table:has(a[download="%s.csv"])`, name) }

func TestUsersTextStaysTextInChromium(t *testing.T) {
	b := openBrowser(awkwardStudy(t))
	for _, width := range []int{360, 1400} {
		b.open("report.html", width)
		b.expectValue(`document.documentElement.scrollWidth <= innerWidth`, "true")
	}
	b.expectValue(`[document.title, $("h1").textContent]`, tagged+","+tagged)
	b.expectValue(`[$$("script").length, document.images.length, $(".notes strong").textContent]`, "4,0,Bold")
	b.expectText(".notes", "<img src=image.png>")
	b.expectText("#viewer select", tagged, quoted)
	b.point(".point", 0, 0)
	b.expectText("#tip", tagged)
	b.expectValue(`shown(".drawing svg").every((svg) => svg.getBBox().height > 50)`, "true")
	if len(b.complaints) > 0 {
		return
	}

	// The tests would notice a fault.
	b.check(os.WriteFile(b.Folder.Path("faulty.html"), []byte(`<img src="plots/psnr.png"><script>missing()</script>`), 0o644))
	b.open("faulty.html", 800)
	for _, want := range []string{"request for", "missing is not defined"} {
		if !slices.ContainsFunc(b.complaints, func(complaint string) bool { return strings.Contains(complaint, want) }) {
			t.Errorf("a faulty page gave no %q, only %q", want, b.complaints)
		}
	}
	b.complaints = nil
}

func TestReadingInChromium(t *testing.T) {
	s := tuning(t)
	s.Spec.Source = store.Source{File: "my study.toml", Text: "title = \"é\"\n", Files: map[string]string{"cl/mine.cl": "kernel"}, Overrides: []string{"blur.sigma=[1, 2]"}}
	s.Spec.Name = "my study"
	s.check(s.take(paperTables))
	s.write()
	run := func(name string, width int, test func(b *browser)) {
		t.Run(name, func(t *testing.T) {
			b := openBrowser(study{t, s.Results})
			b.open("report.html", width)
			test(b)
		})
	}

	run("summary", 1300, func(b *browser) {
		b.expectText(".findings", "For noisy sigma = 10: shrink (8.00 ms) wins", "5.38 ± 0.32 dB ahead of blur", "For noisy sigma = 20: a tie between")
		b.expectValue(`shown("main > *").find((e) => e.innerText.includes("±")).innerText.includes("after ± is the reach of a 95% confidence interval")`, "true")
		ranking := tableOf("psnr-ranking")
		b.expectValue(`$$('`+ranking+` td:nth-child(2)').filter((e) => getComputedStyle(e).fontWeight > 500).map((e) => e.innerText)`, "shrink,blur,shrink")
		b.expectValue(`$$('`+ranking+` td:first-child').map((e) => getComputedStyle(e).borderTopWidth)`, "0px,0px,0px,1px,0px,0px")
		b.expectValue(`$$('`+ranking+` tbody tr')[2].innerText.split("\t").slice(-2).join("|").trim()`, "|baseline")
	})

	run("points", 1300, func(b *browser) {
		const plot = `figure:has(a[download="quality.svg"])`
		b.point(plot+" .point:nth-of-type(3)", 0, 0)
		b.expectText("#tip", "blur, noisy sigma = 10, sigma = 1", "PSNR (dB): 31.00, 95% interval 28.52 to 33.48")
		b.point("h1", 0, 0)
		b.expectValue(`shown("#tip").length`, "0")
		b.expectValue(`shown('`+plot+` .point').filter((e) => e.tabIndex === 0).map((e) => e.focus()).length`, "1")
		b.press("ArrowRight", "ArrowRight", "ArrowRight")
		b.expectText("#tip", "blur, noisy sigma = 20, sigma = 2", "32.00")
	})

	run("tables", 1300, func(b *browser) {
		table := tableOf("blur")
		for query, want := range map[string]string{
			"": "30 rows", "1": "10 of 30", "0": "0 of 30", "10 2 test": "3 of 30", "TEST/01": "6 of 30", "blur.sigma=2": "10 of 30",
			"noisy.sigma = 10 dataset=train": "6 of 30", "blur.sigma=1,3 psnr>32": "4 of 30", "dataset=tes": "0 of 30",
			"sigma=2": "Write noisy.sigma or blur.sigma", "colour=red": "no column “colour”",
		} {
			b.set(table+" input", query)
			b.expectText(table+" output", want)
			if count, _, filters := strings.Cut(want, " of "); filters {
				b.expectValue(`shown('`+table+` tbody tr').length`, count)
			}
		}
		b.set(table+" input", "test/01 20")
		for _, want := range []string{"1,2,3", "3,2,1", "1,2,3"} {
			b.click(table + ` th[data-name="kernel_ms"]`)
			b.expectValue(`shown('`+table+` tbody tr').map((row) => row.cells[5].dataset.n)`, want)
		}
	})

	run("in the folder", 1300, func(b *browser) {
		b.expectText("pre", "exp reproduce .")
		b.expectValue(`shown('a[download="detail.pdf"]').length`, "1")
		b.click(".arrays summary")
		blur := s.Cases[slices.IndexFunc(s.Cases, func(r *store.Record) bool {
			return r.Item == "test02" && r.Columns["noisy.sigma"] == 20.0 && r.Columns["blur.sigma"] == 2.0
		})]
		const name = "blur-02-noisy-sigma-20-sigma-2.npy"
		if b.download(`.arrays a[download="`+name+`"]`, name) != s.read(blur.Outputs["out"].Path) {
			b.Error("the array that is saved is another")
		}
	})

	run("alone", 1300, func(b *browser) {
		b.openAlone(1300)
		b.expectValue(`shown("a[href]").filter((a) => !/^(data:|blob:|#)/.test(a.getAttribute("href"))).map((a) => a.href)`, "")
		b.expectValue(`[shown(".arrays").length, shown("pre").some((e) => e.innerText.includes("reproduce"))]`, "0,false")
		for _, name := range []string{"tables/main.csv", "tables/main.md", "tables/main.tex", "plots/quality.csv", "results.csv"} {
			base := name[strings.LastIndex(name, "/")+1:]
			if b.download(`a[download="`+base+`"]`, base) != s.read(name) {
				b.Errorf("%s is not the folder's", name)
			}
		}
		var svg struct {
			XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
			Texts   []string `xml:"g>text"`
		}
		if err := xml.Unmarshal([]byte(b.download(`a[download="detail.svg"]`, "detail.svg")), &svg); err != nil || !strings.Contains(strings.Join(svg.Texts, "\n"), "\nblur, sigma = 2\nPSNR 32 dB\n") {
			b.Errorf("the SVG has the texts %q (%v)", svg.Texts, err)
		}
		if b.download(`a[download="my-study.toml"]`, "my-study.toml") != s.Spec.Source.Text || b.download(`a[download="mine.cl"]`, "mine.cl") != "kernel" {
			b.Error("the spec that is saved is another")
		}
		b.expectText("pre", "exp run my-study.toml --set 'blur.sigma=[1, 2]'")
	})

	run("dark", 1300, func(b *browser) {
		// The brightness of the page and of a figure's paper, and of the text of each.
		const areBright = `[getComputedStyle(document.body).backgroundColor, getComputedStyle($(".drawing path")).fill,
			getComputedStyle($("td")).color, getComputedStyle($(".drawing text")).fill].map((color) => color.match(/\d+/)[0] > 128)`
		b.expectValue(areBright, "true,true,false,false")
		dark := []object{{"name": "prefers-color-scheme", "value": "dark"}}
		b.call("Emulation.setEmulatedMedia", object{"features": dark}, nil)
		b.expectValue(areBright, "false,false,true,true")
		b.call("Emulation.setEmulatedMedia", object{"features": dark, "media": "print"}, nil)
		b.expectValue(areBright, "true,true,false,false")
	})

	run("phone", 390, func(b *browser) {
		b.expectValue(`document.documentElement.scrollWidth <= innerWidth`, "true")
		b.expectValue(`shown(".drawing text").filter((e) => parseFloat(e.style.fontSize) * Math.hypot(e.getScreenCTM().a, e.getScreenCTM().b) < 9.3).length`, "0")
		b.expectValue(`shown(".drawing:has(.point)").map((e) => e.scrollWidth - e.clientWidth).filter((more) => more > 0)`, "")
		ranking := tableOf("psnr-ranking")
		b.expectValue(`[$('`+ranking+` .scroll')].map((e) => (e.scrollIntoView({block: "center"}), e.scrollLeft = 1000, e.scrollLeft > 100))`, "true")
		b.expectValue(`$$('`+ranking+` tbody tr:first-child td').slice(0, 2).map((e) => e.getBoundingClientRect())
			.map((r) => document.elementFromPoint(r.x + 5, r.y + 5)?.innerText)`, "10,shrink")
		b.expectValue(`[$("nav summary").getBoundingClientRect().top < 20, shown("nav a").length]`, "true,0")
		b.click("nav summary")
		b.click(`nav a[href="#section-2"]`)
		b.expectValue(`[Math.abs($("#section-2").getBoundingClientRect().top - 48) < 5, shown("nav a").length]`, "true,0")
	})
}

func TestPrintingCutsNoColumn(t *testing.T) {
	s := newStudy(t, "Card")
	var metrics []store.Metric
	for i := range 12 {
		metrics = append(metrics, store.Metric{Name: fmt.Sprint("score", i), Title: fmt.Sprint("score", i)})
	}
	s.step("blur", metrics...)
	for i := range 160 {
		record := s.add("blur", "tiled", 0, map[string]any{"blur.mode": fmt.Sprint([]string{"even", "odd"}[i%2], "_", i)}, 2.08)
		record.Timing.SamplesMS = []float64{2, 2.08, 2.7}
		for j, metric := range metrics {
			record.Metrics[metric.Name] = store.Number(7_000_000 + j)
		}
	}
	s.write()
	b := openBrowser(s)
	b.open("report.html", 1300)
	b.set(".table input", "odd")
	pages := b.print()
	text := strings.Join(pages, "")
	for want, times := range map[string]int{"2.08 ± 30%": 80, "7000000": 80, "7000011": 80, "80 of 160 rows match the filter “odd”": 1, "even_": 0} {
		if got := strings.Count(text, want); got != times {
			t.Errorf("the printout has %q %d times, not %d", want, got, times)
		}
	}
	for i, page := range pages {
		if strings.Contains(page, "odd_") && !strings.Contains(page, "blur.mode") {
			t.Errorf("page %d has rows, and no headings", i+1)
		}
	}
	b.expectValue(`[$$(".parts").length, shown("tbody tr").length]`, "0,80")
}
