# `make bench` measures the tools against yardsticks; ONLY=word runs some of the tables.
# It needs GNU time, and Go for the comparison with pprof. See docs/performance.md.

.PHONY: bench

GENERATORS := $(addprefix $(BUILD)/bench/,generate scene calls)

$(GENERATORS): $(BUILD)/bench/%: $(call objects,tests/bench/%.c tests/bench/draw.c) $(STATIC)
	$(call say,LD)
	@mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

bench: $(PROGRAMS) $(GENERATORS)
	$(Q)$(PYTHON) -B tests/bench/bench.py $(BUILD) $(ONLY)
