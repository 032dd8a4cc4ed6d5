# `make bench` measures the tools against yardsticks; ONLY=word runs some of the tables.
# It needs GNU time, and Go for the comparison with pprof. See docs/performance.md.

.PHONY: bench

$(BUILD)/bench/generate: $(call objects,tests/bench/generate.c) $(STATIC)
	$(call say,LD)
	@mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

bench: $(PROGRAMS) $(BUILD)/bench/generate
	$(Q)$(PYTHON) -B tests/bench/bench.py $(BUILD) $(ONLY)
