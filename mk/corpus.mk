# Real CUDA builds, and the tests that need them. docs/maintainers/testing.md has the layout.
CORPUS ?= corpus

.PHONY: corpus corpus-test

corpus: ## download real CUDA builds into corpus/ (CORPUS=DIR, NAMES="torch-2.1 ...")
	$(Q)scripts/deps check corpus
	$(Q)scripts/corpus '$(CORPUS)' $(NAMES)

corpus-test: $(PROGRAM) ## check fatscope against those builds
	$(Q)test -d '$(CORPUS)/packages' || { echo "No corpus in $(CORPUS): run 'make corpus'" >&2; exit 1; }
	$(Q)$(TEST_ENVIRONMENT) CORPUS='$(abspath $(CORPUS))' \
		tests/run $(call only,$(sort $(wildcard tests/corpus/*.bats)))
