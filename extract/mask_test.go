package extract

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/flakehouse/flakehouse/extract/table"
)

func TestEveryTextColumnIsMasked(t *testing.T) {
	const leak = "https://ci:hunter2hunter2@proxy.example.test"
	rows := table.Rows{Run: table.Run{Labels: map[string]string{"proxy": leak}}}
	for _, rowsOf := range reflect.ValueOf(&rows).Elem().Fields() {
		row := rowsOf
		if rowsOf.Kind() == reflect.Slice {
			rowsOf.Set(reflect.MakeSlice(rowsOf.Type(), 1, 1))
			row = rowsOf.Index(0)
		}
		for column, cell := range row.Fields() {
			if column.Type == reflect.TypeFor[string]() && !slices.Contains(madeSafe, column.Tag.Get("col")) {
				cell.SetString(leak)
			}
		}
	}
	maskRows(&rows)
	if all := fmt.Sprintf("%+v", rows); strings.Contains(all, "hunter2") || strings.Count(all, "proxy.example.test") < 50 {
		t.Errorf("got %s", all)
	}
}

func TestTheLineCacheAnswersOnlyForItsOwnKey(t *testing.T) {
	const key = 0xabcd_0000_0000_1230
	cache := new(lineCache)
	for _, want := range []facts{{id: 42}, {id: 43, cues: allSleepers, troubled: true}, {id: 1 << 63, cues: 5}} {
		cache.store(key, want)
		if got, found := cache.load(key); !found || got != want {
			t.Errorf("got %+v, %t; want %+v", got, found, want)
		}
	}
	for _, other := range []uint64{key + 1, key + 1<<40} {
		if _, found := cache.load(other); found {
			t.Errorf("%x, another key of the same entry, is a hit", other)
		}
	}
	cache.entry(key).id = 0x1234_5678_9abc_def0 // as if another goroutine had written half of the entry
	if _, found := cache.load(key); found {
		t.Error("a torn entry is a hit")
	}
}

func TestAWordWithinASecretIsNoTrouble(t *testing.T) {
	var m masker
	m.reset(nil)
	for text, want := range map[string]bool{
		"it FAILED once": true, "it went well": false, "password=never-fail-9Xq7": false, "cannot use password=hunter2hunter2": true,
	} {
		for range 2 { // the second answer may come from the cache
			k := m.lookUp([]byte(text))
			if m.mask([]byte(text), &k); k.troubled != want {
				t.Errorf("%q: got %t", text, k.troubled)
			}
		}
	}
}
