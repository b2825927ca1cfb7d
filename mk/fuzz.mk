# Fuzzing needs clang. What it has found is replayed by `make test`, with any compiler.

FUZZ_TARGETS ?= container cubin ptx code-hash elf pe linking offload embedded ar package image \
	environment snapshot metadata target-list pasted kernel-name commands prune requirements
FUZZ_SECONDS ?= 600
FUZZ_MEMORY_MB ?= 1500
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_CFLAGS := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=function,vptr \
	-fno-sanitize-recover=all
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/fuzz/*targets.c))

.PHONY: fuzz fuzz-prepare $(FUZZ_TARGETS:%=fuzz-%)

fuzz: $(FUZZ_TARGETS:%=fuzz-%) ## fuzz each of FUZZ_TARGETS for FUZZ_SECONDS (600) of CPU time

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzz-prepare
	$(Q)tests/fuzz/run $(FUZZ_BUILD)/tests/fuzz/fuzzer $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ_MEMORY_MB) $*

fuzz-prepare: $(PROGRAM)
	$(Q)$(MAKE) BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_CFLAGS)' $(FUZZ_BUILD)/tests/fuzz/fuzzer
	$(Q)tests/fuzz/make-seeds $(PROGRAM) fixtures $(FUZZ_BUILD)/seeds

$(BUILD)/tests/fuzz/fuzzer: $(BUILD)/tests/fuzz/libfuzzer.o $(FUZZ_OBJECTS) $(LIBRARY)
	$(call show,LINK,$@)
	$(Q)$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

$(BUILD)/tests/fuzz/replay: $(BUILD)/tests/fuzz/replay.o $(FUZZ_OBJECTS) $(LIBRARY)
	$(call show,LINK,$@)
	$(Q)$(LINK) -o $@ $^ $(LIBS)

TEST_PREREQUISITES += $(BUILD)/tests/fuzz/replay

-include $(wildcard $(BUILD)/tests/fuzz/*.d)
