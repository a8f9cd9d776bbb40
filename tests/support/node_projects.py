"""Small projects for the real Jest, Vitest and Playwright, in the working directory."""

import json
import os
import textwrap

from harness import need, npm_package, write

PACKAGES = {"jest": "jest", "vitest": "vitest", "playwright": "@playwright/test"}
VERBS = {"jest": [], "vitest": ["run"], "playwright": ["test"]}
HEADS = {
    "jest": 'const fs = require("fs");',
    "vitest": 'import fs from "fs"; '
              'import { afterAll, beforeAll, describe, expect, test } from "vitest";',
    "playwright": 'const fs = require("fs"), { test, expect } = require("@playwright/test"); '
                  "const { afterAll, beforeAll, describe } = test;",
}
# Appends a role to the file that $RAN names, and tells how often it is there.
NOTE = ('const note = (role) => { fs.appendFileSync(process.env.RAN, role + "\\n"); return '
        'fs.readFileSync(process.env.RAN, "utf8").split("\\n").filter((r) => r === role).length };')


def write_node_tests(runner, text, path="a.test.js"):
    """The tests start on line 2."""
    write(path, f"{HEADS[runner]} {NOTE}\n{textwrap.dedent(text).strip()}\n")


def node_command(runner, **settings):
    """Writes the project's settings, and gives the command that runs its tests."""
    need("npx")
    modules = npm_package(PACKAGES[runner])
    if not os.path.exists("node_modules"):
        os.mkdir("node_modules")
        for name in (".bin", "@playwright", "@vitest", "vitest"):
            os.symlink(modules / name, f"node_modules/{name}")
        write("package.json", "{}")
    usual = {
        "jest": {"transform": {}, "cacheDirectory": "<rootDir>/node_modules/.cache"},
        "vitest": {},
        "playwright": {"workers": 1, "projects": [{"name": "one"}]},
    }[runner]
    settings = {**usual, **settings}
    write(f"{runner}.config.mjs",
          f"export default {json.dumps({'test': settings} if runner == 'vitest' else settings)};\n")
    return [modules / ".bin" / runner, *VERBS[runner]]
