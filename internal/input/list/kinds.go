package list

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// The extensions of files that hold a corpus.
var (
	ofRecords = []string{".parquet", ".arrow", ".feather", ".jsonl", ".ndjson", ".json", ".warc", ".wet"}
	ofTables  = []string{".csv", ".tsv"}
	ofTexts   = []string{".txt", ".md", ".html", ".htm", ".xml", ".conllu", ".srt", ".vtt"}
)

// arrowMetadata is what Hugging Face's datasets keeps beside its Arrow files.
var arrowMetadata = []string{"dataset_info.json", "dataset_dict.json", "state.json"}

// Extension returns a name's extension in lower case, under those of compression.
func Extension(name string) string {
	for {
		dot := strings.LastIndexAny(name, "./")
		if dot < 0 || name[dot] == '/' {
			return ""
		}
		switch extension := strings.ToLower(name[dot:]); extension {
		case ".gz", ".gzip", ".bgz", ".zst", ".zstd", ".bz2", ".xz":
			name = name[:dot]
		default:
			return extension
		}
	}
}

// IsCard reports whether a file's name is that of a dataset's description or licence.
func IsCard(name string) bool {
	stem, extension, _ := strings.Cut(path.Base(name), ".")
	isStem := func(usual string) bool { return strings.EqualFold(stem, usual) }
	return slices.ContainsFunc([]string{"readme", "license", "licence", "citation"}, isStem) &&
		slices.Contains([]string{"", "md", "txt", "rst", "cff", "bib"}, strings.ToLower(extension))
}

// hasDescriptions reports whether any file may describe the others. Most lists have
// none, and so are spared two more passes.
func (l *listing) hasDescriptions() bool {
	for _, file := range l.files.From(0) {
		if IsCard(file.Path) || strings.HasSuffix(file.Path, arrowMetadata[0]) {
			return true
		}
	}
	return false
}

// leaveOutCards drops the descriptions that were found under an argument whose
// other bytes are mostly records.
func (l *listing) leaveOutCards(arguments int, tablesAreRecords bool) {
	recordsLead := make([]int64, arguments)
	for _, file := range l.files.From(0) {
		switch extension := Extension(file.Path); {
		case file.Named, IsCard(file.Path):
		case slices.Contains(ofRecords, extension), tablesAreRecords && slices.Contains(ofTables, extension):
			recordsLead[file.Argument] += file.Size
		default:
			recordsLead[file.Argument] -= file.Size
		}
	}
	var kept Files
	for _, file := range l.files.From(0) {
		if file.Named || recordsLead[file.Argument] <= 0 || !IsCard(file.Path) {
			kept.add(file)
			continue
		}
		l.warn(skipping(file.Path, "it describes the records beside it; name it to read it"))
		l.revised = file.Path
	}
	l.files = kept
}

// leaveOutArrowMetadata drops those files, and that library's caches.
func (l *listing) leaveOutArrowMetadata(arguments int) {
	hasArrow, hasMetadata := make([]bool, arguments), make([]bool, arguments)
	for _, file := range l.files.From(0) {
		hasArrow[file.Argument] = hasArrow[file.Argument] || strings.HasSuffix(file.Path, ".arrow")
		hasMetadata[file.Argument] = hasMetadata[file.Argument] || path.Base(file.Path) == arrowMetadata[0]
	}
	var kept Files
	for _, file := range l.files.From(0) {
		name := path.Base(file.Path)
		switch {
		case file.Named || !hasArrow[file.Argument] || !hasMetadata[file.Argument]:
			kept.add(file)
		case slices.Contains(arrowMetadata, name):
			l.revised = file.Path
		case strings.HasPrefix(name, "cache-") && strings.HasSuffix(name, ".arrow"):
			l.warn(skipping(file.Path, "it holds a dataset's rows again, mapped or filtered; name it to read it"))
			l.revised = file.Path
		default:
			kept.add(file)
		}
	}
	l.files = kept
}

// checkTwins warns of neighbours such as a.json and a.txt, or a.txt and a.txt.gz,
// which often hold the same text.
func (l *listing) checkTwins() {
	var earlier, earlierStem string
	for _, file := range l.files.From(0) {
		extension := Extension(file.Path)
		isCorpus := slices.Contains(ofTexts, extension) || slices.Contains(ofRecords, extension) ||
			slices.Contains(ofTables, extension)
		if file.Named || !isCorpus {
			continue
		}
		stem := strings.ToLower(file.Path)
		stem = stem[:strings.LastIndex(stem, extension)]
		if stem == earlierStem && !strings.EqualFold(file.Path, earlier) {
			message := fmt.Sprintf("%s and %s have the same name in two formats, so their text may be read twice; "+
				"a pattern such as '%s' reads one kind", earlier, file.Path, sameKind(file.Path, extension))
			l.warn(warning{"twins", message, 1})
		}
		earlier, earlierStem = file.Path, stem
	}
}

// sameKind returns a pattern for the files of a folder that end as this one does.
func sameKind(file, extension string) string {
	folder, name := path.Split(file)
	for at := range len(name) {
		if strings.HasPrefix(strings.ToLower(name[at:]), extension) {
			return folder + "*" + name[at:]
		}
	}
	return file
}
