PREFIX  ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
LDFLAGS := -s -w -X main.releaseVersion=$(VERSION)
GOLANGCI_LINT ?= golangci-lint

.PHONY: build test run lint

build:
	go build -ldflags '$(LDFLAGS)' -o bin/flakehouse ./cmd/flakehouse

test:
	go test ./...

# With no SOURCE this reports on a synthetic bucket. FLAGS go to ingest, REPORT_FLAGS to report.
run: build
ifdef SOURCE
	@mkdir -p out
	bin/flakehouse ingest $(FLAGS) '$(SOURCE)' || test $$? -eq 3
	bin/flakehouse report $(REPORT_FLAGS) --format html --output out/report.html
	@echo '$(CURDIR)/out/report.html'
else
	bin/flakehouse demo
endif

lint:
	@unformatted=$$(gofmt -l $$(go list -f '{{.Dir}}' ./...)); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	$(GOLANGCI_LINT) run
