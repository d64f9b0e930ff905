package stream

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// mostReducers keeps the parts of one folder within what a file system bears.
const mostReducers = 100_000

// config is a checked streaming job.
type config struct {
	inputs      []string
	output      string
	compression string // "", ".gz" or ".zst"
	lazyOutput  bool
	splitSize   int64 // 0 leaves it to the listing
	files       []shippedFile

	// A nil mapper or reducer passes its pairs on unchanged.
	mapper, combiner, reducer *command
	timeout                   time.Duration
	mayFail                   bool
	reporterPrefix            string
	properties                properties
	mapEnvironment            []string
	reduceEnvironment         []string

	// A splitter cuts a line into key and value, and a joiner stands between them.
	keyedInput   *splitter // of KeyValueTextInputFormat
	inputJoiner  []byte
	mapOutput    splitter
	layout       layout
	reduceJoiner []byte
	reduceOutput splitter
	outputJoiner []byte

	notes []string
	given *Arguments
}

// config checks the arguments, and refuses by name whatever cannot be honoured.
func (a *Arguments) config() (*config, error) {
	notes, err := a.checkFlags()
	if err != nil {
		return nil, err
	}
	c := &config{given: a, notes: notes, properties: maps.Clone(a.properties), lazyOutput: a.has("-lazyOutput")}
	if a.has("-numReduceTasks") {
		c.properties["mapreduce.job.reduces"] = a.value("-numReduceTasks")
		if _, ok := wholeNumber(a.value("-numReduceTasks")); !ok {
			return nil, fault.Usagef("-numReduceTasks takes a whole number, not %q", a.value("-numReduceTasks"))
		}
	}
	if a.value("-reducer") == "NONE" {
		c.properties["mapreduce.job.reduces"] = "0"
	}
	r := &propertyReader{unread: maps.Clone(c.properties)}
	c.readInputFormat(a, r)
	c.readOrder(a, r)
	c.readOutputFormat(a, r)
	c.readTaskSettings(a, r)
	r.fail(c.readPaths(a))
	r.fail(c.readCommands(a))
	c.notes = append(c.notes, c.properties.separatorNotes()...)
	if ignored := r.leftovers(); len(ignored) > 0 {
		c.notes = append(c.notes, "these properties have no effect here and are ignored: "+strings.Join(ignored, ", "))
	}
	return c, r.err
}

func (c *config) mapOnly() bool { return c.layout.reducers == 0 }

func (c *config) readInputFormat(a *Arguments, r *propertyReader) {
	class := r.class("-inputformat", a.value("-inputformat"), "TextInputFormat", "KeyValueTextInputFormat")
	if class != "TextInputFormat" {
		c.keyedInput = &splitter{r.separator("mapreduce.input.keyvaluelinerecordreader.key.value.separator"), 1}
		c.keyedInput.separator = c.keyedInput.separator[:min(len(c.keyedInput.separator), 1)] // Hadoop takes one byte
	}
	c.inputJoiner = []byte(r.text("stream.map.input.field.separator", "\t"))
	if usual := c.keyedInput == nil; r.boolean("stream.map.input.ignoreKey", usual) != usual {
		r.fail(fault.Usagef("-D stream.map.input.ignoreKey=%t is not supported with this -inputformat", !usual))
	}

	const hadoopBlock, smallestSplit = 128 << 20, 4 << 10
	least := r.number("mapreduce.input.fileinputformat.split.minsize", 0)
	most := r.number("mapreduce.input.fileinputformat.split.maxsize", 0)
	if strings.TrimSpace(r.unread["mapreduce.job.maps"]) == "1" { // the usual way to keep files whole
		delete(r.unread, "mapreduce.job.maps")
		most = cmp.Or(most, hadoopBlock)
	}
	if least > 1 || most > 0 {
		c.splitSize = max(least, min(cmp.Or(most, hadoopBlock), hadoopBlock), smallestSplit)
	}
}

func (c *config) readOrder(a *Arguments, r *propertyReader) {
	c.mapOutput = splitter{r.separator("stream.map.output.field.separator"),
		int(r.number("stream.num.map.output.key.fields", 1))}
	l := &c.layout
	c.reduceJoiner = []byte(r.text("stream.reduce.input.field.separator", "\t"))
	l.separator = r.separator("mapreduce.map.output.key.field.separator")
	l.reducers = int(r.number("mapreduce.job.reduces", 1))
	if l.reducers > mostReducers {
		r.fail(fault.Usagef("%d reducers are too many; -numReduceTasks may be at most %d", l.reducers, mostReducers))
	}

	const partitionerOptions = "mapreduce.partition.keypartitioner.options"
	const partitionFields = "num.key.fields.for.partition"
	class := cmp.Or(a.value("-partitioner"), r.text("mapred.partitioner.class", ""))
	l.byFields = r.class("-partitioner", class, "HashPartitioner", "KeyFieldBasedPartitioner") != "HashPartitioner"
	if _, set := r.unread[partitionFields]; set && l.byFields {
		if fields := r.number(partitionFields, 0); fields > 0 {
			l.specs = []keySpec{{firstField: 1, firstByte: 1, lastField: int(fields)}}
		}
	} else if l.byFields {
		l.specs = r.keySpecs(partitionerOptions)
	} else if r.text(partitionerOptions, "")+r.text(partitionFields, "") != "" {
		c.notes = append(c.notes, "as in Hadoop, the partitioner's options are ignored without -partitioner "+
			"org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner")
	}

	const comparator = "mapreduce.job.output.key.comparator.class"
	const comparatorOptions = "mapreduce.partition.keycomparator.options"
	if class := r.text(comparator, ""); class != "" {
		r.class(propertyFlag(comparator), class, "KeyFieldBasedComparator")
		l.sortSpecs = r.keySpecs(comparatorOptions)
	} else if r.text(comparatorOptions, "") != "" {
		c.notes = append(c.notes, "as in Hadoop, the comparator's options are ignored without -D "+
			comparator+"=org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator")
	}
}

func (c *config) readOutputFormat(a *Arguments, r *propertyReader) {
	c.reduceOutput = splitter{r.separator("stream.reduce.output.field.separator"),
		int(r.number("stream.num.reduce.output.key.fields", 1))}
	c.outputJoiner = []byte(r.text("mapreduce.output.textoutputformat.separator", "\t"))
	r.class("-outputformat", a.value("-outputformat"), "TextOutputFormat")
	if r.boolean("mapreduce.output.fileoutputformat.compress", false) {
		const codec = "mapreduce.output.fileoutputformat.compress.codec"
		name := r.class(propertyFlag(codec), r.text(codec, "DefaultCodec"), "GzipCodec", "ZStandardCodec")
		c.compression = map[string]string{"GzipCodec": ".gz", "ZStandardCodec": ".zst"}[name]
	}
}

func (c *config) readTaskSettings(a *Arguments, r *propertyReader) {
	const tenMinutes, aYear = 600_000, 365 * 86_400_000
	c.timeout = time.Duration(min(r.number("mapreduce.task.timeout", tenMinutes), aYear)) * time.Millisecond
	c.mayFail = !r.boolean("stream.non.zero.exit.is.failure", true)
	c.reporterPrefix = r.text("stream.stderr.reporter.prefix", "reporter:")
	both := r.text("mapred.child.env", "")
	environment := func(name string) (variables []string) {
		for variable := range strings.SplitSeq(r.text(name, both), ",") {
			if strings.Contains(variable, "=") {
				variables = append(variables, os.ExpandEnv(strings.TrimSpace(variable)))
			}
		}
		return append(variables, a.values["-cmdenv"]...)
	}
	c.mapEnvironment, c.reduceEnvironment = environment("mapreduce.map.env"), environment("mapreduce.reduce.env")
}

func (c *config) readCommands(a *Arguments) error {
	var errs [3]error
	c.mapper, errs[0] = a.command("mapper", "IdentityMapper")
	if !c.mapOnly() {
		c.combiner, errs[1] = a.command("combiner", "IdentityReducer")
		c.reducer, errs[2] = a.command("reducer", "IdentityReducer")
	}
	if errs[0] == nil && c.mapper == nil && c.keyedInput == nil {
		return fault.Usagef("give a command with -mapper, such as -mapper cat: Hadoop's default, %s, "+
			"would key each line by its byte offset, which is not supported",
			cmp.Or(a.value("-mapper"), "IdentityMapper"))
	}
	return cmp.Or(errs[:]...)
}

func (c *config) readPaths(a *Arguments) (err error) {
	if c.inputs, err = inputPaths(a.values["-input"]); err != nil {
		return err
	}
	if len(c.inputs) == 0 {
		return fault.Usagef("-input is missing; name the files or folders to read")
	}
	first := c.inputs[0]
	c.inputs = slices.DeleteFunc(c.inputs, isHiddenFile)
	if len(c.inputs) == 0 {
		return fault.Usagef("-input %s leaves nothing to read: as in Hadoop, files that start with _ or . are skipped", first)
	}
	if a.has("-output") {
		if c.output, err = localPath("-output", a.value("-output")); err != nil {
			return err
		}
	}
	c.files, err = parseShippedFiles(a)
	return err
}
