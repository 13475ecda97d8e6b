# Targets: test, and test-{data,python,browser,slurm,sanitized}, which it leaves out.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
TEST_SUPPORT := $(call objects_of,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))
PYTEST = STIMKILN=$(abspath $(BUILD)/stimkiln) STIMKILN_SHARED=$(abspath $(SHARED)) $(PYTHON) -m pytest -q
PYTEST_PARALLEL := -n auto --maxprocesses 4 --dist loadfile

.PHONY: test test-unit test-cli test-install test-data test-python test-slurm test-browser test-sanitized

test: test-unit test-properties test-cli test-cuda $(if $(SANITIZE),,test-install)

$(UNIT_TESTS): %: %.o $(TEST_SUPPORT) $(BUILD)/libstimkiln.a
	@$(LINK) -o $@ $^ $(LDLIBS) -lcmocka

test-unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

test-cli: $(BUILD)/stimkiln $(VENV)/test.installed
	$(PYTEST) $(PYTEST_PARALLEL) tests/cli $(PYTEST_FLAGS)

# These tests call make, and must find nothing left to compile.
test-install: all $(VENV)/test.installed
	$(PYTEST) tests/install $(PYTEST_FLAGS)

$(BUILD)/tests/data/decode: %: %.o $(BUILD)/libstimkiln.a
	@$(LINK) -o $@ $^ $(LDLIBS)

test-data: $(BUILD)/stimkiln $(BUILD)/tests/data/decode $(VENV)/test.installed
	$(PYTEST) $(PYTEST_PARALLEL) tests/data $(PYTEST_FLAGS)

test-python: $(BUILD)/stimkiln $(VENV)/torch.installed $(VENV)/psychopy.installed
	$(PYTEST) tests/python $(PYTEST_FLAGS)

test-slurm test-browser: test-%: $(BUILD)/stimkiln $(VENV)/test.installed
	$(PYTEST) tests/$* $(PYTEST_FLAGS)

# Stopping a build takes four sets of 4096 px, which are slow when every access is checked. One is enough here.
test-sanitized:
	$(MAKE) BUILD=$(BUILD)/sanitized SANITIZE=address,undefined CFLAGS="-O1 -g1" WERROR= \
	    PYTEST_FLAGS="-k 'not a_stopped_build or 15-None'" test
