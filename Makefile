# Targets: all (default), demo, clean, and those of the files that are included below.
BUILD ?= build
SHARED ?= ../shared
VERSION := $(shell sed -n 's/.*SK_VERSION "\(.*\)"/\1/p' include/stimkiln/version.h)

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules

.PHONY: all demo clean
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

include make/flags.mk
include make/venv.mk
include src/backends/onnx/onnx.mk

SOURCES := $(sort $(shell find src -name '*.c' -not -path 'src/backends/cuda/module/*' -not -path $(UNUSED_ONNX_SOURCE)))
objects_of = $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_isa.c,$1)) \
             $(foreach isa,$(ISAS),$(patsubst %.c,$(BUILD)/%.$(isa).o,$(filter %_isa.c,$1)))
LIBRARY_OBJECTS := $(call objects_of,$(filter-out src/cli/%,$(SOURCES)))
PROGRAM_OBJECTS := $(call objects_of,$(filter src/cli/%,$(SOURCES)))
LINK_RECORD := $(call record,link,$(LINK) $(LDLIBS) $(SOURCES))
# Before version 1, each minor version may change the library's interface.
SHARED_LIBRARY := libstimkiln.so.$(basename $(VERSION))

all: $(BUILD)/stimkiln $(BUILD)/$(SHARED_LIBRARY) cuda

$(BUILD)/stimkiln: $(PROGRAM_OBJECTS) $(BUILD)/libstimkiln.a | $(BUILD)/stimkiln-data/linked
	@echo "LINK $@"
	@$(LINK) -o $@ $^ $(LDLIBS)

# In the build folder, these links stand for what is otherwise installed: see src/base/installation.h.
$(BUILD)/stimkiln-data/linked: $(call record,links,$(CURDIR) $(ONNX_LIBRARY))
	@mkdir -p $(@D)
	@ln -sfr assets python recipes $(@D)
	@$(if $(ONNX_LIBRARY),ln -sf '$(ONNX_LIBRARY)' $(BUILD),rm -f $(BUILD)/libonnxruntime.so)
	@touch $@

# The program and the tests take the archive, since they call more than the public headers declare.
$(BUILD)/libstimkiln.a: $(LIBRARY_OBJECTS) $(LINK_RECORD)
	@rm -f $@
	@$(AR) rcs $@ $(LIBRARY_OBJECTS)

$(BUILD)/$(SHARED_LIBRARY): $(LIBRARY_OBJECTS) $(LINK_RECORD) make/exports.map
	@echo "LINK $@"
	@$(LINK) -shared -Wl,-soname,$(@F),--version-script=make/exports.map -o $@ $(LIBRARY_OBJECTS) $(LDLIBS)

$(BUILD)/%.o: %.c $(COMPILE_RECORD) | libraries
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -c -o $@ $<

define isa_rule
$(BUILD)/%.$1.o: %.c $(COMPILE_RECORD) $(call record,$1,$(ISA_FLAGS_$1)) | libraries
	@mkdir -p $$(@D)
	@echo "CC $$< ($1)"
	@$$(COMPILE) $(ISA_FLAGS_$1) -DSK_ISA=$1 -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call isa_rule,$(isa))))

# These embed files with .incbin, which neither the dependency lists nor link-time optimisation can follow.
$(BUILD)/src/analysis/maniquet.o: recipes/maniquet2025-released.csv
$(BUILD)/src/experiment/jspsych.o: $(wildcard src/experiment/page/*)
$(BUILD)/src/analysis/maniquet.o $(BUILD)/src/experiment/jspsych.o: COMPILE += -fno-lto

demo: $(BUILD)/stimkiln
	$< demo

clean:
	rm -rf $(BUILD)

include make/tests.mk
include tests/fuzz/fuzz.mk
include tests/faults/faults.mk
include src/backends/cuda/cuda.mk
include make/lint.mk
include make/bench.mk
include make/install.mk
include make/packages.mk

-include $(shell find $(addprefix $(BUILD)/,src tests bench cuda) -name '*.d' 2>/dev/null)
