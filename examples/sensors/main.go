// Sensors gives each reading's change since the last one of the same sensor, from
// a table with the columns sensor, time and value. It uses a secondary sort: the
// engine puts the readings in order, and the reducer holds only one.
package main

import (
	"cmp"
	"time"

	"github.com/rankfold/rankfold/mapreduce"
)

type reading struct {
	Sensor string
	At     time.Time
}

var job = mapreduce.Job[reading, float64]{
	Input: mapreduce.Table("sensor", "time", "value"),
	Map: func(record mapreduce.Record, emit func(reading, float64)) error {
		row := record.Row()
		if len(row.Trimmed(2)) == 0 {
			record.Increment("missing values", 1)
			return nil
		}
		at, badTime := row.Time(1)
		value, badValue := row.Float(2)
		if err := cmp.Or(badTime, badValue); err != nil {
			return err
		}
		emit(reading{string(row.Trimmed(0)), at}, value)
		return nil
	},
	GroupBy: 1,
	Reduce: func(sensor *mapreduce.Group[reading, float64], out *mapreduce.Rows) error {
		last, started := 0.0, false
		for r, value := range sensor.All() {
			if started {
				out.Row(r.Sensor, r.At, value-last)
			}
			last, started = value, true
		}
		return nil
	},
	Columns: []mapreduce.Column{mapreduce.Text("sensor"), mapreduce.Text("time"), mapreduce.Float("change")},
}

func main() { mapreduce.Main(job) }
