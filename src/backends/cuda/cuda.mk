# The CUDA module, its tests on a simulated GPU, and the folder of checks for a real one.
NVCC ?= $(or $(shell command -v nvcc),$(wildcard /usr/local/cuda/bin/nvcc))
CUDA_HOME ?= $(patsubst %/bin/nvcc,%,$(realpath $(NVCC)))
CUDNN_HOME ?= $(CUDA_HOME)
# Machine code for each generation, which its minor versions also run, and PTX for those that come later.
CUDA_ARCHITECTURES ?= 75 80 90

CUDA_INCLUDES := $(addprefix -isystem ,$(filter-out /usr/include,$(wildcard $(CUDA_HOME)/include $(CUDNN_HOME)/include)))
CUDA_FOLDERS := $(sort $(wildcard $(foreach home,$(CUDA_HOME) $(CUDNN_HOME),$(home)/lib64 $(home)/lib)))
CUDA_LINK = $(foreach folder,$(CUDA_FOLDERS),-L$(folder) -Wl,-rpath,$(folder)) -Wl,--enable-new-dtags
HAVE_CUDA := $(if $(NVCC),$(shell echo '_Static_assert(CUDART_VERSION >= 12000 && CUDNN_MAJOR >= 9, "");' | \
    $(CC) $(CUDA_INCLUDES) -include cublas_v2.h -include cudnn.h -fsyntax-only -x c - 2>/dev/null && echo yes))
MISSING_CUDA := $(if $(NVCC),the headers of CUDA 12 or later with cuBLAS and cuDNN 9 were,nvcc was)

MODULE_OBJECTS := $(patsubst %.c,$(BUILD)/cuda/%.o,$(wildcard src/backends/cuda/module/*.c))
KERNELS := $(wildcard src/backends/cuda/kernels/*.cu)
SIMULATOR := $(BUILD)/tests/cuda/simulated-gpu.so
CUDA_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/cuda/test_*.c))
SHARED_OBJECT := -fPIC -fvisibility=hidden
# The module has its own copy of the few library files that it calls, so the program exports nothing.
LINK_MODULE = $(LINK) -shared -Wl,--gc-sections,--exclude-libs,ALL -o $@ $(filter %.o,$^) $(BUILD)/libstimkiln.a \
              $(CUDA_LINK) $(LDLIBS)
KERNELS_ON_HOST := -x c++ -std=c++17 -Itests/cuda/on_host -Isrc $(CUDA_INCLUDES)
NVCC_OPTIONS := -std=c++17 -O2 -lineinfo -Isrc $(addprefix -Xcompiler ,-Wall $(SHARED_OBJECT)) \
    $(foreach sm,$(CUDA_ARCHITECTURES),-gencode arch=compute_$(sm),code=sm_$(sm)) \
    -gencode arch=compute_$(lastword $(CUDA_ARCHITECTURES)),code=compute_$(lastword $(CUDA_ARCHITECTURES))
CUDA_RECORD := $(call record,cuda,$(NVCC) $(NVCC_OPTIONS) $(CXX) $(KERNELS_ON_HOST) $(CUDA_LINK))

# The program refuses a module that was built from other sources, such as one left from before a pull.
SHARED_SOURCES := $(shell find src/backends src/base src/image src/models -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')
SOURCES_SUM := $(firstword $(shell cat $(sort $(SHARED_SOURCES)) | cksum))
SUM_HOLDERS := $(BUILD)/src/backends/cuda/cuda.o $(BUILD)/cuda/src/backends/cuda/module/engine.o
$(SUM_HOLDERS): COMPILE += -DSK_SOURCES_SUM='"$(SOURCES_SUM)"'
$(SUM_HOLDERS): $(call record,sources,$(SOURCES_SUM))

.PHONY: cuda test-cuda gpu-check

ifeq ($(HAVE_CUDA),)
cuda test-cuda gpu-check:
	@echo "The CUDA module is not built: $(MISSING_CUDA) not found. See docs/gpu.md."
	@test $@ != gpu-check
C_FILES_WITHOUT_TOOLKIT := src/backends/cuda/module/% src/backends/cuda/kernels/% tests/cuda/%
else
cuda: $(BUILD)/stimkiln-cuda.so

$(BUILD)/stimkiln-cuda.so: $(MODULE_OBJECTS) $(patsubst %.cu,$(BUILD)/cuda/%.o,$(KERNELS)) $(BUILD)/libstimkiln.a
	@echo "LINK $@"
	@$(LINK_MODULE) -Wl,-z,defs -lcudnn -lcublas -lcudart_static -lstdc++ -ldl -lrt

$(BUILD)/cuda/%.o: %.c $(COMPILE_RECORD) $(CUDA_RECORD) | libraries
	@mkdir -p $(@D)
	@echo "CC $< (module)"
	@$(COMPILE) $(CUDA_INCLUDES) -c -o $@ $<

$(BUILD)/cuda/%.o: %.cu $(CUDA_RECORD)
	@mkdir -p $(@D)
	@echo "NVCC $<"
	@$(NVCC) $(NVCC_OPTIONS) $(if $(WERROR),-Werror all-warnings) -MMD -MP -c -o $@ $<

$(BUILD)/cuda/%.on-host.o: %.cu $(COMPILE_RECORD) $(CUDA_RECORD)
	@mkdir -p $(@D)
	@echo "CXX $< (on the host)"
	@$(CXX) $(KERNELS_ON_HOST) -O2 -Wall $(if $(WERROR),-Werror) $(CFLAGS) $(SANITIZERS) $(SHARED_OBJECT) \
	    -MMD -MP -c -o $@ $<

# The module's own objects, with tests/cuda/simulator in the device's place. cuDNN's descriptors are the real ones.
$(SIMULATOR): $(MODULE_OBJECTS) $(patsubst %.c,$(BUILD)/cuda/%.o,$(wildcard tests/cuda/simulator/*.c)) \
              $(patsubst %.cu,$(BUILD)/cuda/%.on-host.o,$(KERNELS) $(wildcard tests/cuda/simulator/*.cu)) $(BUILD)/libstimkiln.a
	@mkdir -p $(@D)
	@$(LINK_MODULE) -Wl,-Bsymbolic -lcudnn -lstdc++

$(CUDA_TESTS): %: %.o $(TEST_SUPPORT) $(BUILD)/libstimkiln.a
	@$(LINK) -o $@ $^ $(LDLIBS) -lcmocka

SIMULATED_GOLDEN ?= cornet_rt
test-cuda: export STIMKILN_CUDA_MODULE := $(abspath $(SIMULATOR))
test-cuda: export OPENBLAS_NUM_THREADS := 1
test-cuda: export OMP_WAIT_POLICY := passive
test-cuda: export STIMKILN_CACHE := $(abspath $(BUILD)/tests/cuda/cache)
test-cuda: $(BUILD)/stimkiln $(SIMULATOR) $(CUDA_TESTS) $(VENV)/test.installed $(if $(SANITIZE),,cuda)
	rm -rf $(STIMKILN_CACHE)
	@# It makes hundreds of engines, so the allocator is told to keep their memory.
	MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=1000000000 $(BUILD)/tests/cuda/test_operations
# Whole networks are too slow on a simulator that is itself sanitized.
ifeq ($(SANITIZE),)
	$(BUILD)/tests/cuda/test_plans
	$(BUILD)/tests/cuda/test_golden $(SIMULATED_GOLDEN)
	$(PYTEST) tests/cuda $(PYTEST_FLAGS)
else
	$(PYTEST) tests/cuda -k 'steps_masks and none or full_card'
endif

gpu-check: all $(CUDA_TESTS)
	@LINK="$(LINK)" LDLIBS="$(LDLIBS)" PROGRAM_OBJECTS="$(PROGRAM_OBJECTS)" TEST_SUPPORT="$(TEST_SUPPORT)" \
	    scripts/bundle-gpu-check $(BUILD) out/gpu-check
endif
