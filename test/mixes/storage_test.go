package mixes

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/ulikunitz/xz"

	"github.com/rankfold/rankfold/test/sample"
)

// format is a way to store pages. Its flags give them the same text and fields.
type format struct {
	extension, flags string
	write            func(*bytes.Buffer, []sample.Page) error
}

var formats = []format{
	{".jsonl", "", writeLines},
	{".json", "", func(file *bytes.Buffer, pages []sample.Page) error { return json.NewEncoder(file).Encode(pages) }},
	{".csv", "--field text", writeCSV},
	{".warc.wet", "", writeWET},
	{".parquet", "", func(file *bytes.Buffer, pages []sample.Page) error {
		return parquet.Write(file, pages, parquet.MaxRowsPerRowGroup(90), parquet.Compression(&parquet.Snappy))
	}},
	{".arrow", "", writeArrowStream},
	{".feather", "", writeArrowFile},
	{".txt", `--path-fields (?P<url>page\d+)_(?P<language>[a-z]+)_(?P<date>[^.]+)`, func(file *bytes.Buffer, pages []sample.Page) error {
		_, err := file.WriteString(pages[0].Text)
		return err
	}},
}

func writeLines(file *bytes.Buffer, pages []sample.Page) error {
	for _, page := range pages {
		if err := json.NewEncoder(file).Encode(page); err != nil {
			return err
		}
	}
	return nil
}

var columns = []string{"url", "language", "date", "text"}

func cells(page sample.Page) []string { return []string{page.URL, page.Language, page.Date, page.Text} }

func writeCSV(file *bytes.Buffer, pages []sample.Page) error {
	rows := [][]string{columns}
	for _, page := range pages {
		rows = append(rows, cells(page))
	}
	return csv.NewWriter(file).WriteAll(rows)
}

func writeWET(file *bytes.Buffer, pages []sample.Page) error {
	for _, page := range pages {
		fmt.Fprintf(file, "WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: %s\r\nWARC-Date: %s\r\n"+
			"WARC-Identified-Content-Language: %s\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n",
			page.URL, page.Date, page.Language, len(page.Text), page.Text)
	}
	return nil
}

var compressors = map[string]func(io.Writer) (io.WriteCloser, error){
	".gz":  func(to io.Writer) (io.WriteCloser, error) { return gzip.NewWriterLevel(to, gzip.BestSpeed) },
	".zst": func(to io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(to, zstd.WithEncoderConcurrency(1)) },
	".xz":  func(to io.Writer) (io.WriteCloser, error) { return xz.WriterConfig{DictCap: 1 << 16}.NewWriter(to) },
	".bz2": func(to io.Writer) (io.WriteCloser, error) { return bzip2.NewWriter(to, &bzip2.WriterConfig{Level: 1}) },
}

type storage struct {
	format
	shards               int
	archive, compression string
}

func (s storage) String() string {
	return fmt.Sprintf("%d of %s%s%s", s.shards, s.extension, s.archive, s.compression)
}

type file struct {
	name    string
	content []byte
}

// store returns a new folder with the pages.
func (s storage) store(t *testing.T, pages []sample.Page) string {
	perFile := (len(pages) + s.shards - 1) / s.shards
	if s.extension == ".txt" {
		perFile = 1
	}
	var files []file
	for shard := range slices.Chunk(pages, perFile) {
		var content bytes.Buffer
		check(t, s.write(&content, shard))
		files = append(files, file{shard[0].URL + "_" + shard[0].Language + "_" + shard[0].Date + s.extension, content.Bytes()})
	}
	if s.archive != "" {
		files = []file{{"all" + s.archive, archived(t, s.archive, files)}}
	}
	folder := t.TempDir()
	for _, file := range files {
		if s.compression != "" {
			file.content = compressed(t, s.compression, file.content)
		}
		check(t, os.WriteFile(filepath.Join(folder, file.name+s.compression), file.content, 0o666))
	}
	return folder
}

func compressed(t *testing.T, kind string, content []byte) []byte {
	var packed bytes.Buffer
	writer, err := compressors[kind](&packed)
	check(t, err)
	_, err = writer.Write(content)
	check(t, err)
	check(t, writer.Close())
	return packed.Bytes()
}

func archived(t *testing.T, kind string, files []file) []byte {
	folder := t.TempDir()
	for _, file := range files {
		check(t, os.WriteFile(filepath.Join(folder, file.name), file.content, 0o666))
	}
	var archive bytes.Buffer
	if kind == ".zip" {
		writer := zip.NewWriter(&archive)
		check(t, writer.AddFS(os.DirFS(folder)))
		check(t, writer.Close())
	} else {
		writer := tar.NewWriter(&archive)
		check(t, writer.AddFS(os.DirFS(folder)))
		check(t, writer.Close())
	}
	return archive.Bytes()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
