# The assembler includes the files of EMBED_TEXT, which -MMD does not see.
embedded_in = $(shell sed -n 's/^EMBED_TEXT(.*"\(.*\)");$$/\1/p' $(1))
$(foreach source,$(shell grep -l '^EMBED_TEXT' $(SOURCES)),\
	$(eval $(BUILD)/$(source:.c=.o) $(BUILD)/windows/$(source:.c=.o): $(call embedded_in,$(source))))
