/* The text of page.html, page.css and page.js, which mk/assets.mk builds into the library. */
#ifndef RENDER_ASSETS_H
#define RENDER_ASSETS_H

extern const char asset_page_html[], asset_page_css[], asset_page_js[];

#endif
