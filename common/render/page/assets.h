/* The text of page.html, page.css and script/, which mk/assets.mk builds into the library. */
#ifndef RENDER_PAGE_ASSETS_H
#define RENDER_PAGE_ASSETS_H

extern const char asset_page_html[], asset_page_css[], asset_page_script[];

#endif
