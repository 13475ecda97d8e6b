# Targets: bench, and each of its parts alone, as bench-build and so on. The lock keeps two from running at once.
BENCH = flock bench $(PYTHON) -m bench.$1 --program $(BUILD)/stimkiln
BENCH_OBJECTS := $(SHARED)/data/maniquet/objects
BENCH_SCENES := $(SHARED)/data/coco/images
BENCH_PARTS := build placing distortions networks neural sources export dataset report scale

.PHONY: bench bench-training $(BENCH_PARTS:%=bench-%)

bench:
	@for part in $(BENCH_PARTS); do $(MAKE) -s bench-$$part || exit; done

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

bench-scale: $(BUILD)/stimkiln $(VENV)/bench.installed
	PYTHONPATH=$(abspath python) $(call BENCH,scale) --coco $(SHARED)/data/coco $(BENCH_FLAGS)
