# The verdict on other projects' published packages.
# docs/maintainers/testing.md has the marks that it must reach.
ECOSYSTEM ?= $(CORPUS)/ecosystem

ECOSYSTEM_TOOL = python3 -B tests/ecosystem/ecosystem.py --cache '$(ECOSYSTEM)'
MAIN_TABLE := tests/ecosystem/verdicts.tsv
FURTHER_TABLES := $(filter-out $(MAIN_TABLE),$(sort $(wildcard tests/ecosystem/*.tsv)))

# usage: $(call score_ecosystem,PROGRAM,LEAST_YES). Sets $failed, so that every table is reported.
score_ecosystem = $(ECOSYSTEM_TOOL) score --program $(1) --least-yes $(2) --most-uncertain 2 \
	$(MAIN_TABLE) || failed=1; \
	$(if $(FURTHER_TABLES),$(ECOSYSTEM_TOOL) score --program $(1) $(FURTHER_TABLES) || failed=1;)

.PHONY: ecosystem-test

# The second program knows none of these projects by name.
$(BUILD)/no-rows/fatscope: $(OBJECTS) $(BUILD)/tests/ecosystem/without_projects.o
	$(call show,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(LINK) -Wl,--wrap=known_library -o $@ $^ $(LIBS)

ecosystem-test: $(PROGRAM) $(BUILD)/no-rows/fatscope build/uv/bin/uv ## score check on published packages (downloads 7 GB; ECOSYSTEM=DIR)
	$(Q)$(ECOSYSTEM_TOOL) fetch $(MAIN_TABLE) $(FURTHER_TABLES)
	$(Q)failed=0; $(call score_ecosystem,$(PROGRAM),95) \
		$(call score_ecosystem,$(BUILD)/no-rows/fatscope,90) \
		PATH='$(abspath build/uv/bin)':"$$PATH" python3 -B tests/ecosystem/fronts.py $(PROGRAM) \
		'$(ECOSYSTEM)' '$(CORPUS)/packages' || failed=1; exit $$failed
