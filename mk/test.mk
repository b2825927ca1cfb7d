# Unit tests are tests/unit/*_test.c (cmocka); command-line tests are tests/cli/*.bats.
# `make test ONLY=verify` runs the files whose names hold that word.

only = $(if $(ONLY),$(foreach file,$(1),$(if $(findstring $(ONLY),$(notdir $(file))),$(file))),$(1))

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(call only,$(sort $(wildcard tests/unit/*_test.c))))
CLI_TESTS := $(call only,$(sort $(wildcard tests/cli/*.bats)))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard tests/support/*.c)))
TEST_ENVIRONMENT = FATSCOPE='$(abspath $(PROGRAM))' FIXTURES='$(abspath fixtures)' \
	BUILD_DIR='$(abspath $(BUILD))'

.PHONY: test sanitize-test transcripts release-test

$(BUILD)/test-deps-checked: | $(AFTER_DEPS)
	$(Q)CC='$(CC) $(CPPFLAGS)' scripts/deps check test
	@mkdir -p $(@D) && touch $@

$(UNIT_TESTS:=.o) $(TEST_SUPPORT): | $(BUILD)/test-deps-checked

# A test that needs link flags of its own sets TEST_LDFLAGS for its target.
$(UNIT_TESTS): %: %.o $(TEST_SUPPORT) $(LIBRARY)
	$(call show,LINK,$@)
	$(Q)$(LINK) $(TEST_LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) -lcmocka $(LIBS)

# Expanded late, so that any file in mk/ can add to TEST_PREREQUISITES.
.SECONDEXPANSION:
test: $(PROGRAM) $(UNIT_TESTS) $$(TEST_PREREQUISITES) | $(BUILD)/test-deps-checked ## run the tests
	$(Q)$(TEST_ENVIRONMENT) tests/run $(UNIT_TESTS) $(CLI_TESTS)

transcripts: $(PROGRAM) $$(TEST_PREREQUISITES) ## renew the wording in tests/transcripts
	$(Q)$(if $(ONLY),,rm -rf tests/transcripts)
	$(Q)$(TEST_ENVIRONMENT) RENEW_TRANSCRIPTS=1 tests/run $$(grep -lw transcribe $(CLI_TESTS))

release-test: ## run what CI only samples: whole sweeps, TSan and all tests under wine
	$(Q)EXHAUSTIVE=1 $(MAKE) --no-print-directory test
	$(Q)EXHAUSTIVE=1 $(MAKE) --no-print-directory sanitize-test
	$(Q)$(MAKE) --no-print-directory tsan-test
	$(Q)$(MAKE) --no-print-directory windows-test

SANITIZE_CFLAGS := -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined \
	-fno-sanitize-recover=all

sanitize-test: ## run the tests under ASan and UBSan
	$(Q)$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE_CFLAGS)' test

-include $(UNIT_TESTS:=.d) $(TEST_SUPPORT:.o=.d)
