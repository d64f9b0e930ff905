package chart

import (
	"fmt"
	"strings"
)

const style = `
body { max-width: 1000px; margin: 2em auto; padding: 0 1em; font: 15px/1.5 Helvetica, Arial, sans-serif; color: #222; background: #fff }
h1 { font-size: 1.7em; line-height: 1.2 } h2 { margin-top: 1.8em; font-size: 1.25em; border-bottom: 1px solid #ddd }
p { max-width: 50em } pre { padding: .7em 1em; background: #f5f5f5; white-space: pre-wrap; overflow-wrap: anywhere }
.charts { display: flex; flex-wrap: wrap; gap: 16px; align-items: flex-start } svg { max-width: 100%; height: auto; break-inside: avoid }
.table { overflow-x: auto } table { margin: 1em 0; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25em .6em; border-bottom: 1px solid #e3e3e3; text-align: start; vertical-align: top } thead th { border-color: #222 }
.number { text-align: right; white-space: nowrap } mark { background: #fbe8a6 }
`

// Page is an HTML page that needs no other file, no script and no network.
type Page struct {
	title string
	body  strings.Builder
}

// NewPage starts a page with its title.
func NewPage(title string) *Page {
	p := &Page{title: title}
	p.element("h1", title)
	return p
}

func (p *Page) element(tag, text string) {
	fmt.Fprintf(&p.body, "<%[1]s dir=\"auto\">%s</%[1]s>\n", tag, escape(text))
}

// Heading starts a section.
func (p *Page) Heading(text string) { p.element("h2", text) }

// Paragraph adds text.
func (p *Page) Paragraph(text string) { p.element("p", text) }

// Code adds text in a fixed-width font.
func (p *Page) Code(text string) { p.element("pre", text) }

// Charts adds charts, side by side as far as they fit.
func (p *Page) Charts(charts ...SVG) {
	p.body.WriteString(`<div class="charts">`)
	for _, chart := range charts {
		p.body.WriteString(string(chart))
	}
	p.body.WriteString("</div>\n")
}

// Table adds a table; header may be nil. Columns of figures align to the right.
func (p *Page) Table(header []string, rows [][]string) {
	textual := map[int]bool{}
	for _, row := range rows {
		for column, cell := range row {
			textual[column] = textual[column] || strings.Trim(cell, "0123456789.,+-–−%×()BkKMGT ") != ""
		}
	}
	addRow := func(tag string, cells []string) {
		p.body.WriteString("<tr>")
		for column, cell := range cells {
			attribute := `class="number"`
			if textual[column] {
				attribute = `dir="auto"`
			}
			fmt.Fprintf(&p.body, "<%[1]s %s>%s</%[1]s>", tag, attribute, escape(cell))
		}
		p.body.WriteString("</tr>\n")
	}
	p.body.WriteString(`<div class="table"><table>`)
	if header != nil {
		p.body.WriteString("<thead>")
		addRow("th", header)
		p.body.WriteString("</thead>")
	}
	for _, row := range rows {
		addRow("td", row)
	}
	p.body.WriteString("</table></div>\n")
}

// Markup adds HTML as it is. The caller escapes any text in it.
func (p *Page) Markup(html string) { p.body.WriteString(html) }

// Bytes returns the finished page.
func (p *Page) Bytes() []byte {
	return fmt.Appendf(nil, `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>%s</style>
%s</html>
`, escape(p.title), style, p.body.String())
}
