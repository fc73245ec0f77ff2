package page

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/flakehouse/flakehouse/internal/browsertest"
)

func TestAddresses(t *testing.T) {
	site := Site{Root: "https://ci.example.test/", Scope: url.Values{"week": {"2026-W50"}}}
	for _, c := range [][2]string{
		{site.Address(JobPath("a&b")), "https://ci.example.test/job?name=a%26b&week=2026-W50"},
		{site.Address("/"), "https://ci.example.test/?week=2026-W50"},
		{site.Address(RunPath("unit tests/7?")), "https://ci.example.test/runs/unit%20tests/7%3F"},
		{RunPath("../7"), "/runs/..%2F7"},
		{site.Address(Place{RunID: "a/1", Artifact: "b.log", Line: 3}.Path()), "https://ci.example.test/log?run=a%2F1&artifact=b.log&line=3#L3"},
		{Site{}.Target(RunLink("a/1", "https://prow.example.test/1")), "https://prow.example.test/1"},
		{Site{}.Target(RunLink("a/1", "javascript:alert(1)")), ""},
		{RunName("e2e/1997456434344886273"), "1997456434344886273"},
		{RunName("unit/12"), "unit/12"}, // other jobs have a twelfth build too
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestTheWholeWeekIsShadedWhateverDaysHaveRuns(t *testing.T) {
	monday := time.Date(2026, time.December, 7, 0, 0, 0, 0, time.UTC)
	calendar := Calendar{First: monday.AddDate(0, 0, -21), Shaded: monday, Last: monday.AddDate(0, 0, 6)}
	chart := calendar.Counts("Failures", map[string][]Part{"2026-12-10": {CategoryPart("quota", 1), CategoryPart("test", 3)}})
	if *chart.Shade != (Bar{Start: 75, Size: 25}) || len(chart.Days) != 28 {
		t.Errorf("%d days are shaded by %+v", len(chart.Days), chart.Shade)
	}
	if got := chart.Days[24].Stack[0]; got != (Bar{Class: "category quota", Label: "quota: 1", Start: 75, Size: 25}) {
		t.Errorf("Thursday starts with %+v", got)
	}
}

func TestFilterKeepsToCellsAndBlanksSortLast(t *testing.T) {
	b := browsertest.Start(t)
	report := Report{Sections: []Section{{ID: "t", Title: "Table", Minor: true, Columns: []string{"Name", "Trend", "Runs"}, Rows: [][]Cell{
		{{Text: "one"}, {Badge: "worse"}, {}},
		{{Text: "two"}, {Badge: "new"}, Count(10)},
		{{Text: "three"}, {}, Count(9)},
		{{Text: "gone", Sub: "weekly"}, {Badge: "better"}, Count(0)},
	}}}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if err := report.WriteFile(w, Site{}); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()
	const names = `[...document.querySelectorAll("tbody tr")].filter(tr => tr.checkVisibility()).map(tr => tr.querySelector(".text").textContent)`
	for query, want := range map[string]string{
		"t.filter=new": "two", "t.sort=Runs": "gone,three,two,one", "t.sort=-Runs": "two,three,gone,one",
		"t.sort=Trend": "gone,two,one,three", "t.sort=-Trend": "one,two,gone,three",
	} {
		b.Open(server.URL + "?" + query)
		b.Expect(names, want)
	}
	b.Open(server.URL + "?t.sort=Runs") // unfolded, with an empty filter, whichever case came last
	b.Do(chromedp.SendKeys(chromedp.CSS("input"), "absent"))
	b.Expect(`document.querySelector(".status").textContent`, "None of 4 rows match the filter “absent”.")
}
