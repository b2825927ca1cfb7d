.PHONY: examples

examples: $(PROGRAM) ## renew the output that the README and docs/ show
	$(Q)PATH='$(abspath $(BUILD))':"$$PATH" python3 -B tests/tools/transcripts.py --update \
		README.md docs/*.md docs/*/*.md
