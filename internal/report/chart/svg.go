// Package chart draws line and bar charts as SVG, and sets them in one
// self-contained HTML page. All text is escaped, and is left as text so that
// the browser shapes every script. It loads no fonts, which keeps the programs
// that link it quick to start.
package chart

import (
	"fmt"
	"html"
	"html/template"
	"strings"
	"unicode"
)

// SVG is a whole image with all its text escaped, fit for a file or a Page.
type SVG = template.HTML

const (
	width      = 480.0
	margin     = 16.0
	lineHeight = 18.0
	ink        = "#222"
	faintInk   = "#666"
	gridInk    = "#e3e3e3"
)

// Okabe and Ito's colours, which colour-blind readers can tell apart.
var palette = []string{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#888"}

func colour(index int) string { return palette[index%len(palette)] }

// escape also replaces what XML cannot hold at all.
func escape(text string) string {
	return html.EscapeString(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || r == 0xFFFE || r == 0xFFFF {
			return unicode.ReplacementChar
		}
		return r
	}, text))
}

// textWidth estimates the width of text in the charts' font.
func textWidth(text string) (total float64) {
	for _, r := range text {
		switch {
		case unicode.Is(unicode.Mn, r):
		case r >= 0x2E80: // East Asian scripts
			total += 12
		default:
			total += 6.6
		}
	}
	return total
}

func shorten(text string, room float64) string {
	if textWidth(text) <= room {
		return text
	}
	letters := []rune(text)
	letters = letters[:min(len(letters), int(room))]
	for len(letters) > 0 && textWidth(string(letters)+"…") > room {
		letters = letters[:len(letters)-1]
	}
	return string(letters) + "…"
}

// canvas collects the shapes of one chart, from the top down.
type canvas struct {
	strings.Builder
	title string
	top   float64 // where the next part may start
}

func newCanvas(title string) *canvas {
	c := &canvas{title: title, top: margin + lineHeight}
	c.text(margin, margin+6, `font-size="14" font-weight="bold"`, shorten(title, (width-2*margin)*0.85))
	return c
}

func (c *canvas) add(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *canvas) text(x, y float64, attributes, text string) {
	c.add(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, escape(text))
}

func (c *canvas) line(x1, y1, x2, y2 float64, stroke string) {
	c.add(`<path d="M%.1f %.1fL%.1f %.1f" stroke="%s"/>`, x1, y1, x2, y2, stroke)
}

// legend draws each name after its sample, which is 16 wide around (x, y).
func (c *canvas) legend(names []string, sample func(index int, x, y float64)) {
	if len(names) < 2 {
		return
	}
	x := margin
	for i, name := range names {
		if name == "" {
			continue
		}
		name = shorten(name, width/2)
		if x+20+textWidth(name) > width {
			x, c.top = margin, c.top+lineHeight
		}
		sample(i, x+8, c.top+4)
		c.text(x+20, c.top+8, "", name)
		x += 36 + textWidth(name)
	}
	c.top += lineHeight + 4
}

func (c *canvas) finish(height float64) SVG {
	return SVG(fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" role="img" viewBox="0 0 %[1]g %[2]g"`+
		` width="%[1]g" height="%[2]g" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="%s">`+
		"\n"+`<title>%s</title><rect width="100%%" height="100%%" fill="#fff"/>`+"\n%s</svg>\n",
		width, height, ink, escape(c.title), c.String()))
}
