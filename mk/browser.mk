# The HTML report in headless Chromium. It leaves screenshots, light and dark, to be looked at.

.PHONY: browser-test

browser-test: $(PROGRAM) ## test the report in Chromium; REPORTS=FILE... only takes screenshots
	$(Q)scripts/deps check browser
	$(Q)$(TEST_ENVIRONMENT) /usr/bin/python3 -B tests/browser/report.py \
		'$(abspath $(BUILD))/screenshots' $(REPORTS)
