ENVIRONMENTS ?= $(CORPUS)/environments
# One for every kind of build. The tests of remote input need it too.
UV := build/uv/bin/uv
TEST_PREREQUISITES += $(UV)

.PHONY: environment-test index-test

$(UV):
	$(Q)/usr/bin/python3 -m pip install -q --target build/uv uv

environment-test: $(PROGRAM) $(UV) ## build and break real Pythons, or compare with what torch loads in PYTHONS
	$(Q)$(if $(PYTHONS),,PATH='$(abspath $(dir $(UV)))':"$$PATH" python3 tests/environments/stacks.py $(PROGRAM) $(ENVIRONMENTS) $(NAMES))
	$(Q)python3 tests/environments/compare_maps.py $(PROGRAM) $(or $(PYTHONS),$(ENVIRONMENTS)/torch/bin/python)

index-test: $(PROGRAM) $(UV) ## ask the index that pip is set to use about real releases (reads 4 GB)
	$(Q)$(TEST_ENVIRONMENT) PATH='$(abspath $(dir $(UV)))':"$$PATH" tests/run tests/index/releases.bats
