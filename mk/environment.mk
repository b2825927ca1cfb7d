ENVIRONMENTS ?= $(CORPUS)/environments
UV := $(BUILD)/uv/bin/uv

.PHONY: environment-test

$(UV):
	$(Q)/usr/bin/python3 -m pip install -q --target $(BUILD)/uv uv

environment-test: $(PROGRAM) $(UV) ## build and break real Pythons, or compare with what torch loads in PYTHONS
	$(Q)$(if $(PYTHONS),,PATH='$(abspath $(dir $(UV)))':"$$PATH" python3 tests/environments/stacks.py $(PROGRAM) $(ENVIRONMENTS) $(NAMES))
	$(Q)python3 tests/environments/compare_maps.py $(PROGRAM) $(or $(PYTHONS),$(ENVIRONMENTS)/torch/bin/python)
