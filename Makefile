# Targets: all (default), demo, test, test-{data,python,browser,slurm,sanitized}, lint, format, bench, gpu-check, clean.
BUILD ?= build
SHARED ?= ../shared
CFLAGS ?= -O2 -g
VENV ?= .venv
PYTHON := $(VENV)/bin/python

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

LIBRARIES := glib-2.0 fftw3f libjpeg libpng libisal libarchive libexif yaml-0.1 yajl libxxhash openblas lapacke gsl
# Only their headers are needed to build. They are loaded when first used, which spares every other command the wait.
LOADED_LIBRARIES := libcurl
system_headers = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $1))
INCLUDES := -D_GNU_SOURCE -Iinclude -Isrc $(call system_headers,$(LIBRARIES) $(LOADED_LIBRARIES))
WARNINGS := -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 $(if $(WERROR),-Werror)
# Stimulus bytes must not depend on the compiler's choice of fused multiply-adds.
LANGUAGE := -std=c11 -fopenmp -ffp-contract=off -fno-math-errno
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) $(SANITIZERS) -MMD -MP
LINK = $(CC) -fopenmp $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -Wl,--as-needed
LDLIBS := $(shell pkg-config --libs $(LIBRARIES)) -lm -ldl

# A file named *_isa.c is compiled once for each instruction set: see src/base/isa.h.
ISAS := portable $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),avx2 avx512)
ISA_FLAGS_avx2 := -mavx2 -mfma -mbmi2 -mpopcnt
ISA_FLAGS_avx512 := $(ISA_FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512

include src/backends/onnx/onnx.mk

SOURCES := $(sort $(shell find src -name '*.c' -not -path 'src/backends/cuda/module/*' -not -path $(UNUSED_ONNX_SOURCE)))
objects_of = $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_isa.c,$1)) \
             $(foreach isa,$(ISAS),$(patsubst %.c,$(BUILD)/%.$(isa).o,$(filter %_isa.c,$1)))
LIBRARY_OBJECTS := $(call objects_of,$(filter-out src/cli/%,$(SOURCES)))
PROGRAM_OBJECTS := $(call objects_of,$(filter src/cli/%,$(SOURCES)))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
TEST_SUPPORT := $(call objects_of,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))
C_FILES := $(sort $(shell find include src tests bench -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh'))

.PHONY: all libraries demo test test-unit test-cli test-data test-python test-sanitized lint format clean
.PHONY: bench bench-build bench-networks bench-sources bench-export bench-placing
.PHONY: test-slurm test-browser bench-report
.PHONY: bench-dataset bench-neural bench-training
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/stimkiln cuda

include src/backends/cuda/cuda.mk
include tests/fuzz/fuzz.mk

libraries:
	@pkg-config --print-errors --exists $(LIBRARIES) $(LOADED_LIBRARIES) || \
	    { echo "Libraries are missing. On Debian or Ubuntu, run: scripts/setup build" >&2; exit 1; }

$(BUILD)/stimkiln: $(PROGRAM_OBJECTS) $(BUILD)/libstimkiln.a
	@echo "LINK $@"
	@$(LINK) -o $@ $^ $(LDLIBS)

$(BUILD)/libstimkiln.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -c -o $@ $<

define isa_rule
$(BUILD)/%.$1.o: %.c Makefile | libraries
	@mkdir -p $$(@D)
	@echo "CC $$< ($1)"
	@$$(COMPILE) -O3 $(ISA_FLAGS_$1) -DSK_ISA=$1 -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call isa_rule,$(isa))))

$(BUILD)/src/analysis/maniquet.o: recipes/maniquet2025-released.csv
$(BUILD)/src/experiment/jspsych.o: $(wildcard src/experiment/page/*)

$(UNIT_TESTS): %: %.o $(TEST_SUPPORT) $(BUILD)/libstimkiln.a
	@$(LINK) -o $@ $^ $(LDLIBS) -lcmocka

demo: $(BUILD)/stimkiln
	$< run recipes/demo-study.yaml -o out/demo
	$< preview recipes/demo.yaml -o out/demo/conditions.png
	@echo "Open $(CURDIR)/out/demo/report/index.html"

# $(VENV)/NAME.installed stands for the packages of requirements/NAME.txt.
$(VENV)/%.installed: requirements/%.txt | $(PYTHON)
	flock $(VENV) $(PYTHON) -m pip install --quiet --no-compile -r $<
	@touch $@

$(PYTHON):
	python3 -m venv $(VENV)

PYTEST = STIMKILN=$(abspath $(BUILD)/stimkiln) STIMKILN_SHARED=$(abspath $(SHARED)) $(PYTHON) -m pytest -q
PYTEST_PARALLEL := -n auto --maxprocesses 4 --dist loadfile

test: test-unit test-properties test-cli test-cuda

test-unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

test-cli: $(BUILD)/stimkiln $(VENV)/test.installed
	$(PYTEST) $(PYTEST_PARALLEL) tests/cli $(PYTEST_FLAGS)

$(BUILD)/tests/data/decode: %: %.o $(BUILD)/libstimkiln.a
	@$(LINK) -o $@ $^ $(LDLIBS)

test-data: $(BUILD)/stimkiln $(BUILD)/tests/data/decode $(VENV)/test.installed
	$(PYTEST) $(PYTEST_PARALLEL) tests/data $(PYTEST_FLAGS)

# PsychoPy's importer needs few of its dependencies, and little of its code need be compiled.
$(VENV)/psychopy.installed: requirements/psychopy.txt $(VENV)/test.installed
	flock $(VENV) $(PYTHON) -m pip install --quiet --no-deps --no-compile -r $<
	@touch $@

test-python: $(BUILD)/stimkiln $(VENV)/torch.installed $(VENV)/psychopy.installed
	$(PYTEST) tests/python $(PYTEST_FLAGS)

test-slurm test-browser: test-%: $(BUILD)/stimkiln $(VENV)/test.installed
	$(PYTEST) tests/$* $(PYTEST_FLAGS)

# Stopping a build takes four sets of 4096 px, which are slow when every access is checked. One is enough here.
test-sanitized:
	$(MAKE) BUILD=$(BUILD)/sanitized SANITIZE=address,undefined CFLAGS="-O1 -g1" WERROR= \
	    PYTEST_FLAGS="-k 'not a_stopped_build or 15-None'" test

# At its default depth the path analyser takes 3 s a file, which CI cannot afford.
TIDY_DEPTH := -Xclang -analyzer-config -Xclang max-nodes=30000
TIDY_C = -std=c11 $(INCLUDES) $(CUDA_INCLUDES) -DSK_ISA=portable
TIDY_STAMPS := $(patsubst %,$(BUILD)/tidy/%.ok,$(filter-out $(C_FILES_WITHOUT_TOOLKIT) $(C_FILES_WITHOUT_ONNXRUNTIME), \
                                               $(filter %.c %.cu,$(C_FILES))))
$(BUILD)/tidy/%.ok: % $(filter %.h %.cuh,$(C_FILES)) .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(if $(filter %.cu,$<),$(KERNELS_ON_HOST),$(TIDY_C)) $(TIDY_DEPTH) 2>$@.log || \
	    { cat $@.log; exit 1; }
	@touch $@

lint: $(TIDY_STAMPS) $(VENV)/lint.installed $(VENV)/bench.installed
	@clang-format --dry-run --Werror $(C_FILES)
	shellcheck scripts/* .ci/run assets/sources/render tests/cuda/check
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy

format: $(VENV)/lint.installed
	clang-format -i $(C_FILES)
	$(PYTHON) -m ruff format .

# Each part also runs alone, as bench-build and so on. The lock keeps two from running at once.
BENCH = flock bench $(PYTHON) -m bench.$1 --program $(BUILD)/stimkiln
BENCH_OBJECTS := $(SHARED)/data/maniquet/objects
BENCH_SCENES := $(SHARED)/data/coco/images
bench:
	@for part in build placing distortions networks neural sources export dataset report; do $(MAKE) -s bench-$$part || exit; done

bench-build bench-export: bench-%: $(BUILD)/stimkiln $(VENV)/bench.installed
	$(call BENCH,$*) --objects $(BENCH_OBJECTS) --scenes $(BENCH_SCENES)

bench-report: $(BUILD)/stimkiln $(VENV)/bench.installed
	$(call BENCH,report)

bench-placing: $(BUILD)/stimkiln $(VENV)/bench.installed
	$(call BENCH,placing) --objects $(BENCH_OBJECTS) --coco $(SHARED)/data/coco $(BENCH_FLAGS)

bench-neural: $(BUILD)/stimkiln $(VENV)/bench.installed
	$(call BENCH,neural) $(BENCH_FLAGS)

$(BUILD)/bench/time_conditions: %: %.o $(BUILD)/libstimkiln.a
	@$(LINK) -o $@ $^ $(LDLIBS)

.PHONY: bench-distortions
bench-distortions: $(BUILD)/stimkiln $(BUILD)/bench/time_conditions $(VENV)/bench.installed
	$(call BENCH,distortions) --objects $(BENCH_OBJECTS)

bench-sources: $(BUILD)/stimkiln $(VENV)/bench.installed
	$(call BENCH,sources) --coco $(SHARED)/data/coco

bench-dataset: $(BUILD)/stimkiln $(VENV)/bench.installed
	$(call BENCH,dataset) --objects $(BENCH_OBJECTS) --scenes $(BENCH_SCENES)

# Not a timing, so not part of `bench`. It downloads ResNet-18.
bench-training: $(BUILD)/stimkiln $(VENV)/bench.installed
	PYTHONPATH=$(abspath python) $(call BENCH,training) --coco $(SHARED)/data/coco

bench-networks: $(BUILD)/stimkiln $(VENV)/bench.installed
	$< build recipes/maniquet2025-published.yaml -o out/bench/set --set output.size=224 \
	    --set objects.from=$(BENCH_OBJECTS) --set scenes.from=$(BENCH_SCENES)
	$(call BENCH,networks) --set out/bench/set $(BENCH_FLAGS)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/src $(BUILD)/tests $(BUILD)/bench -name '*.d' 2>/dev/null)
