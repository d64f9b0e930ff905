package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"time"
)

// DuckDB is told each file's layout and types, which rankfold has to find.
func sqlTable(path, columns string) string {
	return fmt.Sprintf("read_csv(%s, header = true, auto_detect = false, columns = {%s})", sqlString(path), columns)
}

const statsQuery = `SELECT station, count(t) AS count, sum(t) AS sum, avg(t) AS mean, min(t) AS min, max(t) AS max
	FROM %s GROUP BY station ORDER BY station`

func tablesSuite(b *bench) {
	ours, theirs := b.path("tables-rankfold.tsv"), b.path("tables-duckdb.tsv")
	worker := func(args ...string) command { return b.worker(cores, append(args, "-o", ours)...) }
	duckdb := func(query string, tables ...any) command {
		return b.duckdb(`COPY (%s) TO %s (DELIMITER '\t')`, fmt.Sprintf(query, tables...), sqlString(theirs))
	}
	for _, size := range []struct {
		name string
		keys int
	}{{"413", 413}, {"5 million", 5_000_000}} {
		if row := "stats, 30 million rows, " + size.name + " keys"; b.wants(row) {
			input := b.temperatures(30_000_000, size.keys)
			b.compare(row, worker("stats", "--key", "station", "--value", "temperature", input),
				duckdb(statsQuery, sqlTable(input, "'station': 'VARCHAR', 't': 'DOUBLE'")),
				func() { b.sameStats(ours, theirs) })
		}
	}
	if row := "stats, 30 million Parquet rows, 413 keys"; b.wants(row) {
		input := b.cached("temperatures.parquet", func(path string) {
			table := sqlTable(b.temperatures(30_000_000, 413), "'station': 'VARCHAR', 't': 'DOUBLE'")
			b.duckdb("COPY (FROM %s) TO %s (FORMAT parquet)", table, sqlString(path)).run()
		})
		b.compare(row, worker("stats", "--key", "station", "--value", "t", input),
			duckdb(statsQuery, "read_parquet("+sqlString(input)+")"), func() { b.sameStats(ours, theirs) })
	}
	if row := "series, 20 million rows"; b.wants(row) {
		input := b.readings(20_000_000)
		b.compare(row, worker("series", "--key", "sensor", "--order", "time", input),
			duckdb("FROM %s ORDER BY sensor, time",
				sqlTable(input, "'sensor': 'VARCHAR', 'time': 'TIMESTAMP', 'reading': 'VARCHAR'")),
			func() { sameBytes(ours, theirs) })
	}
	if row := "join, 20 million rows with 1 million"; b.wants(row) {
		left, right := b.ordersAndCustomers(20_000_000, 1_000_000)
		b.compare(row, worker("join", "--on", "customer", left, right),
			duckdb("SELECT customer, id, amount, name, country FROM %s a JOIN %s b USING (customer) ORDER BY customer, id",
				sqlTable(left, "'id': 'BIGINT', 'customer': 'VARCHAR', 'amount': 'VARCHAR'"),
				sqlTable(right, "'customer': 'VARCHAR', 'name': 'VARCHAR', 'country': 'VARCHAR'")),
			func() { sameBytes(ours, theirs) })
	}
}

// sameStats allows for DuckDB's rounding at each addition.
func (b *bench) sameStats(ours, theirs string) {
	b.duckdb(`SELECT error('wrong answer for ' || coalesce(a.station, b.station))
		FROM read_csv(%s) a POSITIONAL JOIN read_csv(%s) b
		WHERE (a.station, a.count, a.min, a.max) IS DISTINCT FROM (b.station, b.count, b.min, b.max)
			OR abs(a.sum - b.sum) > 1e-9 * a.count OR abs(a.mean - b.mean) > 1e-9`, sqlString(ours), sqlString(theirs)).run()
}

// placeName makes a name of 4 to about 20 bytes, a different one for each number.
func placeName(number int) string {
	syllables := [...]string{"a", "ber", "ca", "don", "e", "fjord",
		"gra", "ham", "i", "ju", "kö", "lin", "mo", "new", "o", "port"}
	name := []byte{byte('A' + number%26)}
	for rest := number/26 + 256; rest > 0; rest /= len(syllables) {
		name = append(name, syllables[rest%len(syllables)]...)
	}
	return string(name)
}

func (b *bench) temperatures(rows, stations int) string {
	return b.file(fmt.Sprintf("temperatures-%d-%d.csv", rows, stations), func(out *bufio.Writer) {
		random := rand.New(rand.NewPCG(1, 1))
		fmt.Fprintln(out, "station,temperature")
		for range rows {
			station := random.IntN(stations)
			fmt.Fprintf(out, "%s,%.1f\n", placeName(station), float64(station%30)+10*random.NormFloat64())
		}
	})
}

// readings are in no order. No two have the same time, so there is one right result.
func (b *bench) readings(rows int) string {
	return b.file(fmt.Sprintf("readings-%d.csv", rows), func(out *bufio.Writer) {
		random := rand.New(rand.NewPCG(2, 2))
		fmt.Fprintln(out, "sensor,time,reading")
		for _, second := range random.Perm(rows) {
			when := time.Unix(1_700_000_000+int64(second), 0).UTC()
			fmt.Fprintf(out, "sensor-%d,%s,%.2f\n", random.IntN(10_000), when.Format(time.DateTime), 100*random.Float64())
		}
	})
}

func (b *bench) ordersAndCustomers(orders, customers int) (left, right string) {
	left = b.file(fmt.Sprintf("orders-%d-%d.csv", orders, customers), func(out *bufio.Writer) {
		random := rand.New(rand.NewPCG(3, 3))
		fmt.Fprintln(out, "id,customer,amount")
		for id := range orders {
			fmt.Fprintf(out, "%d,C%d,%.2f\n", id, random.IntN(customers), 1000*random.Float64())
		}
	})
	right = b.file(fmt.Sprintf("customers-%d.csv", customers), func(out *bufio.Writer) {
		random := rand.New(rand.NewPCG(4, 4))
		fmt.Fprintln(out, "customer,name,country")
		for _, customer := range random.Perm(customers) {
			fmt.Fprintf(out, "C%d,%s,%s\n", customer, placeName(random.IntN(1e6)), placeName(random.IntN(200)))
		}
	})
	return left, right
}
