.PHONY: hunt test build setup lint fuzz score bench dist

# Installs what is missing, builds, and hunts for 30 seconds.
hunt: build
	bin/misfold hunt --time 30s

test: setup
	go test ./...

# With osusergo, misfold does not load the C library, and starts sooner.
build: setup
	go build -tags osusergo -o bin/ ./cmd/...

setup:
	@ci/setup

# Times each command beside its peer. BENCH takes flags, as in BENCH='-only read -seed 1'.
bench: build
	go run ./bench $(BENCH)

# Packs the programs, docs, completion, licences and source into dist/.
dist: setup
	ci/dist

lint:
	go vet ./...
	golangci-lint run

# Runs go-fuzz on each entry point in turn, and fails if any has crashers. They stay in bin/fuzz with the corpus.
FUZZTIME ?= 1m
fuzz: setup
	go test ./fuzz/entry -workdir $(CURDIR)/bin/fuzz
	go tool go-fuzz-build -o bin/fuzz/entry.zip ./fuzz/entry
	for name in $$(go test ./fuzz/entry -list '^Fuzz' | grep '^Fuzz'); do \
		timeout -s INT $(FUZZTIME) go tool go-fuzz -minimize 200ms -bin bin/fuzz/entry.zip -func $$name -workdir bin/fuzz/$$name; \
		[ $$? = 124 ] || exit 1; \
	done
	! find bin/fuzz -path '*/crashers/*.output' | grep .

# Measures the generator: when a hunt has fired every rewrite, and how many wrong mutants of the rules it catches.
SEED ?= 1
score: setup
	go test ./fuzz -v -timeout 1h -run Score -score-programs 32000 -score-seed $(SEED)
