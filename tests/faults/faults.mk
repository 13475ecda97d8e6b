# `make test` tries a seeded sample of the faults. `make test-all-faults` tries them all, and as root a real full disk.
.PHONY: test-faults test-all-faults

$(BUILD)/tests/faults/shim.so: tests/faults/shim.c
	@mkdir -p $(@D)
	@$(CC) -std=c11 $(WARNINGS) -D_GNU_SOURCE -U_FORTIFY_SOURCE -O1 -shared -fPIC -o $@ $< -ldl

test-faults test-all-faults: $(BUILD)/stimkiln $(BUILD)/tests/faults/shim.so $(VENV)/test.installed
	$(PYTEST) tests/faults $(if $(findstring all,$@),--all-faults -s) $(PYTEST_FLAGS)

# A sanitized program takes no preloaded library.
test: $(if $(SANITIZE),,test-faults)
