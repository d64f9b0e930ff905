package offload

import (
	"cmp"
	"sync"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/gpu/dictionary"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/words"
)

// labelShare is the part of a rank's free memory that the documents on its device may take.
const labelShare = 4

// Pass is one map stage on the device.
type Pass struct {
	// Grams says what is read. Its longest length is how many words belong together.
	wordcount.Grams
	Keeps dictionary.Keeping
	// Labelling is for a dictionary that keeps documents.
	Labelling wordcount.Labelling
	// IsKept, if set, chooses the words that stay in the text. All threads call it at once.
	IsKept func(word []byte) bool
	// IsRepeat says that another pass gives the warnings about words.
	IsRepeat bool
	// Take makes records of what the device holds.
	Take func(*dictionary.Text, *Runs) error
}

// Mappers returns what makes the mappers of a pass. A rank's threads fill one dictionary, and
// the last to finish drains it. A checkpoint needs the records of each thread's own splits,
// so with one each thread has a dictionary to itself.
func (c *Counter) Mappers(pass Pass) wordcount.MapperMaker {
	options := dictionary.Options{
		Keeps: pass.Keeps, KeepCase: pass.Rule.KeepsCase(), FoldAll: !pass.Rule.KeepsPlainTokens() || pass.IsKept != nil,
		Workers: c.job.Threads(), DeviceBytes: c.deviceBytes, LabelBytes: c.job.Memory().Available() / labelShare,
	}
	if !c.job.HasCheckpoint() {
		return (&team{Counter: c, pass: pass, options: options}).newMapper
	}
	options.DeviceBytes /= int64(options.Workers)
	options.LabelBytes /= int64(options.Workers)
	options.Workers = 1
	return func(t *engine.Task) (engine.Mapper, error) {
		return (&team{Counter: c, pass: pass, options: options}).newMapper(t)
	}
}

// team is the threads that share a dictionary.
type team struct {
	*Counter
	pass    Pass
	options dictionary.Options

	mutex      sync.Mutex
	dictionary *dictionary.Dictionary // while it has members
	members    int
	feeding    int // the members whose text is not all flushed
	splits     int // that are flushed
}

func (t *team) join() (_ *dictionary.Dictionary, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.members == 0 {
		if t.dictionary, err = t.card.New(t.options); err != nil {
			return nil, err
		}
		t.splits = 0
	}
	t.members++
	return t.dictionary, nil
}

func (t *team) leave() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.members--
	if t.members == 0 {
		t.dictionary.Close()
	}
}

func (t *team) beginFeeding() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.feeding++
}

// endFeeding says whether the thread must drain. One that starts late may yet come after it,
// so only the number of splits shows that the dictionary has all the text.
func (t *team) endFeeding(splits int) (isLast, isEnd bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.feeding--
	t.splits += splits
	return t.feeding == 0, t.splits == t.pass.Plan.Splits()
}

// mapper feeds a dictionary the text of a thread's splits.
type mapper struct {
	team       *team
	dictionary *dictionary.Dictionary
	sink       *sink
	feed       *dictionary.Feed
	text       splitReader
	surveyor   *words.Scanner // notes the scripts of the text
	splits     int            // since the last Flush
}

// splitReader gives a feed the text of splits.
type splitReader interface {
	read(split int) error
	Close()
}

func (t *team) newMapper(task *engine.Task) (_ engine.Mapper, err error) {
	m := &mapper{team: t, sink: newSink(task, t.pass, t.options.Workers), surveyor: t.pass.Rule.NewScanner()}
	if m.dictionary, err = t.join(); err != nil {
		return nil, err
	}
	if m.feed, err = m.dictionary.NewFeed(m.sink); err != nil {
		t.leave()
		return nil, err
	}
	task.Memory().Charge(t.card.ThreadBytes())
	if t.pass.Keeps > dictionary.Counts || !t.pass.ArePlainWords() {
		m.text = newContextReader(t.pass, task, m.feed, m.surveyor)
		return m, nil
	}
	reader := input.NewReader(t.pass.Plan, t.pass.Rule.Boundary(), task.Memory(), task)
	chunks := chunkReader{reader, task, m.feed, m.surveyor}
	reader.ReadInto(m.feed.Room)
	reader.OfferTo(chunks)
	m.text = chunks
	return m, nil
}

func (m *mapper) Map(split int) error {
	if m.splits == 0 {
		m.team.beginFeeding()
	}
	m.splits++
	return m.text.read(split)
}

func (m *mapper) Flush() error {
	if err := m.feed.Flush(); err != nil || m.splits == 0 {
		return err
	}
	if !m.team.pass.IsRepeat {
		m.surveyor.Report(m.sink.task)
	}
	isLast, isEnd := m.team.endFeeding(m.splits)
	m.splits = 0
	if !isLast {
		return nil
	}
	return m.dictionary.Drain(m.sink, isEnd)
}

func (m *mapper) Close() {
	m.text.Close()
	m.feed.Close()
	m.team.leave()
	m.sink.task.Memory().Charge(-m.team.card.ThreadBytes())
}

// chunkReader reads text without regard to documents.
type chunkReader struct {
	*input.Reader
	task     *engine.Task
	feed     *dictionary.Feed
	surveyor *words.Scanner
}

func (r chunkReader) read(split int) error {
	for chunk, err := range r.Chunks(split) {
		if err == nil {
			r.task.Count("gpu_bytes", int64(len(chunk)))
			r.surveyor.Survey(chunk)
			err = r.feed.Add(chunk)
		}
		if err = cmp.Or(err, r.task.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (r chunkReader) Enough() int { return r.feed.EnoughPages() }

func (r chunkReader) Take(pages []format.PackedPage) (isTaken bool, _ error) {
	sample, err := r.feed.AddPages(pages)
	if sample == nil {
		return false, err
	}
	r.surveyor.Survey(sample)
	r.task.Count("gpu_pages", int64(len(pages)))
	for _, page := range pages {
		r.task.Count("gpu_bytes", int64(page.Size))
	}
	return true, cmp.Or(err, r.task.Err())
}
