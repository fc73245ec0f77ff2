package store_test

import (
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/flakehouse/flakehouse/internal/store"
	"github.com/flakehouse/flakehouse/internal/store/storetest"
)

func eachBucket(t *testing.T, test func(*testing.T, *storetest.Server)) {
	t.Run("gcs", func(t *testing.T) { test(t, storetest.GCS(t)) })
	t.Run("s3", func(t *testing.T) { test(t, storetest.S3(t)) })
}

// first applies a fault to the next n requests.
func first(n int, fault storetest.Fault) func(storetest.Request) storetest.Fault {
	return func(storetest.Request) storetest.Fault {
		if n--; n < 0 {
			return storetest.Fault{}
		}
		return fault
	}
}

func logText() string {
	var text strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		fmt.Fprintln(&text, "line", random.Uint64())
	}
	return text.String()
}

func TestPassingFaultsAreRetried(t *testing.T) {
	text := logText()
	eachBucket(t, func(t *testing.T, server *storetest.Server) {
		server.Put("plain", []byte(text))
		server.PutGzipped("zipped", []byte(text))
		s := open(t, server.URL, store.Options{Attempts: 10, Backoff: time.Millisecond, Stall: 100 * time.Millisecond})
		for name, fault := range map[string]storetest.Fault{
			"429": {Status: http.StatusTooManyRequests}, "503": {Status: http.StatusServiceUnavailable}, "stall": {Stall: true},
			"cut": {Cut: true}, "stall in mid-body": {Cut: true, Stall: true}, "no reply": {LoseReply: true},
		} {
			t.Run(name, func(t *testing.T) {
				for _, key := range []string{"plain", "zipped"} {
					server.Inject(first(2, fault))
					wantContent(t, s, key, text)
				}
				server.Inject(first(2, fault))
				if got := keys(t, s, store.ListOptions{}); !slices.Equal(got, []string{"plain", "zipped"}) {
					t.Errorf("listed %v", got)
				}
				server.Inject(first(2, fault))
				must(t, s.Put(t.Context(), "written", strings.NewReader(text)))
				wantContent(t, s, "written", text)
				must(t, s.Delete(t.Context(), "written"))
			})
		}
	})
}

func TestLastingFaultsEndInAnError(t *testing.T) {
	eachBucket(t, func(t *testing.T, server *storetest.Server) {
		server.Put("key", []byte(logText()))
		s := open(t, server.URL, storetest.Quick)

		server.Inject(first(1000, storetest.Fault{Status: http.StatusBadGateway}))
		_, err := s.Get(t.Context(), "key")
		wantError(t, err, nil, "tried 4 times")
		if n := len(server.TakeRequests()); n != 4 {
			t.Errorf("made %d requests for 4 tries", n)
		}

		server.Inject(first(1000, storetest.Fault{Cut: true}))
		_, err = store.ReadAll(t.Context(), s, "key")
		wantError(t, err, nil, "broke off")
	})
}

func TestResumeNeverJoinsTwoVersions(t *testing.T) {
	eachBucket(t, func(t *testing.T, server *storetest.Server) {
		server.Put("key", []byte(logText()))
		server.Inject(first(1, storetest.Fault{Cut: true}))
		body, err := open(t, server.URL, storetest.Quick).Get(t.Context(), "key")
		must(t, err)
		defer body.Close()
		server.Put("key", []byte(strings.ToUpper(logText())))
		_, err = io.ReadAll(body)
		wantError(t, err, nil, "replaced while")
	})
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	eachBucket(t, func(t *testing.T, server *storetest.Server) {
		for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden} {
			for anonymous, advice := range map[bool]string{false: "pass --anonymous", true: "drop --anonymous"} {
				server.Inject(first(1000, storetest.Fault{Status: status}))
				s := open(t, server.URL, store.Options{Anonymous: anonymous})
				_, err := s.Get(t.Context(), "key")
				wantError(t, err, fs.ErrPermission, advice)
				wantError(t, listError(t, s), fs.ErrPermission, advice)
				wantError(t, s.Create(t.Context(), "key", strings.NewReader("x")), fs.ErrPermission, advice)
				if got := server.TakeRequests(); len(got) != 3 {
					t.Errorf("a refusal was retried: %v", got)
				}
			}
		}
	})
}

func listError(t *testing.T, s store.Store) error {
	for _, err := range s.List(t.Context(), store.ListOptions{}) {
		return err
	}
	return nil
}

func TestMissingBucketIsNoEmptyOne(t *testing.T) {
	eachBucket(t, func(t *testing.T, server *storetest.Server) {
		wantError(t, listError(t, open(t, server.URL+"-typo", storetest.Quick)), fs.ErrNotExist, "no such bucket")
	})
}

func TestConnectionsAreReused(t *testing.T) {
	const parallel, rounds = 100, 6
	eachBucket(t, func(t *testing.T, server *storetest.Server) {
		server.Put("key", []byte("x"))
		server.SetLatency(20 * time.Millisecond)
		s := open(t, server.URL, storetest.Quick)
		for range rounds {
			var readers sync.WaitGroup
			for range parallel {
				readers.Go(func() {
					if _, err := store.ReadAll(t.Context(), s, "key"); err != nil {
						t.Error(err)
					}
				})
			}
			readers.Wait()
		}
		if n := server.Connections(); n > 2*parallel {
			t.Errorf("%d readers opened %d connections", parallel, n)
		}
	})
}
