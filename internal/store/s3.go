package store

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

type s3 struct {
	client *minio.Core
	bucket string
}

// openS3 reads the same environment variables as the AWS CLI.
func openS3(name string, opt Options) (service, error) {
	host, options := "s3.amazonaws.com", &minio.Options{
		Secure:     true,
		Region:     cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		Transport:  watchedTransport{opt.Stall},
		MaxRetries: 1,
	}
	if endpoint := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")); endpoint != "" {
		address, err := url.Parse(endpoint)
		if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			return nil, errors.New("AWS_ENDPOINT_URL must be an address such as https://s3.example.com")
		}
		host, options.Secure, options.Region = address.Host, address.Scheme == "https", cmp.Or(options.Region, "us-east-1")
	}
	if !opt.Anonymous {
		options.Creds = credentials.NewChainCredentials([]credentials.Provider{
			&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}, &credentials.IAM{Client: &http.Client{Timeout: 5 * time.Second}},
		})
	}
	client, err := minio.NewCore(host, options)
	return s3{client, name}, err
}

func (s s3) listPage(ctx context.Context, opt ListOptions, token string) ([]Object, string, error) {
	// S3 starts after a key, not at one; the caller drops the few extra entries.
	_, last := utf8.DecodeLastRuneInString(opt.StartAt)
	startAfter, delimiter := opt.StartAt[:len(opt.StartAt)-last], ""
	if opt.Shallow {
		delimiter = "/"
	}
	// The one call that gives whole pages takes no context, so it is left to end by itself.
	var result minio.ListBucketV2Result
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = s.client.ListObjectsV2(s.bucket, opt.Prefix, startAfter, token, delimiter, pageSize)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, "", ctx.Err()
	case err := <-done:
		if err != nil {
			return nil, "", err
		}
	}
	var page []Object
	for _, object := range result.Contents {
		page = append(page, Object{Key: object.Key, Size: object.Size, Modified: object.LastModified, Version: strings.Trim(object.ETag, `"`)})
	}
	for _, prefix := range result.CommonPrefixes {
		page = append(page, Object{Key: prefix.Prefix, IsPrefix: true})
	}
	if !result.IsTruncated {
		return page, "", nil
	}
	return page, result.NextContinuationToken, nil
}

func (s s3) download(ctx context.Context, key string, offset int64) (download, error) {
	var options minio.GetObjectOptions
	if offset > 0 {
		options.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	body, info, header, err := s.client.GetObject(ctx, s.bucket, key, options)
	if err != nil {
		return download{}, err
	}
	if header.Get("Content-Range") == "" {
		offset = 0
	}
	return download{body: body, version: info.ETag, start: offset, gzipped: strings.Contains(header.Get("Content-Encoding"), "gzip")}, nil
}

func (s s3) upload(ctx context.Context, key string, body *io.SectionReader, ifAbsent bool) error {
	checksum := md5.New()
	if _, err := io.Copy(checksum, io.NewSectionReader(body, 0, body.Size())); err != nil {
		return finalError{err}
	}
	options := minio.PutObjectOptions{ContentType: contentType(key), DisableContentSha256: true}
	if ifAbsent {
		options.SetMatchETagExcept("*")
	}
	_, err := s.client.PutObject(ctx, s.bucket, key, body, body.Size(), base64.StdEncoding.EncodeToString(checksum.Sum(nil)), "", options)
	return err
}

func (s s3) remove(ctx context.Context, key string) error {
	return s.client.RemoveObject(ctx, s.bucket, key, minio.RemoveObjectOptions{})
}

func (s3) status(err error) int {
	answer, _ := errors.AsType[minio.ErrorResponse](err)
	if answer.Code == "RequestTimeout" { // sent as a 400
		return http.StatusRequestTimeout
	}
	return answer.StatusCode
}

func (s3) advice() string {
	return "for a public bucket pass --anonymous; for a private one set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, " +
		"and allow s3:ListBucket and s3:GetObject (for a lake also s3:PutObject and s3:DeleteObject)"
}
