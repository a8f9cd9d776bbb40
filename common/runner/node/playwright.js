// A reporter for Playwright, which adds the one that PW_TEST_REPORTER names to the project's own.
"use strict";

const path = require("path");
const { asked, begin, earlierNotes, lookalikeFiles, mainScript } = require("./session.js");

const SEPARATOR = " \u203A ";

const groupsOf = (test) => (test.parent ? [...groupsOf(test.parent), test.parent] : []);
const fileGroupOf = (test) => groupsOf(test).find((group) => group.type === "file");
const fileOf = (test) => fileGroupOf(test).location.file;
const textOf = (chunks) => chunks.join("") || undefined;

// Playwright blames the test that ran last for what fails after it: afterAll hooks, and the worker's
// fixtures if the test failed. Gives the errors of each kind.
function teardownErrors(test, result) {
	const placeOf = ({ location }) => `${location?.file}:${location?.line}:${location?.column}`;
	const places = groupsOf(test).flatMap((group) => group._hooks ?? []).filter(({ type }) => type === "afterAll").map(placeOf);
	const failed = result.steps.filter((step) => step.category === "hook" && step.error);
	const hooks = failed.flatMap((step) => step.steps).filter((step) => step.error && places.includes(placeOf(step)));
	const cleanup = failed.filter((step) => step.title === "Worker Cleanup" && !hooks.some(({ parent }) => parent === step));
	return { ofFile: hooks.map((step) => step.error), ofWorker: cleanup.map((step) => step.error) };
}

class Reporter {
	version() {
		return "v2";
	}

	printsToStdio() {
		return false;
	}

	// One file that will not load keeps all from running, so only those that are wanted are loaded.
	onConfigure(config) {
		delete process.env.PW_TEST_REPORTER;
		const isNamed = process.argv.some((word) => /^(-c|--config)(=|$)/.test(word));
		const session = begin({ config: isNamed ? config.configFile : undefined });
		const needed = config.projects.flatMap((project) => [...project.dependencies, project.teardown]);
		Object.assign(this, { session, config, seen: new Set(), records: new Map(), early: [], cutOff: [], undo: [] });
		for (const project of config.projects) {
			const test = (file) => {
				this.seen.add(file);
				return !needed.includes(project.name) && !session.wantsFile(file);
			};
			this.change(project, "testIgnore", [project.testIgnore, Object.assign(/^$/, { test })].flat());
		}
		// What a later try asks for lies in this shard already.
		if (session.state.isKnown && asked.isNarrow)
			this.change(config, "shard", null);
	}

	// Changes a setting until the tests are chosen.
	change(settings, key, value) {
		this.undo.push([settings, { [key]: settings[key] }]);
		settings[key] = value;
	}

	// A file on the command line chooses each whose path ends in it.
	unitOf(file, project) {
		this.session.state.lookalikes ??= lookalikeFiles([...this.seen], (each) => `/${path.relative("", each)}\n`);
		return this.session.unit(file, project);
	}

	recordOf(test) {
		if (!this.records.has(test)) {
			const [, project, classname] = test.titlePath();
			const file = fileOf(test);
			const tests = fileGroupOf(test).allTests();
			const titles = tests.map((each) => each.titlePath().slice(3).filter(Boolean));
			this.session.recordsOf(this.unitOf(file, project || undefined), SEPARATOR, titles).forEach((record, at) => {
				const { location, tags } = tests[at];
				const line = location.file === file ? location.line : undefined;
				this.records.set(tests[at], { ...record, classname, suite: classname, line, labels: tags });
			});
		}
		return this.records.get(test);
	}

	// The tests of a serial group build on each other, so they run together.
	preprocess({ suite, testRun }) {
		const groupOf = (test) => groupsOf(test).find((group) => group._parallelMode === "serial") ?? test;
		this.wanted = suite.allTests().filter((test) => this.session.wants(this.recordOf(test)));
		const wanted = new Set(this.wanted.map(groupOf));
		for (const test of suite.allTests().filter((each) => !wanted.has(groupOf(each)))) {
			try {
				testRun.exclude(test);
			} catch {
				// It refuses for the tests of a project that others depend on.
			}
		}
		this.loaded = suite.allTests();
	}

	onError(error) {
		if (this.early)
			this.early.push(error);
		else
			this.session.failOutside([error]);
	}

	// The outermost file of the trace is the one that was being loaded.
	failToLoad(error) {
		const text = `${error.location?.file}\n${error.message}\n${error.stack}`;
		const [file] = [...this.seen].filter((each) => text.includes(each))
			.sort((a, b) => text.lastIndexOf(b) - text.lastIndexOf(a));
		if (file)
			this.session.failUnit(this.unitOf(file), [error]);
		else
			this.session.failOutside([error]);
		return Boolean(file);
	}

	// After an error the suite is empty, and only preprocess() has seen the tests.
	onBegin(suite) {
		const { session, config, early } = this;
		const isSharded = Boolean(config.shard);
		this.early = undefined;
		this.undo.forEach((change) => Object.assign(...change));
		const areExplained = early.map((error) => this.failToLoad(error)).every(Boolean);
		if (early.length && (!areExplained || !this.loaded || isSharded))
			return session.write("unfinished", { err: "playwright stopped before it ran any test" });
		const tests = early.length ? this.loaded : suite.allTests();
		const kept = new Set(tests);
		if (isSharded)
			session.noteLeftOut(this.wanted?.filter((test) => !kept.has(test)).map(fileOf) ?? [...this.seen]);
		session.expectFiles([...new Set(tests.map(fileOf))], { output: config.projects[0]?.outputDir });
		if (asked.number)
			session.write("collected", { tests: tests.map((test) => this.recordOf(test).node_id) });
	}

	onTestBegin(test) {
		this.session.start(this.recordOf(test), test.expectedStatus === "failed");
	}

	onTestEnd(test, result) {
		const record = this.recordOf(test);
		const isExpected = result.status === test.expectedStatus;
		if (result.status === "interrupted")
			return this.cutOff.push(record);
		// It never began, since an earlier test of its group failed.
		if (result.status === "skipped" && !isExpected)
			return this.session.write("stop", { node_id: record.node_id });
		const more = { seconds: result.duration / 1000, attachments: result.attachments.flatMap((each) => each.path ?? []) };
		if (isExpected) {
			const message = test.annotations.find((note) => ["skip", "fixme", "fail"].includes(note.type))?.description;
			return this.session.end(record, result.status === "passed" ? "passed" : "skipped", [],
				{ ...more, message, xfail: result.status === "failed" });
		}
		const errors = result.status === "passed" ? ["It was expected to fail, but passed"] : result.errors;
		const died = errors.some((error) => /worker process exited unexpectedly/.test(error.message));
		// The entry is for the next case, and this process is the journal's only writer.
		this.session.write("output", { out: textOf(result.stdout), err: textOf(result.stderr) });
		const retried = result.retry < test.retries;
		this.session.end(record, died ? "crashed" : "failed", errors, { ...more, retried, xfail: test.expectedStatus === "failed" });
		const { ofFile, ofWorker } = teardownErrors(test, result);
		// Only a try of the whole file can tell more than Playwright's own retry of this test.
		if (ofFile.length && (!retried || asked.hasRetries))
			this.session.end(this.unitOf(fileOf(test), record.project), "errored", ofFile);
		if (ofWorker.length)
			this.session.failOutside(ofWorker);
	}

	// What --max-failures cut off never ran. What a signal or the global timeout did stays running.
	onEnd({ status }) {
		for (const { node_id } of status === "failed" ? this.cutOff : [])
			this.session.write("stop", { node_id });
	}
}

function hook() {
	const output = earlierNotes()?.output;
	process.env.PW_TEST_REPORTER = __filename;
	if (!asked.number)
		process.argv.push("--list", "--reporter=null");
	if (!asked.number || asked.ids)
		process.argv.push("--pass-with-no-tests");
	// Playwright empties this folder, which holds the traces of the earlier failures.
	if (output)
		process.argv.push("--output", path.join(output, `try-${asked.number}`));
}

const runsTests = process.argv[2] === "test" && !process.argv.includes("--list");
if (runsTests && !process.env.PW_TEST_REPORTER && /playwright(\/test)?\/cli\.js$/.test(mainScript()))
	hook();

module.exports = Reporter;
