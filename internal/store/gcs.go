package store

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strconv"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/storage"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/iterator"
	"google.golang.org/api/option"
	htransport "google.golang.org/api/transport/http"
)

const (
	pageSize  = 1000
	gcsAdvice = "for a public bucket pass --anonymous; for a private one run `gcloud auth application-default login` " +
		"or set GOOGLE_APPLICATION_CREDENTIALS, and grant that account roles/storage.objectViewer (objectUser for a lake)"
)

type gcs struct{ bucket *storage.BucketHandle }

func openGCS(ctx context.Context, name string, opt Options) (service, error) {
	ctx = context.WithoutCancel(ctx) // the client refreshes its token under this context
	var transport http.RoundTripper = watchedTransport{opt.Stall}
	if !opt.Anonymous && os.Getenv("STORAGE_EMULATOR_HOST") == "" {
		var err error
		if transport, err = htransport.NewTransport(ctx, transport, option.WithScopes(storage.ScopeReadWrite)); err != nil {
			return nil, explained{fmt.Sprintf("found no Google credentials: %s (%v)", gcsAdvice, err), fs.ErrPermission}
		}
	}
	// The transport has any credentials, so the client must not look for its own.
	client, err := storage.NewClient(ctx, option.WithHTTPClient(&http.Client{Transport: transport}), option.WithoutAuthentication())
	if err != nil {
		return nil, err
	}
	client.SetRetry(storage.WithPolicy(storage.RetryNever))
	return gcs{client.Bucket(name)}, nil
}

func (g gcs) listPage(ctx context.Context, opt ListOptions, token string) ([]Object, string, error) {
	query := &storage.Query{Prefix: opt.Prefix, StartOffset: opt.StartAt, EndOffset: opt.EndBefore, Projection: storage.ProjectionNoACL}
	if opt.Shallow {
		query.Delimiter = "/"
	}
	if err := query.SetAttrSelection([]string{"Name", "Size", "Updated", "Generation"}); err != nil {
		return nil, "", err
	}
	var found []*storage.ObjectAttrs
	next, err := iterator.NewPager(g.bucket.Objects(ctx, query), pageSize, token).NextPage(&found)
	page := make([]Object, len(found))
	for i, attrs := range found {
		page[i] = Object{Key: attrs.Name, Size: attrs.Size, Modified: attrs.Updated, Version: strconv.FormatInt(attrs.Generation, 10)}
		if attrs.Prefix != "" {
			page[i] = Object{Key: attrs.Prefix, IsPrefix: true}
		}
	}
	return page, next, err
}

func (g gcs) download(ctx context.Context, key string, offset int64) (download, error) {
	r, err := g.bucket.Object(key).ReadCompressed(true).NewRangeReader(ctx, offset, -1)
	if err != nil {
		return download{}, err
	}
	return download{
		body:    gcsBody{r, ctx},
		version: strconv.FormatInt(r.Attrs.Generation, 10),
		start:   offset,
		gzipped: r.Attrs.ContentEncoding == "gzip",
	}, nil
}

// gcsBody reports why a body broke off, in place of the client's "context canceled".
type gcsBody struct {
	io.ReadCloser
	ctx context.Context
}

func (b gcsBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	switch {
	case err == nil || err == io.EOF:
		return n, err
	case b.ctx.Err() == nil:
		// The transport is sound, so this is a wrong checksum, and the bytes are already handed out.
		return n, finalError{err}
	}
	return n, context.Cause(b.ctx)
}

func (g gcs) upload(ctx context.Context, key string, body *io.SectionReader, ifAbsent bool) error {
	object := g.bucket.Object(key)
	if ifAbsent {
		object = object.If(storage.Conditions{DoesNotExist: true})
	}
	checksum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	if _, err := io.Copy(checksum, io.NewSectionReader(body, 0, body.Size())); err != nil {
		return finalError{err}
	}
	ctx, cancel := context.WithCancel(ctx) // cancelling is how a Writer is aborted
	defer cancel()
	w := object.NewWriter(ctx)
	w.ChunkSize = 0 // one request, with no 16 MiB buffer
	w.ContentType, w.CRC32C, w.SendCRC32C = contentType(key), checksum.Sum32(), true
	if _, err := io.Copy(w, body); err != nil {
		return err
	}
	return w.Close()
}

func (g gcs) remove(ctx context.Context, key string) error { return g.bucket.Object(key).Delete(ctx) }

func (gcs) status(err error) int {
	if errors.Is(err, storage.ErrObjectNotExist) || errors.Is(err, storage.ErrBucketNotExist) {
		return http.StatusNotFound
	}
	if answer, ok := errors.AsType[*googleapi.Error](err); ok {
		return answer.Code
	}
	if token, ok := errors.AsType[*auth.Error](err); ok && !token.Temporary() {
		return http.StatusUnauthorized
	}
	return 0
}

func (gcs) advice() string { return gcsAdvice }
