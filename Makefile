export CGO_ENABLED = 0
export PATH := $(CURDIR)/.tools/bin:$(CURDIR)/.tools/js/node_modules/.bin:$(PATH)

PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)

.PHONY: bench build install demo setup test test-drivers test-slurm dist test-dist lint docs

build:
	go build -trimpath -o bin/exp ./cmd/exp

install: build
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/exp "$(DESTDIR)$(PREFIX)/bin/exp"

demo: build
	@scripts/setup.sh device || echo "No OpenCL driver could be installed, so the demo runs on the host." >&2
	bin/exp run experiments/quickstart.toml

setup: build
	@scripts/setup.sh device tests

# Two packages at a time. A process builds its programs on one core, which is most of a run with empty
# caches; its kernels use every core, so more would gain little.
test: setup
	go test -p 2 -timeout 60m ./...
	bin/exp check experiments/regression/*.toml

# Installs two more CPU drivers with micromamba, and checks the regression suite on each.
test-drivers: build
	scripts/test-drivers.sh

# Starts a Slurm cluster of its own on loopback, and stops it.
test-slurm: build
	@scripts/setup.sh device slurm
	go test -count=1 -timeout 30m ./cmd/exp -run TestSlurm -slurm

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

dist:
	@scripts/setup.sh dist
	scripts/dist.sh $(PLATFORMS)

test-dist: build dist
	@scripts/setup.sh device wheel
	go test -count=1 -timeout 30m . -run 'TestArchives|TestGoInstall|TestPipInstall' -dist

lint:
	@scripts/setup.sh linters
	@unformatted=$$(gofmt -l $$(git ls-files '*.go')); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	go tool staticcheck ./...
	awk '/^```yaml/ && !seen++ { on = 1; next } /^```/ { on = 0 } on' docs/ci.md | actionlint -
	ruff check $$(git ls-files '*.py')
	mypy $$(git ls-files '*.py' ':!*/testdata/*' ':!python/tests/*')
	biome lint --error-on-warnings $$(git ls-files '*.js')
	tsc -p internal/report/page/js

docs:
	go test ./internal/catalog -run TestReferencePage -update

# PYTHON names an interpreter that has the peers. Without it, those for a CPU are installed with micromamba.
bench: build
	@scripts/setup.sh device $(if $(PYTHON),,peers)
	go test -c -o bin/metrics.test ./internal/metrics
	$(or $(PYTHON),.tools/peers/bin/python) bench/run.py $(PARTS)
