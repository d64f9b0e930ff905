package chart

import (
	"bytes"
	_ "embed"
	"html/template"
)

//go:embed page.html
var frame string

// Page returns an HTML page that needs no other file, no script and no network.
// Below its title stands the template body, which is given data and funcs.
func Page(title, body string, data any, funcs template.FuncMap) ([]byte, error) {
	page := template.Must(template.New("frame").Funcs(funcs).Parse(frame))
	if _, err := page.New("body").Parse(body); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err := page.Execute(&text, map[string]any{"Title": title, "Data": data})
	return text.Bytes(), err
}
