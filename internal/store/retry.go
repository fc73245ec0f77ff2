package store

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
)

func (b *bucket) retry(ctx context.Context, request func() error) error {
	pauses := &backoff.ExponentialBackOff{InitialInterval: b.opt.Backoff, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 10 * time.Second}
	for attempt := 1; ; attempt++ {
		err := request()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !b.mayPass(err):
			return err
		case attempt >= b.opt.Attempts:
			return fmt.Errorf("%w (tried %d times)", err, attempt)
		}
		select {
		case <-time.After(pauses.NextBackOff()):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// finalError is one that no further try can mend.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// mayPass reports whether another try could end differently.
func (b *bucket) mayPass(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if _, final := errors.AsType[finalError](err); final || untrusted {
		return false
	}
	switch status := b.service.status(err); status {
	case 0, http.StatusRequestTimeout, http.StatusTooManyRequests:
		return true
	case http.StatusConflict: // S3's answer to two conditional writes at once
		return true
	default:
		return status >= 500 && status != http.StatusNotImplemented
	}
}

// describe turns a service's error into one that names the object and matches io/fs.
func (b *bucket) describe(verb, key string, err error) error {
	if err == nil {
		return nil
	}
	switch status := b.service.status(err); {
	case status == http.StatusNotFound && (verb == "list" || verb == "write"):
		err = explained{"there is no such bucket", fs.ErrNotExist}
	case status == http.StatusNotFound:
		err = explained{"there is no such object", fs.ErrNotExist}
	case status == http.StatusPreconditionFailed:
		err = fs.ErrExist
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		advice := b.service.advice()
		if b.opt.Anonymous {
			advice = "the bucket is not public, so drop --anonymous and give credentials"
		}
		err = explained{fmt.Sprintf("refused with %d %s: %s", status, http.StatusText(status), advice), fs.ErrPermission}
	}
	return &fs.PathError{Op: verb, Path: b.URL(key), Err: err}
}

// explained is one of io/fs's errors in other words.
type explained struct {
	message string
	kind    error
}

func (e explained) Error() string { return e.message }
func (e explained) Unwrap() error { return e.kind }
