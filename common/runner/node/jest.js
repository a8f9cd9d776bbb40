// Follows Jest from inside, by changing what a few of its modules get from require(). Reporters
// would hear of a test too late to name it after a crash, and adding anything to a project's
// settings would empty its transform cache.
"use strict";

const Module = require("module");
const { Session, asked, begin, seconds, sharedFiles, writeModule } = require("./session.js");

const SEPARATOR = " > ";
const RETRY_TIMES = Symbol.for("RETRY_TIMES");
const STATUSES = { passed: "passed", failed: "failed" };

let session, sequencerPath;
// The project of the last file that broke off, whose result does not tell it.
let brokenConfig;

function unitOf(file, config) {
	return session.unitIn(file, config.displayName?.name ?? `#${session.state.projects.indexOf(config.id) + 1}`);
}

function* testsOf(block, titles = []) {
	for (const child of block.children) {
		if (child.children)
			yield* testsOf(child, [...titles, child.name]);
		else
			yield [child, [...titles, child.name]];
	}
}

// Each is an error, or a pair of what was thrown and the place of its test or hook.
function errorsOf(test) {
	return test.errors.map((each) => {
		const [thrown, place] = Array.isArray(each) ? each : [each];
		return thrown?.stack || !place ? thrown : { message: thrown?.message ?? thrown, stack: place.stack };
	});
}

// Gives a handler for the events of jest-circus, and a function for when the file is over.
function follow(file, unit, environment) {
	const tests = new Map();

	function choose(state) {
		const found = [...testsOf(state.rootDescribeBlock)];
		const records = session.recordsOf(unit, SEPARATOR, found.map(([, titles]) => titles));
		for (const [at, [test, titles]] of found.entries()) {
			const record = records[at];
			if (!session.wants(record))
				test.mode = "skip";
			else if (state.testNamePattern?.test(titles.join(" ")) ?? true)
				tests.set(test, { record });
		}
		if (state.rootDescribeBlock.children.length)
			session.expectTests(unit, [...tests.values()].map((test) => test.record), found.length > 0);
	}

	function retriesOf(test, state) {
		let retries = tests.get(test).hookFailed ? 0 : Number(environment.global[RETRY_TIMES]) || 0;
		for (let block = test.parent; block; block = block.parent)
			retries = state.describeRetryOptions?.get(block)?.numRetries ?? retries;
		return retries;
	}

	function end(test, retried) {
		const known = tests.get(test);
		const failed = test.errors.length > 0;
		// A trace is slow to make, so only a failure gets its line.
		const line = failed ? parseInt(test.asyncError?.stack?.split(`${file}:`)[1]) || undefined : undefined;
		const xfail = test.failing;
		known.hasFailed = failed && !retried;
		session.end(known.record, failed ? "failed" : xfail ? "skipped" : "passed", errorsOf(test),
			{ seconds: seconds() - known.started, line, xfail, retried: failed && retried });
	}

	function handle({ name, test }, state) {
		const known = tests.get(test);
		if (name === "run_start") {
			choose(state);
		} else if (known && name === "test_started") {
			Object.assign(known, { started: seconds(), hookFailed: test.errors.length > 0 });
			session.start(known.record, test.failing);
		} else if (known && name === "test_done") {
			end(test, test.invocations <= retriesOf(test, state));
		} else if (known && (name === "test_skip" || name === "test_todo")) {
			session.end(known.record, "skipped");
		}
	}

	// An error may reach a test after its end.
	function finish() {
		for (const [test, known] of tests)
			if (known.started && test.errors.length && !known.hasFailed)
				end(test, false);
	}

	return { handle, finish };
}

function wrapCircus(run) {
	return async (globalConfig, config, environment, runtime, file, ...rest) => {
		const unit = unitOf(file, config);
		const { handle, finish } = follow(file, unit, environment);
		const own = environment.handleTestEvent?.bind(environment);
		// An environment may change a test's fate, so it goes first.
		environment.handleTestEvent = (event, state) => {
			const pending = own?.(event, state);
			return pending?.then ? pending.then(() => handle(event, state)) : handle(event, state);
		};
		session.start(unit);
		const result = await run(globalConfig, config, environment, runtime, file, ...rest);
		finish();
		return Object.assign(result, { journalUnit: unit });
	};
}

// Without jest-circus, a file's tests are known only when it is over.
function addFile(result) {
	const config = result.testResults.length ? result : brokenConfig ?? result;
	const unit = result.journalUnit ?? unitOf(result.testFilePath, config);
	if (!result.journalUnit && result.testResults.length) {
		const records = session.recordsOf(unit, SEPARATOR, result.testResults.map((test) => [...test.ancestorTitles, test.title]));
		session.expectTests(unit, []);
		for (const [at, test] of result.testResults.entries())
			session.end(records[at], STATUSES[test.status] ?? "skipped",
				test.failureMessages, { seconds: (test.duration ?? 0) / 1000 });
	}
	delete result.journalUnit;
	if (result.testExecError)
		session.failUnit(unit, [result.testExecError]);
}

// The sequencer sees the files last, after --shard.
const choosing = (Sequencer) => class extends Sequencer {
	shard(tests, options) {
		this.unsharded = [...tests];
		return super.shard(tests, options);
	}

	async sort(all) {
		const tests = await super.sort(all.filter((test) => session.wantsFile(test.path)));
		session.state.shared = sharedFiles((this.unsharded ?? all).map((test) => [test.path, test.context]));
		const kept = new Set(all);
		session.noteLeftOut((this.unsharded ?? []).filter((test) => !kept.has(test)).map((test) => test.path));
		session.expectFiles(tests.map((test) => test.path));
		return tests;
	}
};

// Each try reports the coverage of all so far, and holds that to the threshold.
const carrying = (CoverageReporter) => class extends CoverageReporter {
	async onRunComplete(...args) {
		session?.carryCoverage((earlier) => {
			this._coverageMap.merge(earlier?.map ?? {});
			this._v8CoverageResults.push(...(earlier?.v8 ?? []));
			return { map: this._coverageMap, v8: this._v8CoverageResults };
		});
		await super.onRunComplete(...args);
		if (this.getLastError())
			session?.write("objection", { err: this.getLastError().message });
	}
};

async function readConfigs(read, argv, ...rest) {
	const { globalConfig, configs, ...others } = await read(argv, ...rest);
	// A script may ask for the files in order to choose some.
	if (argv.listTests || argv.collectTests || argv.showConfig || argv.clearCache)
		return { ...others, configs, globalConfig };
	const isOwn = argv.config?.startsWith("{") || argv.rootDir || argv.projects || argv.env;
	session = begin({ config: !isOwn && argv.config, coverage: globalConfig.collectCoverage });
	session.state.projects = configs.map((config) => config.id);
	session.state.choosesProjects = configs.length > 1 && Boolean(argv.selectProjects || argv.ignoreProjects);
	sequencerPath = globalConfig.testSequencer;
	return { ...others, configs, globalConfig: Object.freeze({
		...globalConfig,
		...(session.ids && { passWithNoTests: true }),
		...(!asked.number && { listTests: true, outputFile: undefined, watch: false, watchAll: false }),
	}) };
}

// By the package that asks and the one that it asks for, what it gets instead.
const CHANGES = {
	// The status of a failed globalTeardown is the same as that of a failed test.
	"jest-cli @jest/core": (real) => ({
		runCLI: (...args) => real.runCLI(...args).catch((error) => {
			if (asked.number)
				session?.failOutside([error]);
			throw error;
		}),
	}),
	"@jest/core jest-config": (real) => ({ readConfigs: (...args) => readConfigs(real.readConfigs, ...args) }),
	"@jest/core jest-util": (real) => ({
		async requireOrImportModule(file, ...rest) {
			const loaded = await real.requireOrImportModule(file, ...rest);
			return file === sequencerPath ? choosing(loaded) : loaded;
		},
	}),
	"@jest/core @jest/test-result": (real) => ({
		addResult(all, result) {
			if (session)
				addFile(result);
			real.addResult(all, result);
		},
	}),
	"@jest/core jest-message-util": (real) => ({
		formatExecError(error, config, ...rest) {
			brokenConfig = config;
			return real.formatExecError(error, config, ...rest);
		},
	}),
	"@jest/core @jest/reporters": (real) => ({ CoverageReporter: carrying(real.CoverageReporter) }),
	"jest-runner jest-worker": (real) => ({
		Worker: class extends real.Worker {
			constructor(file, options) {
				const [self, state, next] = [__filename, session?.state, file].map((each) => JSON.stringify(each));
				const text = `require(${self}).join(${state});\nmodule.exports = require(${next});\n`;
				super(session ? writeModule("worker.js", text) : file, options);
			}
		},
	}),
};

const load = Module._load;
Module._load = function (request, parent, ...rest) {
	const real = load.call(this, request, parent, ...rest);
	if (!request.includes("jest"))
		return real;
	if (session && /jest-circus\/(build\/)?runner\.js$/.test(request))
		return wrapCircus(real.default ?? real);
	const change = CHANGES[`${/node_modules\/(@jest\/core|jest-cli|jest-runner)\/build\//.exec(parent?.filename)?.[1]} ${request}`];
	return change ? { __esModule: true, ...real, ...change(real) } : real;
};

exports.join = (state) => {
	session = new Session(state);
};
