# Each check is a target of its own, so `make -j lint` runs them side by side.
C_FOLDERS := $(LAYERS) $(wildcard tests bench packaging)
C_FILES = $(shell find $(C_FOLDERS) -name '*.[ch]' -o -name '*.cpp' | sort)
PYTHON_TOOLS := $(BUILD)/lint-venv
LINTS := lint-format lint-layers lint-shell lint-python lint-web lint-man lint-tidy

.PHONY: lint format lint-deps $(LINTS)

lint: $(LINTS) ## run the linters

format: ## reformat the C files
	$(Q)clang-format -i $(C_FILES)

lint-deps: | $(AFTER_DEPS)
	$(Q)scripts/deps check lint

lint-format: | lint-deps
	$(call show,LINT,clang-format)
	$(Q)clang-format --dry-run -Werror $(C_FILES)

lint-layers: $(OBJECTS)
	$(call show,LINT,layers)
	$(Q)scripts/check-layers $(LAYERS) $(ROOMS)
	$(Q)scripts/check-reach $(BUILD) $(LAYERS)

lint-shell: | lint-deps
	$(call show,LINT,shellcheck)
	$(Q)scripts/find-scripts shell | xargs shellcheck

lint-python: $(PYTHON_TOOLS)/installed
	$(call show,LINT,'ruff and mypy')
	$(Q)scripts/find-scripts python | xargs $(PYTHON_TOOLS)/bin/ruff check -q --no-cache
	$(Q)scripts/find-scripts python | grep -v '^tests/' | xargs -r $(PYTHON_TOOLS)/bin/mypy \
		--strict --scripts-are-modules --no-error-summary --cache-dir $(BUILD)/mypy

$(PYTHON_TOOLS)/installed: scripts/lint-requirements.txt | lint-deps
	$(call show,VENV,$(@D))
	$(Q)/usr/bin/python3 -m venv $(@D) && $(@D)/bin/pip install -q -r $< && touch $@

# Debian keeps its modules where a node from elsewhere does not look.
lint-web: export NODE_PATH := /usr/share/nodejs
lint-web: | lint-deps
	$(call show,LINT,'the report')
	$(Q)eslint --format unix view/report scripts/check-css.js
	$(Q)tsc -p view/report
	$(Q)node scripts/check-css.js view/report/page.css
	$(Q)tidy -q -e --drop-empty-elements no view/report/page.html

MAN_SOURCES := $(wildcard man/*.[1-8])

lint-man: | lint-deps
	$(call show,LINT,mandoc)
	$(Q)$(if $(MAN_SOURCES),mandoc -T lint -W warning $(MAN_SOURCES))

# A file is checked again when it, or a header that it includes, has changed.
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

# With its default budget, the path analyser takes most of CI's time.
TIDY_FLAGS := -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=40000

lint-tidy: $(TIDY_STAMPS) $(BUILD)/tidy/remote/toml.ok

$(BUILD)/tidy/%.ok: %.cpp .clang-tidy | lint-deps
	$(call show,TIDY,$<)
	$(Q)clang-tidy --quiet $< -- -I. $(OWN_CXXFLAGS) $(TIDY_FLAGS)
	@mkdir -p $(@D) && touch $@

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(wildcard tests/.clang-tidy) | lint-deps
	$(call show,TIDY,$<)
	@mkdir -p $(@D)
	$(Q)clang $(OWN_CPPFLAGS) $(CPPFLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	$(Q)clang-tidy --quiet $< -- $(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(TIDY_FLAGS)
	@touch $@

-include $(TIDY_STAMPS:.ok=.d)
