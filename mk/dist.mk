# Release files for Linux, all made from the portable binary. See docs/maintainers/releasing.md.

DIST ?= dist
PYTHON ?= python3
RELEASE := fatscope-$(VERSION)-linux-$(shell uname -m)
STAGE := $(BUILD)/stage
NOTICES := $(BUILD)/portable/THIRD-PARTY-NOTICES
TREE := $(STAGE)/$(RELEASE)
RELINK := $(TREE)-relink

# usage: $(call pack,FOLDER). Packs a folder of $(STAGE) into $(DIST).
pack = mkdir -p $(DIST) && tar -C $(STAGE) --sort=name --owner=0 --group=0 --numeric-owner \
	--mode=go=u,go-w -czf $(DIST)/$(1).tar.gz $(1)

.PHONY: dist dist-tree dist-tarball dist-deb dist-wheel dist-relink dist-sources dist-test

dist: dist-tarball dist-deb dist-wheel dist-relink dist-windows ## build the release files for Linux and Windows in dist/

$(NOTICES): $(PORTABLE) packaging/notices packaging/notices.txt
	$(call show,NOTES,$@)
	$(Q)packaging/notices $(PORTABLE).map $(RELEASE) packaging/notices.txt >$@

dist-tree: $(NOTICES)
	$(Q)rm -rf $(TREE)
	$(Q)$(MAKE) --no-print-directory install BINARY=$(PORTABLE) DESTDIR= PREFIX=$(TREE)
	$(Q)$(INSTALL) -D -m 644 -t $(TREE)/share/doc/fatscope $(NOTICES)

dist-tarball: dist-tree
	$(call show,TAR,$(DIST)/$(RELEASE).tar.gz)
	$(Q)$(call pack,$(RELEASE))

dist-wheel: dist-tree
	$(call show,WHEEL,$(DIST))
	$(Q)$(PYTHON) packaging/wheel_backend.py $(TREE) $(DIST)

dist-deb: dist-tree
	$(call show,DEB,$(DIST))
	$(Q)packaging/make-deb $(TREE) $(VERSION) $(DIST)

# The whole program but its LGPL libraries, as one object, with what it takes to link it again.
dist-relink: $(NOTICES)
	$(call show,TAR,$(DIST)/$(RELEASE)-relink.tar.gz)
	$(Q)rm -rf $(RELINK) && mkdir -p $(RELINK)
	$(Q)$(CC) -r -nostdlib -Wl,-S,-Bstatic,--start-group $(PORTABLE_OBJECTS) $(PERMISSIVE_LIBS) \
		-Wl,--end-group -o $(RELINK)/fatscope.o
	$(Q)cp -R $(GLIBC_STUBS) $(RELINK)/glibc && cp packaging/link $(NOTICES) $(RELINK)
	$(Q)$(call pack,$(RELEASE)-relink)

dist-sources: $(NOTICES) dist-windows-sources ## fetch the LGPL libraries' sources, to publish with a release
	$(Q)packaging/fetch-sources $(DIST)/sources $(foreach library,$(LGPL_LIBS:-l%=lib%.a),\
		"$$($(CC) -print-file-name=$(library))")

dist-test: dist $(PROGRAM) ## install each release file outside the checkout, and run it
	$(Q)scripts/deps check test dist-test
	$(Q)$(TEST_ENVIRONMENT) DIST='$(abspath $(DIST))' RELEASE=$(RELEASE) bats tests/dist
