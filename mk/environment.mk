.PHONY: environment-test

environment-test: $(PROGRAM) ## compare check with what torch really loads, in each of PYTHONS
	$(Q)python3 tests/tools/compare_maps.py $(PROGRAM) $(or $(PYTHONS),python3)
