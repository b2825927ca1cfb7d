# fatscope.exe, cross-built with MinGW-w64 and Debian's source packages.
# See docs/maintainers/releasing.md.

WINDOWS_BUILD := $(BUILD)/windows
WINDOWS_PROGRAM := $(WINDOWS_BUILD)/fatscope.exe
WINDOWS_LIBRARIES := $(WINDOWS_BUILD)/libraries
WINDOWS_SOURCES := bzip2 elfutils json-c libarchive libiberty libisal libzstd lz4 xz-utils
WINDOWS_CC := x86_64-w64-mingw32-gcc-win32
WINDOWS_AR := x86_64-w64-mingw32-ar
WINDOWS_CPPFLAGS := -I. -isystem $(WINDOWS_LIBRARIES)/include -D_GNU_SOURCE -D_WIN32_WINNT=0x0a00 \
	-DLIBARCHIVE_STATIC -Duid_t=unsigned -Dgid_t=unsigned -DFATSCOPE_VERSION='"$(VERSION)"'
WINDOWS_CFLAGS := $(filter-out -ffunction-sections,$(OWN_CFLAGS)) -O2
WINDOWS_OBJECTS := $(patsubst %.c,$(WINDOWS_BUILD)/%.o,$(call sources_for,windows))

TESTS_WINDOWS := $(filter windows-test windows-quick-test,$(MAKECMDGOALS))

.PHONY: windows windows-deps

windows: $(WINDOWS_PROGRAM) ## cross-build build/windows/fatscope.exe, installing what that needs

windows-deps: | $(AFTER_DEPS)
	$(Q)scripts/deps install windows $(if $(TESTS_WINDOWS),build test windows-test)

# Its tests compare with the Linux program.
$(BUILD)/deps-checked: | $(if $(TESTS_WINDOWS),windows-deps)

$(WINDOWS_BUILD)/sources/fetched: | windows-deps
	$(call show,FETCH,$(@D))
	$(Q)rm -rf $(@D) && packaging/fetch-sources $(@D) $(WINDOWS_SOURCES) && touch $@

$(WINDOWS_LIBRARIES)/built: $(WINDOWS_BUILD)/sources/fetched packaging/windows/libraries.mk \
		$(wildcard packaging/windows/*/*.h packaging/windows/*/*/*.h) | windows-deps
	$(call show,LIBS,$(@D))
	$(Q)rm -rf $(@D) && mkdir -p $(@D)/src
	$(Q)for name in $(WINDOWS_SOURCES); do dpkg-source -q --no-check --no-copy \
		-x $(<D)/$${name}_*.dsc $(@D)/src/$$name || exit; done
	$(Q)$(MAKE) -s -C $(@D) -f $(abspath packaging/windows/libraries.mk) CC=$(WINDOWS_CC) \
		AR=$(WINDOWS_AR)
	@touch $@

$(WINDOWS_OBJECTS): $(WINDOWS_BUILD)/%.o: %.c VERSION | $(WINDOWS_LIBRARIES)/built
	$(call show,WINCC,$<)
	@mkdir -p $(@D)
	$(Q)$(WINDOWS_CC) $(WINDOWS_CPPFLAGS) $(WINDOWS_CFLAGS) -MMD -MP -c -o $@ $<

# Only toml++ may come from the host's headers, so it is reached through a link.
WINDOWS_TOML := $(WINDOWS_BUILD)/remote/toml.o
$(WINDOWS_TOML): remote/toml.cpp remote/toml.h | $(WINDOWS_LIBRARIES)/built
	$(call show,WINCC,$<)
	@mkdir -p $(@D) && ln -sfn /usr/include/toml++ $(WINDOWS_LIBRARIES)/include/toml++
	$(Q)$(WINDOWS_CC) $(WINDOWS_CPPFLAGS) $(filter-out -ffunction-sections,$(OWN_CXXFLAGS)) -O2 -c -o $@ $<

WINDOWS_PARTS := $(WINDOWS_OBJECTS) $(WINDOWS_TOML)

$(WINDOWS_PROGRAM): $(WINDOWS_PARTS) $(WINDOWS_LIBRARIES)/built packaging/windows/link
	$(call show,LINK,$@)
	$(Q)CC=$(WINDOWS_CC) packaging/windows/link $@ -Wl,-Map=$@.map $(WINDOWS_PARTS) \
		-L$(WINDOWS_LIBRARIES) -lpermissive -lisal -lz -lelf -liberty

# `make lint` reads the Windows files against MinGW-w64's headers, which clang finds by itself only
# where the cross compiler is installed too.
$(foreach folder,base pe remote tests,$(BUILD)/tidy/$(folder)/windows/%.ok): OWN_CPPFLAGS = \
	--target=x86_64-w64-mingw32 --sysroot=/usr/x86_64-w64-mingw32 $(WINDOWS_CPPFLAGS)

-include $(WINDOWS_OBJECTS:.o=.d)
