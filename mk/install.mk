# make install and make uninstall. Both read one list, so they cannot disagree.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/fatscope
BASHCOMPDIR ?= $(DATADIR)/bash-completion/completions
ZSHCOMPDIR ?= $(DATADIR)/zsh/site-functions
FISHCOMPDIR ?= $(DATADIR)/fish/vendor_completions.d
INSTALL ?= install
# The binary to install: build/portable/fatscope is the other choice.
BINARY ?= $(PROGRAM)

COMPLETIONS := $(addprefix $(BUILD)/completions/,bash/fatscope zsh/_fatscope fish/fatscope.fish)

# Calls $(1) with a mode, a folder and the files that belong there.
define each_installed
$(call $(1),755,$(BINDIR),$(BINARY))
$(call $(1),644,$(MANDIR)/man1,$(wildcard man/*.1))
$(call $(1),644,$(MANDIR)/man5,$(wildcard man/*.5))
$(call $(1),644,$(BASHCOMPDIR),$(word 1,$(COMPLETIONS)))
$(call $(1),644,$(ZSHCOMPDIR),$(word 2,$(COMPLETIONS)))
$(call $(1),644,$(FISHCOMPDIR),$(word 3,$(COMPLETIONS)))
$(call $(1),644,$(DATADIR)/fatscope/schema,$(wildcard schema/*.json))
$(call $(1),644,$(DOCDIR)/docs,$(wildcard docs/*.md))
$(call $(1),644,$(DOCDIR)/docs/maintainers,$(wildcard docs/maintainers/*.md))
$(call $(1),644,$(DOCDIR),README.md CHANGELOG.md)
endef

# The shell leaves the ~ of PREFIX=~/.local to make, and make leaves it to the shell.
destination = $(if $(filter ~/%,$(firstword $(DESTDIR)$(1))),"$$HOME"$(subst ^~,',^$(DESTDIR)$(1)),'$(DESTDIR)$(1))'

# Not `install -d`, which would reset the mode of a folder that exists.
copy_files = $(if $(3),$(Q)umask 022 && mkdir -p $(call destination,$(2)) && \
	$(INSTALL) -m $(1) $(3) $(call destination,$(2)))
remove_files = $(if $(3),$(Q)rm -f $(foreach file,$(notdir $(3)),$(call destination,$(2)/$(file))))

.PHONY: install uninstall

$(COMPLETIONS): $(BINARY)
	@mkdir -p $(@D)
	$(Q)$(BINARY) completions $(notdir $(@D)) >$@

install: $(BINARY) $(COMPLETIONS) ## install the binary, man pages and completions under PREFIX
	$(call show,COPY,'$(DESTDIR)$(PREFIX)')
	$(call each_installed,copy_files)

uninstall: ## remove what make install put there
	$(call each_installed,remove_files)
	$(Q)for folder in $(call destination,$(DATADIR)/fatscope/schema) \
		$(call destination,$(DATADIR)/fatscope) $(call destination,$(DOCDIR)/docs/maintainers) \
		$(call destination,$(DOCDIR)/docs) $(call destination,$(DOCDIR)); \
		do rmdir "$$folder" 2>/dev/null || :; done
