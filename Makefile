.PHONY: build test run lint

build:
	go build -o bin/flakehouse ./cmd/flakehouse

test:
	go test ./...
