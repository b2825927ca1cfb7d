# One binary that needs only glibc, and no newer one than GLIBC. glibc itself stays shared, since
# a fully static program cannot load the CUDA driver. See docs/maintainers/releasing.md.

GLIBC ?= 2.17
GLIBC_STUBS := $(BUILD)/portable/glibc-$(GLIBC)

# Debian ships no static ISA-L, so it is built from the source of the installed package.
ISAL := $(BUILD)/portable/isa-l
STATIC_ISAL := $(ISAL)/bin/isa-l.a

# Users must be able to replace the LGPL ones, so `make dist` keeps the two groups apart.
PERMISSIVE_LIBS = $(LLVM_LIBS) $(STATIC_ISAL) -larchive -ljson-c -lzstd -llz4 -lz -lbz2 -llzma -lstdc++ -ltinfo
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

$(STATIC_ISAL): | $(BUILD)/portable/deps-checked
	$(call show,MAKE,$@)
	$(Q)rm -rf $(ISAL) && packaging/fetch-sources $(ISAL) /usr/include/isa-l.h
	$(Q)tar -C $(ISAL) --strip-components=1 -xf $(ISAL)/*.orig.tar.?z
	$(Q)env -u MAKEFLAGS make -C $(ISAL) -f Makefile.unx CC='$(CC)' DEBUG= units=igzip lib \
		>$(ISAL).log 2>&1 || { cat $(ISAL).log; exit 1; }

$(PORTABLE): $(PORTABLE_OBJECTS) $(STATIC_ISAL) $(GLIBC_STUBS)/glibc.ld packaging/link mk/portable.mk
	$(call show,LINK,$@)
	$(Q)CC='$(CC) $(LDFLAGS)' packaging/link $@ $(GLIBC_STUBS) -Wl,-Map=$@.map \
		$(PORTABLE_OBJECTS) $(PERMISSIVE_LIBS) $(LGPL_LIBS)
