# How C is compiled and linked. CC, CPPFLAGS, CFLAGS and LDFLAGS are the user's.
CFLAGS ?= -g
PKG_CONFIG ?= pkg-config

# OpenBLAS has LAPACKE in it, except where a distribution packages that apart.
LAPACKE := $(shell $(PKG_CONFIG) --exists lapacke && echo lapacke)
LIBRARIES := glib-2.0 fftw3f libjpeg libpng libisal libarchive libexif yaml-0.1 yajl libxxhash openblas $(LAPACKE) gsl
# Only their headers are needed to build. They are loaded when first used, which spares every other command the wait.
LOADED_LIBRARIES := libcurl
system_headers = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --silence-errors --cflags $1))
INCLUDES := -D_GNU_SOURCE -Iinclude -Isrc $(call system_headers,$(LIBRARIES) $(LOADED_LIBRARIES))
WARNINGS := -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wvla \
            -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
X86 := $(filter x86_64-%,$(shell $(CC) -dumpmachine))

# Stimulus bytes must not depend on the compiler's choice of fused multiply-adds or on -march, so these come last.
ARITHMETIC := -fno-fast-math -ffp-contract=off -fno-math-errno $(if $(X86),-mfpmath=sse -mno-avx)
# No later flag undoes all of these: some also link in code that flushes small numbers to zero.
INEXACT := $(filter -Ofast -ffast-math -funsafe-math-optimizations -fassociative-math -freciprocal-math \
                    -ffinite-math-only -fno-signed-zeros -fcx-% -fsingle-precision-constant -ffp-model=fast \
                    -fapprox-func -fno-honor-% -mrecip% -mdaz-ftz,$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS))

# The same objects make the program and the shared library, which exports only what the public headers declare.
C_OPTIONS := -O2 $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -std=c11 -fopenmp -fPIC -fvisibility=hidden \
             $(ARITHMETIC) $(SANITIZERS)
COMPILE = $(CC) $(C_OPTIONS) $(if $(WERROR),-Werror) -MMD -MP
LINK := $(CC) -fopenmp $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -Wl,--as-needed
LDLIBS := $(shell $(PKG_CONFIG) --silence-errors --libs $(LIBRARIES)) -lm -ldl

# A file named *_isa.c is compiled once for each instruction set: see src/base/isa.h.
ISAS := portable $(if $(X86),avx2 avx512)
ISA_FLAGS_portable := -O3
ISA_FLAGS_avx2 := $(ISA_FLAGS_portable) -mavx2 -mfma -mbmi2 -mpopcnt
ISA_FLAGS_avx512 := $(ISA_FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512

.PHONY: libraries changed
libraries:
	$(if $(INEXACT),$(error $(INEXACT) would change stimuli and statistics. Take it out of the compiler's flags))
	@$(PKG_CONFIG) --print-errors --exists $(LIBRARIES) $(LOADED_LIBRARIES) || \
	    { echo "Libraries are missing. On Debian or Ubuntu, run scripts/setup build, or see docs/install.md" >&2; exit 1; }

# $(call record,NAME,TEXT) is a file that is written when TEXT changes, so that what depends on it is then made again.
record = $(eval RECORD_$1 := $$(strip $$2))$(eval $(call record_rule,$1))$(BUILD)/records/$1
define record_rule
ifneq ($$(strip $$(file <$(BUILD)/records/$1)),$$(RECORD_$1))
$(BUILD)/records/$1: changed | libraries
	@mkdir -p $$(@D)
	@printf '%s\n' '$$(subst ','\'',$$(RECORD_$1))' >$$@
endif
endef

COMPILE_RECORD := $(call record,compile,$(CC) $(shell $(CC) --version | head -1) $(C_OPTIONS))
