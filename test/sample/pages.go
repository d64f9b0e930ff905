package sample

import (
	"fmt"
	"time"
)

// Page is a document with the fields of a web archive's record.
type Page struct {
	URL      string `json:"url" parquet:"url"`
	Language string `json:"language" parquet:"language,dict"`
	Date     string `json:"date" parquet:"date"`
	Text     string `json:"text" parquet:"text"`
}

// Pages returns about a megabyte of documents, with repeats and near copies.
// Their URLs are in order.
func Pages() []Page {
	a := newAuthor(11)
	pages := make([]Page, 700)
	for i := range pages {
		pages[i] = Page{
			URL:      fmt.Sprintf("page%04d", i),
			Language: []string{"eng", "fra", "tur"}[a.IntN(3)],
			Date:     time.Date(1990+a.IntN(8), time.Month(1+a.IntN(12)), 1, 0, 0, 0, 0, time.UTC).Format(time.RFC3339),
			Text:     a.text(10+a.IntN(3000)) + "l'arbre ILIK running",
		}
		switch earlier := pages[a.IntN(i+1)].Text; a.IntN(20) {
		case 0:
			pages[i].Text = earlier
		case 1:
			pages[i].Text = earlier + " again"
		}
	}
	return pages
}
