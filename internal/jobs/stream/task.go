package stream

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/rankfold/rankfold/internal/engine"
)

// thread runs commands for one of the engine's tasks.
type thread struct {
	*engine.Task
	job     *job
	warning sync.Mutex // the input is read on a goroutine of its own
}

// Warn makes the thread an observer of the input.
func (t *thread) Warn(topic, message string) {
	t.warning.Lock()
	defer t.warning.Unlock()
	t.Task.Warn(topic, message)
}

// task is one of Hadoop's map or reduce tasks.
type task struct {
	isMap  bool
	number int
	input  properties // of a map task: its piece of a file
}

func (j *job) taskEnvironment(of task) []string {
	kind, own := "r", j.reduceEnvironment
	if of.isMap {
		kind, own = "m", j.mapEnvironment
	}
	id := fmt.Sprintf("%s_%s_%06d", j.id, kind, of.number)
	identity := properties{
		"mapreduce.task.id":         "task_" + id,
		"mapreduce.task.attempt.id": "attempt_" + id + "_0",
		"mapreduce.task.ismap":      strconv.FormatBool(of.isMap),
		"mapreduce.task.partition":  strconv.Itoa(of.number),
	}
	return slices.Concat(j.environment, identity.environment(), of.input.environment(), own)
}

// commandsAtOnce returns how many tasks of a kind may run together on this host.
func (j *job) commandsAtOnce(like task) int {
	_, ranks := j.OnHost()
	count := ranks * j.Threads()
	if like.isMap {
		return count
	}
	return min(count, j.layout.reducers)
}

func (t task) String() string {
	if !t.isMap {
		return fmt.Sprintf("partition %d", t.number)
	}
	if start := t.input["mapreduce.map.input.start"]; start != "0" {
		return t.input["mapreduce.map.input.file"] + " from byte " + start
	}
	return t.input["mapreduce.map.input.file"]
}

// run runs a command once, and adds what it reports to the job's counters.
func (t *thread) run(c *command, of task, lines *lineReader, feed func(write func([]byte) error) error,
	take func(block []byte) error) error {
	j := t.job
	reports := &reporter{prefix: j.reporterPrefix, log: func(line []byte) {
		if event := j.Log().Debug(); event.Enabled() {
			event.Msgf("%s on %s: %s", c.role, of, line)
		}
	}}
	p := &process{
		command: c, subject: of.String(), folder: j.folder, environment: j.taskEnvironment(of),
		timeout: j.timeout, mayFail: j.mayFail, pipeSize: pipeSize(j.commandsAtOnce(of)),
		reporter: reports, lines: lines, feed: feed, take: take,
	}
	if err := p.run(t.Context()); err != nil {
		return err
	}
	for name, amount := range reports.counters {
		t.Count(name, amount)
	}
	if reports.status != "" {
		t.Count("status: "+reports.status, 1)
	}
	if p.leftChildren {
		t.Warn("children", fmt.Sprintf("%s exited before its children, which were killed after %v of silence; "+
			"if their output is needed, end the script with wait", c, lingering))
	}
	if reports.malformed != "" {
		t.Warn("reporter", fmt.Sprintf("%s wrote %.100q, which is neither %sstatus:TEXT nor %[3]scounter:GROUP,NAME,AMOUNT",
			c, reports.malformed, j.reporterPrefix))
	}
	return nil
}
