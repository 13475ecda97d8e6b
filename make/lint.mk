# Targets: lint, format.
C_FILES := $(sort $(shell find include src tests bench examples -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh'))

.PHONY: lint format

# At its default depth the path analyser takes 3 s a file, which CI cannot afford.
TIDY_DEPTH := -Xclang -analyzer-config -Xclang max-nodes=30000
TIDY_C = -std=c11 $(INCLUDES) $(CUDA_INCLUDES) $(ONNX_INCLUDES) -DSK_ISA=portable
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
