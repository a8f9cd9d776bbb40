# Files that go into the library as strings: page.css becomes asset_page_css. Each has an object of
# its own, so that a tool holds only those that it uses.

ASSETS := $(addprefix common/,$(addprefix render/page/,page.html page.css page.script) coverage/analyse.py \
	runner/pytest_testpipe.py runner/coverage_startup.py \
	$(addprefix runner/node/,session.js jest.js vitest.js playwright.js))

$(LIBRARY): $(ASSETS:%=$(BUILD)/assets/%.o)

$(BUILD)/assets/%.o: $(BUILD)/assets/%.c
	$(call say,CC) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -c -o $@ $<

define write_asset
@mkdir -p $(@D)
$(call say,GEN) { echo 'const char asset_$(subst .,_,$(basename $(@F)))[] = {'; \
	od -An -v -to1 $(filter-out mk/assets.mk,$^) | sed "s/[0-7]\{3\}/'\\\\&',/g"; \
	echo '0 };'; } >$@
endef

$(BUILD)/assets/%.c: % mk/assets.mk
	$(write_asset)

# The page has one script: these files in this order.
PAGE_SCRIPTS := $(patsubst %,common/render/page/script/%.js,format blocks address data history \
	problems tries tests configs coverage search main)

$(BUILD)/assets/common/render/page/page.script.c: $(PAGE_SCRIPTS) mk/assets.mk
	$(write_asset)
