# Each tests/fuzz/fuzz_NAME.c is run on seeded damage by `make test`, and under libFuzzer by `make fuzz-NAME`.
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 300
DAMAGED_COPIES ?= 600
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_SUPPORT := $(BUILD)/tests/fuzz/fuzz.o $(BUILD)/libstimkiln.a

.PHONY: test-properties fuzz fuzzers

test-properties: $(FUZZ_NAMES:%=test-property-%)
test-property-trials: DAMAGED_COPIES = 240
test-property-%: $(BUILD)/tests/fuzz/mutate_%
	@$< tests/fuzz/seeds/$* $(DAMAGED_COPIES)

$(BUILD)/tests/fuzz/mutate_%: $(BUILD)/tests/fuzz/fuzz_%.o $(BUILD)/tests/fuzz/mutate.o $(FUZZ_SUPPORT)
	@$(LINK) -o $@ $^ $(LDLIBS)

$(BUILD)/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(FUZZ_SUPPORT)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

fuzzers:
	@$(MAKE) BUILD=$(FUZZ_BUILD) CC=clang SANITIZE=address,undefined,fuzzer-no-link CFLAGS="-O1 -g1" WERROR= \
	    $(FUZZ_NAMES:%=$(FUZZ_BUILD)/fuzz_%)

fuzz: $(FUZZ_NAMES:%=fuzz-%)
fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	OMP_NUM_THREADS=1 $(FUZZ_BUILD)/fuzz_$* -max_total_time=$(FUZZ_SECONDS) -timeout=20 -print_final_stats=1 \
	    -artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_BUILD)/corpus/$* tests/fuzz/seeds/$*
