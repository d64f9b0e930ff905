package stream

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// properties are the values of -D, by their current names.
type properties map[string]string

// renamed pairs current names with those of Hadoop 1. Either may be given, and
// commands see both.
var renamed = [...][2]string{
	{"mapreduce.job.reduces", "mapred.reduce.tasks"},
	{"mapreduce.job.maps", "mapred.map.tasks"},
	{"mapreduce.job.id", "mapred.job.id"},
	{"mapreduce.job.name", "mapred.job.name"},
	{"mapreduce.job.output.key.comparator.class", "mapred.output.key.comparator.class"},
	{"mapreduce.job.output.group.comparator.class", "mapred.output.value.groupfn.class"},
	{"mapreduce.job.cache.files", "mapred.cache.files"},
	{"mapreduce.job.cache.archives", "mapred.cache.archives"},
	{"mapreduce.map.output.key.field.separator", "map.output.key.field.separator"},
	{"mapreduce.partition.keycomparator.options", "mapred.text.key.comparator.options"},
	{"mapreduce.partition.keypartitioner.options", "mapred.text.key.partitioner.options"},
	{"mapreduce.input.keyvaluelinerecordreader.key.value.separator", "key.value.separator.in.input.line"},
	{"mapreduce.input.linerecordreader.line.maxlength", "mapred.linerecordreader.maxlength"},
	{"mapreduce.input.fileinputformat.inputdir", "mapred.input.dir"},
	{"mapreduce.input.fileinputformat.split.minsize", "mapred.min.split.size"},
	{"mapreduce.input.fileinputformat.split.maxsize", "mapred.max.split.size"},
	{"mapreduce.output.textoutputformat.separator", "mapred.textoutputformat.separator"},
	{"mapreduce.output.fileoutputformat.outputdir", "mapred.output.dir"},
	{"mapreduce.output.fileoutputformat.compress", "mapred.output.compress"},
	{"mapreduce.output.fileoutputformat.compress.codec", "mapred.output.compression.codec"},
	{"mapreduce.map.env", "mapred.map.child.env"},
	{"mapreduce.reduce.env", "mapred.reduce.child.env"},
	{"mapreduce.map.input.file", "map.input.file"},
	{"mapreduce.map.input.start", "map.input.start"},
	{"mapreduce.map.input.length", "map.input.length"},
	{"mapreduce.task.timeout", "mapred.task.timeout"},
	{"mapreduce.task.id", "mapred.tip.id"},
	{"mapreduce.task.attempt.id", "mapred.task.id"},
	{"mapreduce.task.ismap", "mapred.task.is.map"},
	{"mapreduce.task.partition", "mapred.task.partition"},
}

func currentName(name string) string {
	for _, names := range renamed {
		if names[1] == name {
			return names[0]
		}
	}
	return name
}

// propertyFlag names a property for a message, under both names if it has two.
func propertyFlag(name string) string {
	for _, names := range renamed {
		if names[0] == name {
			return "-D " + name + " (or " + names[1] + ")"
		}
	}
	return "-D " + name
}

// environment returns NAME=VALUE for each name that a property has.
func (p properties) environment() (variables []string) {
	add := func(name, value string) {
		variables = append(variables, strings.Map(func(c rune) rune {
			if lower := c | 0x20; '0' <= c && c <= '9' || 'a' <= lower && lower <= 'z' {
				return c
			}
			return '_'
		}, name)+"="+value)
	}
	for _, name := range slices.Sorted(maps.Keys(p)) {
		add(name, p[name])
	}
	for _, names := range renamed {
		if value, set := p[names[0]]; set {
			add(names[1], value)
		}
	}
	return variables
}

// separatorNotes warns of a common slip, after which no line splits.
func (p properties) separatorNotes() (notes []string) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if strings.HasSuffix(name, ".separator") && p[name] == `\t` {
			notes = append(notes,
				"as in Hadoop, "+propertyFlag(name)+` is a backslash and a t; for a tab, leave the property out`)
		}
	}
	return notes
}

// propertyReader takes properties one by one, so that those left over are the
// ones that have no effect. It keeps the first error.
type propertyReader struct {
	unread properties
	err    error
}

func (r *propertyReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *propertyReader) text(name, otherwise string) string {
	value, set := r.unread[name]
	delete(r.unread, name)
	if !set {
		return otherwise
	}
	return value
}

func (r *propertyReader) separator(name string) []byte {
	value := r.text(name, "\t")
	if value == "" {
		r.fail(fault.Usagef("%s is empty; quote a separator that the shell would drop", propertyFlag(name)))
	}
	return []byte(value)
}

func (r *propertyReader) number(name string, otherwise int64) int64 {
	value := r.text(name, strconv.FormatInt(otherwise, 10))
	n, ok := wholeNumber(value)
	if !ok {
		r.fail(fault.Usagef("%s takes a whole number, not %q", propertyFlag(name), value))
	}
	return n
}

func wholeNumber(text string) (n int64, ok bool) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return n, err == nil && n >= 0
}

func (r *propertyReader) boolean(name string, otherwise bool) bool {
	value := strings.ToLower(strings.TrimSpace(r.text(name, strconv.FormatBool(otherwise))))
	if value != "true" && value != "false" {
		r.fail(fault.Usagef("%s takes true or false, not %q", propertyFlag(name), value))
	}
	return value == "true"
}

func (r *propertyReader) keySpecs(name string) []keySpec {
	specs, err := parseKeySpecs(r.text(name, ""))
	if err != nil {
		r.fail(fault.Usagef("%s: %w", propertyFlag(name), err))
	}
	return specs
}

// class returns which of Hadoop's own classes the value names, or the first of
// them if it is empty.
func (r *propertyReader) class(source, value string, supported ...string) string {
	value = strings.TrimSpace(value)
	if value == "" {
		return supported[0]
	}
	name := hadoopClass(value)
	if !slices.Contains(supported, name) {
		r.fail(fault.Usagef("%s %s is not supported: Java classes cannot run here, and only these are built in: %s",
			source, value, strings.Join(supported, ", ")))
	}
	return name
}

// hadoopClass drops the package from the name of one of Hadoop's own classes.
func hadoopClass(name string) string {
	if strings.HasPrefix(name, "org.apache.hadoop.") {
		return name[strings.LastIndexByte(name, '.')+1:]
	}
	return name
}

func refusedClass(source, class string) error {
	return fault.Usagef("%s %s is not supported: Java classes cannot run here; give a command", source, class)
}

// leftovers refuses the unread properties that would change the answer, and names
// Hadoop's other ones. The user's own are only for the commands to read.
func (r *propertyReader) leftovers() (ignored []string) {
	for _, name := range slices.Sorted(maps.Keys(r.unread)) {
		value := r.unread[name]
		family, _, dotted := strings.Cut(name, ".")
		switch {
		case changesAnswer(name, strings.TrimSpace(value)):
			r.fail(fault.Usagef("%s with the value %q is not supported, and would change the answer", propertyFlag(name), value))
		case name == "mapreduce.job.name":
		case dotted && slices.Contains(families, family):
			ignored = append(ignored, propertyFlag(name))
		}
	}
	return ignored
}

func changesAnswer(name, value string) bool {
	switch name {
	case "stream.map.input", "stream.map.output", "stream.reduce.input", "stream.reduce.output":
		return !strings.EqualFold(value, "text")
	case "fs.defaultFS", "fs.default.name":
		return value != "local" && !strings.HasPrefix(value, "file:")
	case "textinputformat.record.delimiter", "mapreduce.input.linerecordreader.line.maxlength",
		"mapreduce.job.cache.archives", "mapreduce.job.cache.files":
		return true
	}
	isHadoops := strings.HasPrefix(name, "mapred") || strings.HasPrefix(name, "stream.")
	return isHadoops && strings.HasSuffix(name, ".class") && hadoopClass(value) != "Text"
}

// families are the first words of the names of Hadoop's own properties.
var families = []string{"mapred", "mapreduce", "stream", "yarn", "hadoop", "dfs", "fs", "io", "map", "num", "key"}
