package report

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/flakehouse/flakehouse/queries/internal/history"
)

// browser is a tab of headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) browser {
	path, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("no browser: put chromium on PATH, or name one in CHROMIUM")
	}
	must(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

// expect compares a script's value, as text.
func (b browser) expect(script, want string) {
	b.t.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
	must(b.t, err)
	expect(b.t, script, got, want)
}

func TestThePageInABrowser(t *testing.T) {
	b := startBrowser(t)
	page := written(t, build(t, open(t, append(history.Planted(0), markupRuns()...)), Options{}), HTML)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) }))
	defer server.Close()
	b.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(server.URL))

	// It is one file, and text stays text.
	b.expect(`performance.getEntriesByType("resource").length`, "0")
	b.expect(`[document.images.length, document.scripts.length]`, "0,1")
	b.expect(`[...document.links].filter(a => !/^https?:$/.test(a.protocol)).length`, "0")
	b.expect(`document.querySelector("#flaky").textContent.includes("<img src=x onerror=")`, "true")
	b.expect(`document.querySelector(".cards > li:last-child").getBoundingClientRect().top < innerHeight`, "true")

	// Tables filter, sort and unfold from the keyboard.
	const jobs = `[...document.querySelectorAll("#jobs tbody tr:not([hidden]) td:first-child")].map(td => td.textContent)`
	b.expect(jobs+".length", "12")
	b.do(chromedp.Focus("#jobs .more"), chromedp.KeyEvent(kb.Enter))
	b.expect(jobs+".length", "18")
	b.do(chromedp.SendKeys("#jobs input", "often-"), chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
	b.expect(jobs, "often-0,often-1,often-2,often-3,often-4,often-5,often-6,often-7")
	b.do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter), chromedp.KeyEvent(kb.Enter))
	b.expect(jobs+"[0]", "often-6") // the lowest pass rate
	b.do(chromedp.Focus("#jobs .sql summary"), chromedp.KeyEvent(kb.Enter))
	b.expect(`document.querySelector("#jobs .sql").innerText.includes("from job_rates")`, "true")

	const background = `getComputedStyle(document.body).backgroundColor`
	b.expect(background, "rgb(246, 247, 249)")
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}},
	})
	must(t, err)
	b.expect(background, "rgb(17, 20, 24)")

	// With everything unfolded, nothing is wider than a phone.
	b.do(chromedp.EmulateViewport(375, 740))
	b.expect(`(document.querySelectorAll("details").forEach(d => d.open = true),
		[document.documentElement, ...document.querySelectorAll(".table")].filter(e => e.scrollWidth > e.clientWidth).length)`, "0")
}
