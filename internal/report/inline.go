package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"image/png"
	"os"
	"slices"
	"strings"

	"github.com/clexp/clexp/internal/base/parallel"
	"github.com/clexp/clexp/internal/report/figure"
	"github.com/clexp/clexp/internal/report/frame"
	"github.com/clexp/clexp/internal/report/outline"
	"github.com/clexp/clexp/internal/report/page"
	"github.com/clexp/clexp/internal/store"
)

// Inline gives the findings, figures and tables as HTML for the output of a notebook's cell. It has no
// script or style sheet, and writes nothing.
func Inline(results *store.Results) (string, error) {
	written := newOutput(results)
	isWritten := written.isCurrent()
	defer written.digest() // nothing may read the results after the caller has them back
	content, err := outline.Build(frame.New(results), outline.CheckAll)
	if err != nil {
		return "", err
	}
	parts := slices.Concat(content.Opening, content.Parts)
	pieces := make([]string, len(parts))
	failures := parallel.Map(len(parts), 1, func(i, _ int) (err error) {
		var drawn []byte
		if name := parts[i].Name + ".png"; parts[i].Drawing != nil && isWritten {
			drawn, _ = os.ReadFile(results.Folder.Path(cmp.Or(written.before.Displaced[name], name))) // else it is drawn
		}
		pieces[i], err = inlinePart(parts[i], drawn)
		return err
	})
	var text strings.Builder
	text.WriteString(`<div class="tex2jax_ignore mathjax_ignore">`) // so that a $ stays text
	fmt.Fprintf(&text, "<h2>%s</h2><p>%s</p>\n", html.EscapeString(content.Title), html.EscapeString(content.Subtitle))
	heading := "" // one is shown only with something below it
	for i, piece := range pieces {
		if title, ok := parts[i].Block.(page.Heading); ok {
			heading = "<h3>" + html.EscapeString(string(title)) + "</h3>\n"
		} else if piece != "" {
			text.WriteString(heading + piece + "\n")
			heading = ""
		}
	}
	return text.String() + "</div>", cmp.Or(failures...)
}

// inlinePart takes a figure's PNG, if it has been drawn already.
func inlinePart(part outline.Part, drawn []byte) (string, error) {
	var text strings.Builder
	switch block := part.Block.(type) {
	case page.Text:
		fmt.Fprintf(&text, "<p>%s</p>", html.EscapeString(string(block)))
	case page.Markdown:
		notes, err := block.HTML()
		return string(notes), err
	case page.List:
		for _, finding := range block {
			fmt.Fprintf(&text, "<p><b>%s.</b> %s</p>", html.EscapeString(finding.Topic), strings.ReplaceAll(html.EscapeString(finding.Text), "\n", "<br>"))
		}
	case page.Table:
		const mostRows = 20
		if len(block.Rows) > mostRows {
			block.Caption += fmt.Sprintf(" The first %d of %d rows.", mostRows, len(block.Rows))
			block.Rows = block.Rows[:mostRows]
		}
		_ = block.WriteMarkdown(&text) // a Builder never fails
		table, err := page.Markdown(text.String()).HTML()
		return fmt.Sprintf("<p><small>%s</small></p>%s", html.EscapeString(block.Caption), table), err
	case page.Figure:
		image := bytes.NewBuffer(drawn)
		if len(drawn) == 0 {
			if err := figure.WritePNG(image, part.Drawing); err != nil {
				return "", err
			}
		}
		config, err := png.DecodeConfig(bytes.NewReader(image.Bytes()))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&text, `<figure><img width="%d" alt="%s" src="data:image/png;base64,%s"><figcaption><small>%[2]s</small></figcaption></figure>`,
			config.Width*3/5, html.EscapeString(block.Caption), base64.StdEncoding.EncodeToString(image.Bytes()))
	}
	return text.String(), nil
}

// Cases is the table in results.csv.
func Cases(results *store.Results) page.Table { return outline.CasesTable(frame.New(results)) }
