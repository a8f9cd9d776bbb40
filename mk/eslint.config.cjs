// For the scripts that run-tests puts into Node's runners, and for the page's.
// ESLint's own package brings @eslint/js.
"use strict";

const { createRequire } = require("module");
const { realpathSync } = require("fs");

const { recommended } = createRequire(realpathSync(process.argv[1]))("@eslint/js").configs;

module.exports = [recommended, {
	languageOptions: {
		ecmaVersion: 2021,
		sourceType: "commonjs",
		globals: { process: "readonly", __dirname: "readonly", __filename: "readonly" },
	},
	rules: { "eqeqeq": "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" },
}, {
	files: ["page.js"],
	languageOptions: {
		globals: Object.fromEntries([
			"atob", "DecompressionStream", "document", "getSelection", "history", "innerHeight",
			"location", "matchMedia", "navigator", "Response", "URLSearchParams", "window",
		].map((name) => [name, "readonly"])),
	},
	rules: { "eqeqeq": ["error", "smart"], "no-shadow": "off" },
}];
