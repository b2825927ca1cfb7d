# docs/maintainers/performance.md has the method. The inputs stay in BENCH_SCRATCH, and take about 15 GB.
BENCH_SCRATCH ?= $(BUILD)/bench
# Release 0.2.0.
BASELINE_COMMIT := 33ecec3
BASELINE ?= $(BENCH_SCRATCH)/baseline/build/fatscope

.PHONY: bench

$(BENCH_SCRATCH)/baseline/build/fatscope:
	$(call show,MAKE,$@)
	$(Q)mkdir -p $(BENCH_SCRATCH)/baseline
	$(Q)git archive $(BASELINE_COMMIT) | tar -x -C $(BENCH_SCRATCH)/baseline
	$(Q)$(MAKE) -s -C $(BENCH_SCRATCH)/baseline BUILD=build >/dev/null

bench: $(PROGRAM) $(PORTABLE) $(BASELINE) build/uv/bin/uv ## measure beside release 0.2.0 and the peers (PARTS="peer ...", ONLY=REGEX)
	$(Q)scripts/deps check corpus
	$(Q)PATH='$(abspath build/uv/bin)':"$$PATH" python3 -B bench/run.py --program $(PROGRAM) --portable $(PORTABLE) --baseline '$(BASELINE)' \
		--corpus '$(CORPUS)' --ecosystem '$(ECOSYSTEM)' --scratch '$(BENCH_SCRATCH)' --only '$(ONLY)' \
		$(if $(BENCH_PYTHON),--python '$(BENCH_PYTHON)') $(PARTS)
