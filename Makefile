.PHONY: hunt test build setup lint fuzz

# Installs what is missing, builds, and hunts for 30 seconds.
hunt: build
	bin/misfold hunt --time 30s

test: setup
	go test ./...

build: setup
	go build -o bin/ ./cmd/...

setup:
	@ci/setup

lint:
	go vet ./...
	golangci-lint run

# Runs each of Go's coverage-guided fuzz targets in turn.
FUZZTIME ?= 1m
fuzz: setup
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) "$$(dirname "$$file")" || exit 1; \
	done
