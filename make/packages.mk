# Targets: dist, deb. Both write to PACKAGES, and neither needs git.
PACKAGES ?= $(BUILD)/packages
MAINTAINER ?= The stimkiln authors <stimkiln@example.org>

DIST_NAME := stimkiln-$(VERSION)
DIST_ARCHIVE := $(PACKAGES)/$(DIST_NAME).tar.gz
DIST_PATHS := .ci .clang-format .clang-tidy .gitignore LICENSE Makefile README.md assets bench docs environment.yml \
              examples include make mypy.ini packaging pytest.ini python recipes requirements ruff.toml scripts src tests

.PHONY: dist deb

dist:
	@mkdir -p $(PACKAGES)
	@tar -czf $(DIST_ARCHIVE).part --sort=name --owner=0 --group=0 --numeric-owner --mode=go=rX \
	    --exclude=__pycache__ --exclude='.*_cache' --transform='s,^,$(DIST_NAME)/,S' $(DIST_PATHS)
	@mv $(DIST_ARCHIVE).part $(DIST_ARCHIVE)
	@echo "Wrote $(DIST_ARCHIVE)"

# The package is compiled afresh from the archive, with Debian's flags. It gets ONNX Runtime's headers, not its library.
DEB_TREE := $(PACKAGES)/$(DIST_NAME)
deb: dist
	rm -rf $(DEB_TREE)
	tar -xzf $(DIST_ARCHIVE) -C $(PACKAGES)
	mv $(DEB_TREE)/packaging/debian $(DEB_TREE)
	sed -i 's/^Maintainer:.*/Maintainer: $(MAINTAINER)/' $(DEB_TREE)/debian/control
	printf 'stimkiln (%s) unstable; urgency=medium\n\n  * Build version %s.\n\n -- %s  %s\n' \
	    $(VERSION) $(VERSION) '$(MAINTAINER)' "$$(date -R)" >$(DEB_TREE)/debian/changelog
	cd $(DEB_TREE) && env -u MAKEFLAGS -u MAKELEVEL -u BUILD ONNXRUNTIME='$(abspath $(ONNXRUNTIME))' \
	    dpkg-buildpackage --build=binary --no-sign $(if $(HAVE_CUDA),--build-profiles=pkg.stimkiln.cuda)
	rm -rf $(DEB_TREE)
	@echo "To install it: sudo apt-get install $(abspath $(PACKAGES))/stimkiln_$(VERSION)_$$(dpkg --print-architecture).deb"
