package publish

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	postTries   = 4
	postTimeout = 20 * time.Second
	maxTrouble  = 10
)

// Message is what a webhook is told. Either part may be empty.
type Message struct {
	Week    string
	Verdict []string
	Link    string
	Trouble []string
}

var (
	slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\n", " ")
	broadcast    = regexp.MustCompile(`(?i)@(channel|here|all|everyone)\b`)
)

// plain keeps a quoted log line from becoming a link with a false label, or from calling a whole channel.
func plain(text string) string {
	return broadcast.ReplaceAllString(slackEscapes.Replace(text), "@\u200b$1")
}

func (m Message) text() string {
	var lines []string
	if m.Week != "" {
		lines = append(lines, "*CI report for "+m.Week+"*")
		for _, line := range m.Verdict {
			lines = append(lines, plain(line))
		}
		if m.Link != "" {
			lines = append(lines, plain(m.Link))
		}
	}
	if len(m.Trouble) > 0 {
		lines = append(lines, "*flakehouse nightly needs a look*")
	}
	for _, line := range m.Trouble[:min(len(m.Trouble), maxTrouble)] {
		lines = append(lines, plain(line))
	}
	if more := len(m.Trouble) - maxTrouble; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, in nightly.json", more))
	}
	return strings.Join(lines, "\n")
}

// Post sends a message as {"text": ...}. A webhook's address is its password,
// so no error repeats it. pause is the first wait between tries (default 1 s).
func Post(ctx context.Context, webhook string, message Message, pause time.Duration) error {
	if address, err := url.Parse(webhook); err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http") {
		return errors.New("the webhook is not an http or https address")
	}
	body, err := json.Marshal(struct {
		Text string `json:"text"`
	}{message.text()})
	if err != nil {
		return err
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = cmp.Or(pause, time.Second)
	_, err = backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, postOnce(ctx, webhook, body) },
		backoff.WithBackOff(pauses), backoff.WithMaxTries(postTries))
	return err
}

func postOnce(ctx context.Context, webhook string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook, bytes.NewReader(body))
	if err != nil {
		return backoff.Permanent(errors.New("the webhook's address cannot be used"))
	}
	request.Header.Set("Content-Type", "application/json")
	// A redirect would turn the POST into a GET, which succeeds and posts nothing.
	client := http.Client{Timeout: postTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("the webhook could not be reached: %w", errors.Unwrap(err))
	}
	defer response.Body.Close()
	refusal := fmt.Errorf("the webhook answered %s", response.Status)
	switch code := response.StatusCode; {
	case code/100 == 2:
		return nil
	case code/100 == 5 || code == http.StatusTooManyRequests:
		return refusal
	}
	return backoff.Permanent(refusal)
}
