package queries

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flakehouse/flakehouse/internal/lake/laketest"
)

func TestJSONKeepsOrderTypesAndDuplicates(t *testing.T) {
	db := open(t, laketest.New(t))
	for sql, want := range map[string]string{
		"select 2 as z, 1 as a, 3 as z, 4 as z_1":                                         `{"z":2,"a":1,"z_2":3,"z_1":4}`,
		"select 170141183460469231731687303715884105727 as h, -1.50::decimal as d":        `{"h":170141183460469231731687303715884105727,"d":-1.5}`,
		"select 0.1::float as f, 1e300 as g, 'nan'::double as n, '-inf'::float as i":      `{"f":0.1,"g":1e+300,"n":"NaN","i":"-Inf"}`,
		"select null as n, true as b, '1' as s, chr(27) || '\"' || chr(155) as c":         `{"n":null,"b":true,"s":"1","c":"\u001b\"\u009b"}`,
		"select date '2026-12-07' as d, timestamptz '2026-12-07 10:00:00.5+01' as t":      `{"d":"2026-12-07","t":"2026-12-07T09:00:00.5Z"}`,
		"select interval '1 day 90 minutes' as i, time '10:30' as t, '\\x00a'::blob as b": `{"i":"1 days 01:30:00","t":"10:30:00","b":"\\x00a"}`,
		"select '01234567-89ab-cdef-0123-456789abcdef'::uuid as u":                        `{"u":"01234567-89ab-cdef-0123-456789abcdef"}`,
		`select [{z: 1.5, "a, b": [date '2026-12-07'], c: 2}] as l`:                       `{"l":[{"z":1.5,"a, b":["2026-12-07"],"c":2}]}`,
		`select map {2: 'b', 1: 'a'} as m, '{"a": [1, "2"]}'::json as j`:                  `{"m":{"2":"b","1":"a"},"j":{"a":[1,"2"]}}`,
	} {
		got := strings.TrimSpace(output(t, db, Query{SQL: sql}, JSONL))
		if got != want || !json.Valid([]byte(got)) {
			t.Errorf("%s\ngot  %s\nwant %s", sql, got, want)
		}
	}
}

func TestEachFormat(t *testing.T) {
	db := open(t, laketest.New(t))
	q := Query{SQL: `from (values ('=1+1', -2), ('a|<b>' || chr(10) || chr(27), null)) as t(name, n)`}
	for format, want := range map[Format]string{
		CSV:      "name,n\n'=1+1,-2\n\"a|<b>\n\x1b\",\n",
		JSON:     "[\n{\"name\":\"=1+1\",\"n\":-2},\n{\"name\":\"a|<b>\\n\\u001b\",\"n\":null}\n]\n",
		Markdown: "| name | n |\n| --- | ---: |\n| =1+1 | -2 |\n| a\\|&lt;b&gt;\\\\n\\\\x1b |  |\n",
		Table:    "name          n\n───────────  ──\n=1+1         -2\na|<b>\\n\\x1b\n",
	} {
		if got := output(t, db, q, format); got != want {
			t.Errorf("%s\ngot  %q\nwant %q", format, got, want)
		}
	}
	if got := output(t, db, Query{SQL: "from runs"}, JSON); got != "[]\n" {
		t.Errorf("no rows give %q", got)
	}
}

func TestParquetReadsBack(t *testing.T) {
	dir := laketest.New(t, smallRuns()...)
	db := open(t, dir)
	for sql, want := range map[string]string{
		"select build_id from runs where platform = $p order by 1; -- done": "4 5",
		"pivot runs on result using count(*) group by platform order by 1":  "aws,1,2,0 gcp,0,1,1",
	} {
		file, err := os.Create(filepath.Join(dir, filepath.Base(t.TempDir())+".parquet"))
		must(t, err)
		must(t, db.WriteParquet(t.Context(), file, Query{SQL: sql, Params: Params{"p": "gcp"}}))
		must(t, file.Close())
		expectAnswers(t, db, [][2]string{{"from '" + file.Name() + "'", want}})
	}
}
