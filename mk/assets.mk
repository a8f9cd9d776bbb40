# The files that publish-report's page is made of go into the library as the strings that
# common/render/assets.h declares: page.css becomes asset_page_css.

ASSETS := $(addprefix common/render/,page.html page.css page.js)

$(LIBRARY): $(BUILD)/obj/assets.o

$(BUILD)/obj/assets.o: $(BUILD)/assets.c common/render/assets.h
	@mkdir -p $(@D)
	$(call say,CC) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -c -o $@ $<

$(BUILD)/assets.c: $(ASSETS) mk/assets.mk
	@mkdir -p $(@D)
	$(call say,GEN) { echo '#include "render/assets.h"'; for asset in $(ASSETS); do \
		echo "const char asset_$$(basename $$asset | tr . _)[] = {"; \
		od -An -v -to1 $$asset | sed "s/[0-7]\{3\}/'\\\\&',/g"; \
		echo '0 };'; \
	done; } >$@
