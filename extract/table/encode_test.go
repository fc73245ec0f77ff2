package table

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func TestEncodeAgreesWithArrowsReadingOfTheSameRowsAsJSON(t *testing.T) {
	type row struct {
		Text     string    `col:"text" json:"text,omitzero"`
		Count    int64     `col:"count" json:"count"`
		Optional int64     `col:"optional,optional" json:"optional,omitzero"`
		Flag     bool      `col:"flag" json:"flag"`
		Seconds  *float64  `col:"seconds" json:"seconds"`
		At       time.Time `col:"at" json:"at,omitzero"`
	}
	of, random := define[row]("rows", ""), rand.New(rand.NewPCG(1, 2))
	for length := range 70 {
		rows := make([]row, length)
		for i := range rows {
			rows[i] = row{Text: []string{"", "", "é", "a b"}[random.IntN(1+length%4)], Count: random.Int64N(3) - 1, Optional: random.Int64N(3) - 1, Flag: random.IntN(2) == 0}
			if random.IntN(2) == 0 {
				rows[i].Seconds, rows[i].At = new(float64(random.IntN(3))/2), time.UnixMicro(random.Int64N(1<<51)).UTC()
			}
		}
		text, err := json.Marshal(rows)
		if err != nil {
			t.Fatal(err)
		}
		want, _, err := array.RecordFromJSON(memory.DefaultAllocator, of.Body, bytes.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		if got := of.Encode(rows); !array.RecordEqual(want, got) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
