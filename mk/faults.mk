# The program that fails each allocation, read and write in turn, and the check for data races.

FAILING_CALLS := calloc realloc free mmap64 munmap open64 read pread64 opendir readdir64 write fsync

$(BUILD)/tests/faults/sweep: $(BUILD)/tests/faults/sweep.o $(BUILD)/tests/faults/failing_calls.o \
		$(LIBRARY)
	$(call show,LINK,$@)
	$(Q)$(LINK) $(FAILING_CALLS:%=-Wl,--wrap=%) -o $@ $^ $(LIBS)

TEST_PREREQUISITES += $(BUILD)/tests/faults/sweep

-include $(wildcard $(BUILD)/tests/faults/*.d)

# The tests that run more than one thread on every command.
THREAD_TESTS := $(addprefix tests/cli/,agreement.bats faults.bats large-members.bats machine.bats)

.PHONY: tsan-test

tsan-test: ## run the tests of threads under ThreadSanitizer
	$(Q)TSAN_OPTIONS=halt_on_error=1:exitcode=99 $(MAKE) --no-print-directory BUILD=$(BUILD)/tsan \
		CFLAGS='-O1 -g -fsanitize=thread' UNIT_TESTS= CLI_TESTS='$(THREAD_TESTS)' test
