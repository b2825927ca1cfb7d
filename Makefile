# `make` builds build/fatscope and installs nothing. `make help` lists the other targets.
# CC, CFLAGS, CPPFLAGS, LDFLAGS, PREFIX, DESTDIR and LLVM_CONFIG are honoured; V=1 shows commands.

VERSION := $(shell cat VERSION)
BUILD ?= build
CFLAGS ?= -O2 -g

# From the top down: a folder includes only those after it.
LAYERS := cmd export view jit analysis paste remote scan model known fatbin elf pe archive base
# Likewise among the rooms of one folder. What lies in the folder itself is shared by its rooms.
ROOMS := cmd/shell export/cuobjdump export/prune \
	$(addprefix view/,report diff size check jit words out) \
	$(addprefix jit/,plan nvidia worker) \
	$(addprefix analysis/,savings compare size verdict rules) \
	$(addprefix scan/,learn cache builds environment image host walk python)
# What differs between systems is in a subfolder for each: posix or windows.
sources_for = $(sort $(wildcard $(LAYERS:=/*.c) $(ROOMS:=/*.c) $(LAYERS:=/$(1)/*.c)))
SOURCES := $(call sources_for,posix)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/remote/toml.o
PROGRAM := $(BUILD)/fatscope
PORTABLE := $(BUILD)/portable/fatscope
# Everything but main(), for the tests.
LIBRARY := $(BUILD)/libfatscope.a

# Looked up when they are used, since `make deps` may install them earlier in the same run.
LLVM_CONFIG ?= $(shell scripts/find-llvm-config)
LLVM_CPPFLAGS = $(eval LLVM_CPPFLAGS := -isystem $(shell $(LLVM_CONFIG) --includedir))$(LLVM_CPPFLAGS)
# Linked statically: the shared libLLVM costs 24 ms at every start.
LLVM_LIBS = $(shell $(LLVM_CONFIG) --link-static --ldflags --libs object)
SYSTEM_LIBS ?= -larchive -ljson-c -lelf -lnettle -lisal -lzstd -llz4 -lz -liberty -lstdc++ -Wl,--as-needed -ltinfo -lm -ldl

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wcast-qual -Wvla -Wundef -Wwrite-strings
OWN_CPPFLAGS = -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DFATSCOPE_VERSION='"$(VERSION)"' \
	$(LLVM_CPPFLAGS)
OWN_CFLAGS := -std=gnu11 -pthread -ffunction-sections $(WARNINGS) $(if $(WERROR),-Werror)
COMPILE = $(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(CFLAGS)
LINK = $(CC) $(OWN_CFLAGS) $(CFLAGS) -Wl,--gc-sections $(LDFLAGS)
LIBS = $(LLVM_LIBS) $(SYSTEM_LIBS) $(LDLIBS)

ifeq ($(V),1)
show = @:
else
show = @printf '  %-5s %s\n' $(1) $(2)
Q := @
endif

.PHONY: all deps demo clean help
.DELETE_ON_ERROR:

all: $(PROGRAM) ## build build/fatscope

# Beside these goals alone, `deps` installs only what building needs.
BUILD_GOALS := all demo install
ONLY_BUILDS := $(if $(filter-out deps $(BUILD_GOALS),$(MAKECMDGOALS)),,$(filter $(BUILD_GOALS),$(MAKECMDGOALS)))

deps: ## install the packages that the build and the tests need (Debian, Ubuntu)
	$(Q)scripts/deps install build $(if $(ONLY_BUILDS),,portable test)

# With -j too, `make deps test` must install before it builds.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

$(BUILD)/deps-checked: | $(AFTER_DEPS)
	$(Q)CC='$(CC) $(CPPFLAGS)' LLVM_CONFIG='$(LLVM_CONFIG)' scripts/deps check build
	@mkdir -p $(@D) && touch $@

$(BUILD)/%.o: %.c VERSION | $(BUILD)/deps-checked
	$(call show,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) -MMD -MP -c -o $@ $<

OWN_CXXFLAGS := -std=c++17 -fno-exceptions -fno-rtti -ffunction-sections -Wall -Wextra $(if $(WERROR),-Werror)

$(BUILD)/%.o: %.cpp | $(BUILD)/deps-checked
	$(call show,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) -I. $(CPPFLAGS) $(OWN_CXXFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(LIBRARY): $(filter-out $(BUILD)/cmd/main.o,$(OBJECTS))
	$(call show,AR,$@)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(PROGRAM): $(OBJECTS)
	$(call show,LINK,$@)
	$(Q)$(LINK) -o $@ $^ $(LIBS)

demo: $(PROGRAM) ## run the main jobs on a small library
	$(Q)scripts/demo $(PROGRAM)

clean: ## remove build/
	$(Q)rm -rf $(BUILD)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | \
		awk -F'|' '{ printf "  %-15s %s\n", $$1, $$2 }'

include $(sort $(wildcard mk/*.mk))
-include $(OBJECTS:.o=.d)
