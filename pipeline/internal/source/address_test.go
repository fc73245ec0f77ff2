package source

import (
	"strings"
	"testing"
	"time"
)

func TestAddressesHaveOneSpelling(t *testing.T) {
	for address, want := range map[string]string{
		"gs://ci/pr-logs/directory/job/12": "gs://ci/pr-logs/directory/job/12.txt",
		"gs://ci/":                         "gs://ci",
		"s3://ci//logs/job/":               "s3://ci/logs/job",
		"gs://ci/logs/job/12/a#":           "gs://ci/logs/job/12/a#",
		"https://prow.example.test/view/gs/ci/logs/job/12#1:build-log.txt%3A9": "gs://ci/logs/job/12",
		"https://prow.example.test/view/gcs/ci/logs/job/12/?x=1":               "gs://ci/logs/job/12",
		"https://prow.example.test/view/s3/ci/logs/job/12":                     "s3://ci/logs/job/12",
		"https://prow.example.test/job-history/gs/ci/pr-logs/directory/job":    "gs://ci/pr-logs/directory/job",
		"https://gcsweb.example.test/gcs/ci/logs/job/12/artifacts/a%20b.log":   "gs://ci/logs/job/12/artifacts/a b.log",
		"https://storage.googleapis.com/ci/logs/job/12/build-log.txt":          "gs://ci/logs/job/12/build-log.txt",
	} {
		if got, err := Canonical(address); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", address, got, err, want)
		}
	}
}

func TestBadAddressesSayWhy(t *testing.T) {
	for address, want := range map[string]string{
		"":                                    "empty",
		"no/such/folder":                      "no/such/folder: file does not exist",
		"ftp://host/logs":                     `unknown scheme "ftp"`,
		"gs://":                               "names no bucket",
		"gs://ci/logs/../other":               "cannot hold . or ..",
		"s3://key:hunter2@ci/logs":            "without credentials",
		"https://me:hunter2@ci.test/job?t=42": "https://ci.test/job names no bucket",
		"https://me:hunter2@ci.test:port/":    "cannot be read",
	} {
		_, err := Canonical(address)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %s", address, err, want)
		}
	}
}

func TestBuildIDsHoldTheirTime(t *testing.T) {
	if got, ok := issuedAt("1898704060324777984"); !ok || got.Format(time.RFC3339Nano) != "2025-03-09T11:54:58.854Z" {
		t.Errorf("issued at %s", got)
	}
	if got := firstBuildAt(time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)); got != "1874244142494646272" {
		t.Errorf("first build of 2025 is %s", got)
	}
	for _, counter := range []string{"999", "0000000000000000042", "9999999999999999999", "+898704060324777984"} {
		if _, ok := issuedAt(counter); ok {
			t.Errorf("%s was taken for a snowflake", counter)
		}
	}
	for _, year := range []int{1, 2015, 2100} {
		if got := firstBuildAt(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)); got != "" {
			t.Errorf("the year %d has the offset %s", year, got)
		}
	}
}
