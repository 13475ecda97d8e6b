# Targets: install, uninstall. Both take PREFIX, LIBDIR and DESTDIR.
PREFIX ?= /usr/local
# The program and the library find the rest from their own place, so this must be directly under PREFIX.
LIBDIR ?= $(PREFIX)/lib

# Each keeps its path, under share/stimkiln and share/doc/stimkiln.
DATA_FILES = $(sort $(shell find recipes assets/objects assets/scenes python/stimkiln -type f -not -name '*.pyc'))
DOC_FILES = README.md LICENSE $(sort $(shell find docs examples -type f))
HEADERS = $(wildcard include/stimkiln/*.h)

TO_PREFIX = '$(DESTDIR)$(PREFIX)'
TO_LIBDIR = '$(DESTDIR)$(LIBDIR)'
TO_MODULES = $(TO_PREFIX)/lib/stimkiln
TO_DATA = $(TO_PREFIX)/share/stimkiln
TO_DOCS = $(TO_PREFIX)/share/doc/stimkiln
TO_MAN_PAGE = $(TO_PREFIX)/share/man/man1/stimkiln.1
TO_COMPLETION = $(TO_PREFIX)/share/bash-completion/completions/stimkiln
TO_PKG_CONFIG = $(TO_LIBDIR)/pkgconfig/stimkiln.pc

# $(call copy,FILES,FOLDER) keeps each file's path. $(call write,COMMAND,FILE) installs a command's output.
copy = tar -cf - --mode=644 $1 | (umask 022 && mkdir -p $2 && tar -xmf - --no-same-owner -C $2)
write = text=$$($1) && printf '%s\n' "$$text" | install -Dm644 /dev/stdin $2

.PHONY: install uninstall check-prefix

check-prefix:
	@case '$(PREFIX)' in /*) ;; *) echo 'PREFIX must start with /, as in PREFIX=$$HOME/.local' >&2; exit 1 ;; esac
	@test "$$(realpath -ms '$(LIBDIR)/..')" = "$$(realpath -ms '$(PREFIX)')" || \
	    { echo 'LIBDIR must be directly under PREFIX, such as $(PREFIX)/lib64' >&2; exit 1; }

# With the rpath, users' programs find the library in a prefix that the loader does not search.
RPATH := -Wl,-rpath,$${libdir}
PKG_CONFIG_FILE = printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$${prefix}/$(lastword $(subst /, ,$(LIBDIR)))' '' \
    'Name: stimkiln' 'Description: Stimulus sets, networks and reports for vision science' 'Version: $(VERSION)' \
    'Cflags: -I$${prefix}/include' 'Libs: -L$${libdir} $(if $(filter-out /usr,$(PREFIX)),$(RPATH) )-lstimkiln'

install: check-prefix all
	@install -D $(BUILD)/stimkiln $(TO_PREFIX)/bin/stimkiln
	@install -Dm644 -t $(TO_LIBDIR) $(BUILD)/$(SHARED_LIBRARY)
	@ln -sf $(SHARED_LIBRARY) $(TO_LIBDIR)/libstimkiln.so
	@$(call copy,$(HEADERS),$(TO_PREFIX))
	@$(call write,$(PKG_CONFIG_FILE),$(TO_PKG_CONFIG))
	@rm -f $(TO_MODULES)/stimkiln-cuda.so $(TO_MODULES)/libonnxruntime.so
ifneq ($(HAVE_CUDA),)
	@install -Dm644 -t $(TO_MODULES) $(BUILD)/stimkiln-cuda.so
endif
# Our own ONNX Runtime lies in the checkout, so it is copied. Another stays beside the libraries that it needs.
ifneq ($(ONNX_LIBRARY),)
	@install -d $(TO_MODULES)
	@$(if $(filter $(OWN_ONNXRUNTIME),$(ONNXRUNTIME)),install -m644,ln -s) '$(ONNX_LIBRARY)' $(TO_MODULES)
endif
	@$(call copy,$(DATA_FILES),$(TO_DATA))
	@$(call write,sed 's|"\.\./include/|"../../../include/|' python/pyproject.toml,$(TO_DATA)/python/pyproject.toml)
	@$(call copy,$(DOC_FILES),$(TO_DOCS))
	@$(call write,$(BUILD)/stimkiln help --man,$(TO_MAN_PAGE))
	@$(call write,$(BUILD)/stimkiln help --bash,$(TO_COMPLETION))
	@echo 'Installed $(DESTDIR)$(PREFIX)/bin/stimkiln'

# A file that someone else put in one of our folders stays, and so does its folder.
uninstall: check-prefix
	@rm -f $(TO_PREFIX)/bin/stimkiln $(TO_LIBDIR)/$(SHARED_LIBRARY) $(TO_LIBDIR)/libstimkiln.so $(TO_PKG_CONFIG) \
	    $(TO_MODULES)/stimkiln-cuda.so $(TO_MODULES)/libonnxruntime.so $(TO_MAN_PAGE) $(TO_COMPLETION)
	@for file in $(HEADERS) $(addprefix share/stimkiln/,$(DATA_FILES) python/pyproject.toml) \
	    $(addprefix share/doc/stimkiln/,$(DOC_FILES)); do rm -f $(TO_PREFIX)/"$$file" || exit; done
	@for folder in $(TO_PREFIX)/include/stimkiln $(TO_MODULES) $(TO_DATA) $(TO_DOCS); do \
	    test ! -d "$$folder" || find "$$folder" \( -name '*.pyc' -o -type d -empty \) -delete || exit; done
