package lookup

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/flakehouse/flakehouse/internal/lake/laketest"
	"github.com/flakehouse/flakehouse/queries"
)

func TestSearchLooksForTheTextOfItsPatternFirst(t *testing.T) {
	for pattern, want := range map[string][]string{
		`manifest unknown`:        {"%manifest unknown%", "known", "manifest unknown"},
		`etcd.*timeout`:           {"%etcd%timeout%", "etcd", "meout", "tcd", "timeout"},
		`(?i)no disk.left`:        {"(?i)LEFT", "(?i)NO DI"},
		`etcd.*(quota|max_size)+`: {"etcd", "max_size", "quota", "tcd", "x_size"},
		`quota|\d+`:               nil, `(very long){0,2}x`: nil, `(`: nil, `\Qa.b`: nil,
	} {
		var got []string
		for name, value := range SearchQuery(pattern, "").Params {
			if strings.HasPrefix(name, "text_") {
				got = append(got, value.(string))
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s: the search looks for %q, want %q", pattern, got, want)
		}
	}
}

func TestThePrefilterLosesNoMatch(t *testing.T) {
	db, err := queries.Open(t.Context(), laketest.New(t), queries.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	random := rand.New(rand.NewPCG(1, 2))
	join := func(n int, pieces ...string) (text string) {
		for range 1 + random.IntN(n) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	messages := make([]string, 300)
	for i := range messages {
		messages[i] = join(6, "ask", "ASK", "aſ\u212a", "ok", "O\u212a", "größe", "GRÖẞE", "it's", " ", "\n", "a_k", `a\k`, "%")
	}
	const compare = `select count_if(` + patternTest + `)::bigint as matches from (select unnest(string_split($messages, ';')) as message)`
	count := func(sql string, params queries.Params) int {
		rows, err := queries.Select[struct{ Matches int }](t.Context(), db, sql, params)
		if err != nil {
			t.Fatal(err)
		}
		return rows[0].Matches
	}
	for range 300 {
		pattern := join(4, "ask", "(?i)ask", "(?i:OK)", "größe", "it's", "a_k", `a\\k`, "%", `\n`, ".*", ".*", "(?s:.*)", "|", "(ok)?", "(ok|ask)+", "(ok){0,2}", "(ASK){1,2}", "[Oo]k", "(ok|)", "(^)", "($)", "(?m:^ok$)", `(\b)`)
		params := queries.Params{"pattern": pattern, "messages": strings.Join(messages, ";")}
		if want, got := count(compare, params), count(withPrefilter(compare, pattern, params), params); got != want {
			t.Errorf("%s: %d matches, want %d", pattern, got, want)
		}
	}
}
