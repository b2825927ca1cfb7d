# One binary that needs only glibc, and no newer one than GLIBC. glibc itself stays shared, since
# a fully static program cannot load the CUDA driver. docs/install.md explains the method.

GLIBC ?= 2.17
GLIBC_STUBS := $(BUILD)/portable/glibc-$(GLIBC)

# Users must be able to replace the LGPL ones, so `make dist` keeps the two groups apart.
PERMISSIVE_LIBS = $(LLVM_LIBS) -larchive -ljson-c -lzstd -llz4 -lz -lbz2 -llzma -lstdc++ -ltinfo
LGPL_LIBS := -lelf -lnettle -liberty
PORTABLE_OBJECTS := $(OBJECTS) $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard packaging/*.c)))

.PHONY: portable
portable: $(PORTABLE) ## build build/portable/fatscope, which needs only glibc 2.17

$(BUILD)/portable/deps-checked: | $(AFTER_DEPS)
	$(Q)CC='$(CC) $(CPPFLAGS)' scripts/deps check portable
	@mkdir -p $(@D) && touch $@

$(GLIBC_STUBS)/glibc.ld: packaging/glibc-stubs | $(BUILD)/portable/deps-checked
	$(call show,STUBS,$(@D))
	$(Q)CC='$(CC)' packaging/glibc-stubs $(GLIBC) $(@D)

$(PORTABLE): $(PORTABLE_OBJECTS) $(GLIBC_STUBS)/glibc.ld packaging/link mk/portable.mk
	$(call show,LINK,$@)
	$(Q)CC='$(CC) $(LDFLAGS)' packaging/link $@ $(GLIBC_STUBS) -Wl,-Map=$@.map \
		$(PORTABLE_OBJECTS) $(PERMISSIVE_LIBS) $(LGPL_LIBS)
