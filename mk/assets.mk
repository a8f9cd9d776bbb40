# Files that go into the library as strings: page.css becomes asset_page_css. Each has an object of
# its own, so that a tool holds only those that it uses.

ASSETS := $(addprefix common/,render/page.html render/page.css render/page.js coverage/analyse.py \
	runner/pytest_testpipe.py runner/coverage_startup.py \
	$(addprefix runner/node/,session.js jest.js vitest.js playwright.js))

$(LIBRARY): $(ASSETS:%=$(BUILD)/assets/%.o)

$(BUILD)/assets/%.o: $(BUILD)/assets/%.c
	$(call say,CC) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -c -o $@ $<

$(BUILD)/assets/%.c: % mk/assets.mk
	@mkdir -p $(@D)
	$(call say,GEN) { echo 'const char asset_$(subst .,_,$(notdir $<))[] = {'; \
		od -An -v -to1 $< | sed "s/[0-7]\{3\}/'\\\\&',/g"; \
		echo '0 };'; } >$@
