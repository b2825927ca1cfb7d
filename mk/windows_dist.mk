# Release files for Windows. docs/maintainers/releasing.md describes each.

WINDOWS_RELEASE := fatscope-$(VERSION)-windows-x86_64
WINDOWS_NOTICES := $(WINDOWS_BUILD)/THIRD-PARTY-NOTICES
ZIP_TREE := $(STAGE)/$(WINDOWS_RELEASE)
WINDOWS_WHEEL_TREE := $(ZIP_TREE)-wheel
WINDOWS_RELINK := $(ZIP_TREE)-relink

.PHONY: dist-windows dist-windows-zip dist-windows-wheel dist-windows-relink dist-windows-sources

dist-windows: dist-windows-zip dist-windows-wheel dist-windows-relink

$(WINDOWS_NOTICES): $(WINDOWS_PROGRAM) packaging/notices packaging/windows/notices.txt
	$(call show,NOTES,$@)
	$(Q)packaging/notices $(WINDOWS_PROGRAM).map $(WINDOWS_RELEASE) packaging/windows/notices.txt \
		$(WINDOWS_LIBRARIES) >$@

dist-windows-zip: $(WINDOWS_NOTICES)
	$(call show,ZIP,$(DIST)/$(WINDOWS_RELEASE).zip)
	$(Q)rm -rf $(ZIP_TREE) && mkdir -p $(ZIP_TREE) $(DIST)
	$(Q)cp -R $(WINDOWS_PROGRAM) README.md CHANGELOG.md docs schema $(ZIP_TREE)
	$(Q)cp $(WINDOWS_NOTICES) $(ZIP_TREE)/THIRD-PARTY-NOTICES.txt
	$(Q)$(PYTHON) -m zipfile -c $(DIST)/$(WINDOWS_RELEASE).zip $(ZIP_TREE)

dist-windows-wheel: $(WINDOWS_NOTICES)
	$(call show,WHEEL,$(DIST))
	$(Q)rm -rf $(WINDOWS_WHEEL_TREE)
	$(Q)$(INSTALL) -D -t $(WINDOWS_WHEEL_TREE)/bin $(WINDOWS_PROGRAM)
	$(Q)$(INSTALL) -D -t $(WINDOWS_WHEEL_TREE)/share/doc/fatscope README.md CHANGELOG.md $(WINDOWS_NOTICES)
	$(Q)$(INSTALL) -D -t $(WINDOWS_WHEEL_TREE)/share/doc/fatscope/docs docs/*.md
	$(Q)$(INSTALL) -D -t $(WINDOWS_WHEEL_TREE)/share/doc/fatscope/docs/maintainers docs/maintainers/*.md
	$(Q)$(INSTALL) -D -t $(WINDOWS_WHEEL_TREE)/share/fatscope/schema schema/*.json
	$(Q)$(PYTHON) packaging/wheel_backend.py $(WINDOWS_WHEEL_TREE) $(DIST)

# The whole program but its LGPL libraries, with what it takes to build those and link it again.
dist-windows-relink: $(WINDOWS_NOTICES)
	$(call show,TAR,$(DIST)/$(WINDOWS_RELEASE)-relink.tar.gz)
	$(Q)rm -rf $(WINDOWS_RELINK) && mkdir -p $(WINDOWS_RELINK)/objects $(WINDOWS_RELINK)/recipe
	$(Q)$(WINDOWS_AR) qcs $(WINDOWS_RELINK)/objects/fatscope.a $(WINDOWS_PARTS)
	$(Q)cp $(WINDOWS_LIBRARIES)/libpermissive.a $(WINDOWS_LIBRARIES)/libisal.a \
		"$$($(WINDOWS_CC) -print-file-name=libz.a)" $(WINDOWS_RELINK)/objects
	$(Q)cp -R packaging/windows/libraries.mk packaging/windows/libelf $(WINDOWS_RELINK)/recipe
	$(Q)cp packaging/windows/link $(WINDOWS_NOTICES) $(WINDOWS_RELINK)
	$(Q)$(call pack,$(WINDOWS_RELEASE)-relink)

dist-windows-sources: $(WINDOWS_BUILD)/sources/fetched
	$(Q)mkdir -p $(DIST)/sources && cp $(<D)/elfutils_* $(<D)/libiberty_* $(DIST)/sources
