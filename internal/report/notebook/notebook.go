// Package notebook writes a Jupyter notebook, in nbformat 4.5, whose cells already hold the outputs
// that running them gives.
package notebook

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image/png"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/clexp/clexp/internal/report/page"
	"github.com/clexp/clexp/internal/store"
)

//go:embed load.py
var loadCode string

type object = map[string]any

// Notebook is a list of cells.
type Notebook struct {
	cells []object
	runs  int
	// images are the figures' PNG files, which Write puts in.
	images [][]byte
}

func (n *Notebook) add(kind, source string) object {
	cell := object{"id": fmt.Sprint("cell-", len(n.cells)+1), "cell_type": kind, "metadata": object{}, "source": strings.TrimRight(source, "\n")}
	n.cells = append(n.cells, cell)
	return cell
}

func (n *Notebook) code(source string, outputs ...object) {
	n.runs++
	cell := n.add("code", source)
	cell["execution_count"], cell["outputs"] = n.runs, append([]object{}, outputs...)
}

// Title begins the notebook.
func (n *Notebook) Title(title, subtitle string) {
	n.add("markdown", "# "+page.EscapeMarkdown(title)+"\n\n"+page.EscapeMarkdown(subtitle))
}

// Setup adds the functions that Load and Figure need.
func (n *Notebook) Setup() { n.code(loadCode) }

// Load adds a cell that loads a record's saved arrays. The record is its step's finished case of that index.
func (n *Notebook) Load(record *store.Record, index int) {
	var printed strings.Builder
	for _, slot := range record.Signature().Arrays {
		if record.Outputs[slot.Name].Path != "" {
			fmt.Fprintln(&printed, slot.Name, slot.DType, strings.ReplaceAll(fmt.Sprint(slot.Shape), " ", ", "))
		}
	}
	source := fmt.Sprintf("arrays = load(cases(%s)[%d])\nfor name, array in arrays.items():\n    print(name, array.dtype, list(array.shape))",
		strconv.Quote(record.Step), index)
	n.code(source, object{"output_type": "stream", "name": "stdout", "text": printed.String()})
}

// Figure adds a cell that shows a PNG file of the results folder.
func (n *Notebook) Figure(path string, img []byte) {
	config, _ := png.DecodeConfig(bytes.NewReader(img)) // the report has just encoded it
	width := config.Width * 3 / 5
	n.images = append(n.images, img)
	n.code(fmt.Sprintf("figure(%s, width=%d)", strconv.Quote(path), width), object{
		"output_type": "execute_result", "execution_count": n.runs + 1,
		"data":     object{"image/png": "", "text/plain": "<IPython.core.display.Image object>"},
		"metadata": object{"image/png": object{"width": width}},
	})
}

// Block adds a block of a page as a Markdown cell. Of a figure it adds the caption.
func (n *Notebook) Block(block page.Block) error {
	var text strings.Builder
	switch block := block.(type) {
	case page.Heading:
		text.WriteString("## " + page.EscapeMarkdown(string(block)))
	case page.Text:
		text.WriteString(page.EscapeMarkdown(string(block)))
	case page.Markdown:
		return n.notes(block)
	case page.List:
		for _, finding := range block {
			fmt.Fprintf(&text, "- **%s.** %s\n", page.EscapeMarkdown(finding.Topic), page.EscapeMarkdown(finding.Text))
		}
	case page.Code:
		if block.Label != "" {
			text.WriteString(page.EscapeMarkdown(block.Label) + "\n\n")
		}
		fence := "```"
		for strings.Contains(block.Text, fence) {
			fence += "`"
		}
		fmt.Fprintf(&text, "%s%s\n%s\n%[1]s", fence, block.Language, strings.TrimRight(block.Text, "\n"))
	case page.Viewer:
		text.WriteString("The viewer is in [report.html](report.html).")
	case page.Files:
		text.WriteString(caption(block.Text, block.Links))
	case page.Figure:
		text.WriteString(caption(block.Caption, block.Links))
	case page.Table:
		const mostRows = 40
		if len(block.Rows) > mostRows {
			block.Caption += fmt.Sprintf(" The first %d of %d rows.", mostRows, len(block.Rows))
			block.Rows = block.Rows[:mostRows]
		}
		text.WriteString(caption(block.Caption, block.Links) + "\n\n")
		_ = block.WriteMarkdown(&text) // a Builder never fails
	}
	n.add("markdown", text.String())
	return nil
}

// notes stay Markdown unless Jupyter would obey a tag or fetch an image in them.
func (n *Notebook) notes(notes page.Markdown) error {
	if !strings.Contains(string(notes), "<") && !strings.Contains(string(notes), "![") {
		n.add("markdown", string(notes))
		return nil
	}
	html, err := notes.HTML()
	// A blank line would end the HTML, and what follows would be Markdown again.
	n.add("markdown", strings.ReplaceAll(string(html), "\n\n", "\n&#10;"))
	return err
}

func caption(text string, links []page.Link) string {
	text = page.EscapeMarkdown(text)
	for _, link := range links {
		if link.Path != "" {
			text += fmt.Sprintf(" [%s](%s)", page.EscapeMarkdown(link.Text), link.Path)
		}
	}
	return text
}

// Write writes the notebook.
func (n *Notebook) Write(w io.Writer) error {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetIndent("", " ")
	err := encoder.Encode(object{
		"nbformat": 4, "nbformat_minor": 5, "cells": n.cells,
		"metadata": object{
			"kernelspec":    object{"name": "python3", "display_name": "Python 3", "language": "python"},
			"language_info": object{"name": "python"},
		},
	})
	// The encoder would be slow to indent the images. Quotes in a text are escaped, so this key is only theirs.
	const key = `"image/png": "`
	rest := plain.Bytes()
	for _, img := range n.images {
		var before []byte
		before, rest, _ = bytes.Cut(rest, []byte(key))
		_, writeErr := w.Write(base64.StdEncoding.AppendEncode(slices.Concat(before, []byte(key)), img))
		err = cmp.Or(err, writeErr)
	}
	_, writeErr := w.Write(rest)
	return cmp.Or(err, writeErr)
}
