# The tests of fatscope.exe, under wine. docs/maintainers/testing.md says what they cover.

WINDOWS_DOUBLE := $(WINDOWS_BUILD)/double/nvcuda.dll
POSIX_ONLY_FILES = $(addprefix tests/cli/,$(shell grep -x '[^ ]*\.bats' tests/windows/posix-only.txt))
WINDOWS_TESTS = $(call only,$(sort $(wildcard tests/windows/*.bats))) \
	$(filter-out $(POSIX_ONLY_FILES),$(CLI_TESTS))

$(WINDOWS_DOUBLE): $(DOUBLE_SOURCES) $(wildcard tests/libcuda_double/*.h tests/windows/double/*.[ch]) \
		jit/nvidia/libcuda.h $(WINDOWS_LIBRARIES)/built
	$(call show,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(WINDOWS_CC) $(WINDOWS_CPPFLAGS) -Itests/windows/double -include posix.h -shared -s -static \
		-o $@ $(DOUBLE_SOURCES) tests/windows/double/posix.c -L$(WINDOWS_LIBRARIES) -lpermissive

$(WINDOWS_BUILD)/double/ptxas.exe: $(wildcard tests/windows/double/*.[ch]) | windows-deps
	$(call show,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(WINDOWS_CC) -I. -s -static -o $@ $(filter %.c,$^)

$(WINDOWS_BUILD)/downloads/fetched: tests/windows/requirements.txt | windows-deps
	$(call show,FETCH,$(@D))
	$(Q)rm -rf $(@D) && /usr/bin/python3 -m pip download -q --no-deps --only-binary=:all: \
		--platform win_amd64 -d $(@D) -r $< && touch $@

# Python 3.12 does not start under wine 8.
$(WINDOWS_BUILD)/python/python.exe:
	$(call show,FETCH,$(@D))
	$(Q)micromamba create -q -y -p $(abspath $(@D)) -c conda-forge --platform win-64 python=3.11

WINDOWS_TEST_PREREQUISITES := $(WINDOWS_DOUBLE) $(addprefix $(WINDOWS_BUILD)/,double/ptxas.exe \
	downloads/fetched python/python.exe)

.PHONY: windows-test windows-quick-test

# What differs most on Windows: paths, the loader and the output. It needs no download.
WINDOWS_QUICK_TESTS := $(addprefix tests/windows/,paths.bats hostile-names.bats console.bats) \
	$(addprefix tests/cli/,check.bats hosts.bats extract.bats jit_containers.bats)

windows-quick-test: $(PROGRAM) $(DOUBLES) $(WINDOWS_PROGRAM) $(WINDOWS_DOUBLE) ## run a few of those
	$(Q)$(TEST_ENVIRONMENT) tests/windows/run $(WINDOWS_BUILD) $(WINDOWS_QUICK_TESTS)

windows-test: $(PROGRAM) $(DOUBLES) $(WINDOWS_PROGRAM) $(WINDOWS_TEST_PREREQUISITES) ## test fatscope.exe under wine
	$(Q)rm -rf $(WINDOWS_BUILD)/dist
	$(Q)$(MAKE) --no-print-directory DIST=$(WINDOWS_BUILD)/dist dist-windows
	$(Q)$(TEST_ENVIRONMENT) tests/windows/run $(WINDOWS_BUILD) $(WINDOWS_TESTS)
