// Follows Vitest from inside. A reporter on the command line would replace the project's own, and
// hears of tests in batches, too late to name one after a crash. So the workers get a test runner.
"use strict";

const fs = require("fs");
const path = require("path");
const { pathToFileURL } = require("url");
const { Session, asked, begin, lookalikeFiles, mainScript, seconds, sharedFiles, writeModule } = require("./session.js");

const SEPARATOR = " > ";
const STATUSES = { pass: "passed", fail: "failed" };

function* testsOf(suite, titles = []) {
	for (const task of suite.tasks) {
		if (task.tasks)
			yield* testsOf(task, [...titles, task.name]);
		else
			yield [task, [...titles, task.name]];
	}
}

const suitesOf = (suite) => [suite, ...suite.tasks.filter((task) => task.tasks).flatMap(suitesOf)];
const errorsOf = (task) => task.result?.errors ?? [];

// The tests of one file, from their collection on.
class FileRun {
	constructor(session, file, pattern) {
		this.session = session;
		this.file = file;
		this.unit = session.unitIn(file.filepath, file.projectName);
		this.waiting = new Map();
		this.unwanted = new Set();
		const found = [...testsOf(file)];
		const records = session.recordsOf(this.unit, SEPARATOR, found.map(([, titles]) => titles));
		for (const [at, [test, titles]] of found.entries()) {
			const record = { ...records[at], line: test.location?.line, labels: test.tags };
			if (!session.wants(record) && !test.result)
				this.unwanted.add(Object.assign(test, { mode: "skip" }));
			else if (test.mode !== "skip" || !pattern || [" ", SEPARATOR].some((joint) => titles.join(joint).match(pattern)))
				this.waiting.set(test, { record, errorsTold: 0, willRun: test.mode === "run" || test.mode === "queued" });
		}
		if (file.tasks.length || !errorsOf(file).length)
			session.expectTests(this.unit, [...this.waiting.values()].map((test) => test.record), found.length > 0);
	}

	// Else the hooks of a group would run for none of its tests.
	skipIdleSuites() {
		for (const suite of suitesOf(this.file)) {
			const tests = [...testsOf(suite)];
			if (tests.some(([test]) => this.unwanted.has(test)) && !tests.some(([test]) => this.waiting.get(test)?.willRun))
				suite.mode = "skip";
		}
	}

	// The errors of all tries of a test are in one list.
	endTry(test, status, more) {
		const known = this.waiting.get(test);
		const took = known.started ? seconds() - known.started : (test.result?.duration ?? 0) / 1000;
		const errors = errorsOf(test).slice(known.errorsTold);
		this.session.end(known.record, status, errors.length ? errors : errorsOf(test), { seconds: took, ...more });
		known.errorsTold = errorsOf(test).length;
	}

	startTry(test, isRetry) {
		if (isRetry && !test.fails)
			this.endTry(test, "failed", { retried: true });
		this.waiting.get(test).started = seconds();
		this.session.start(this.waiting.get(test).record, test.fails);
	}

	end(test) {
		const status = STATUSES[test.result?.state] ?? "skipped";
		const xfail = test.fails;
		const { record, started } = this.waiting.get(test);
		// Nobody saw its tries, so they are told from their count.
		for (let at = 0; !started && !test.fails && at < (test.result?.retryCount ?? 0); at++)
			this.session.end(record, "failed", errorsOf(test).slice(at, at + 1), { retried: true });
		this.endTry(test, xfail && status === "passed" ? "skipped" : status, status === "skipped" ? { message: test.result?.note } : { xfail });
		this.waiting.delete(test);
	}

	// Vitest calls the tests behind a failed beforeAll skipped. They get its errors, so that a retry runs them.
	finish() {
		const unexplained = [];
		for (const suite of suitesOf(this.file).filter((each) => errorsOf(each).length).reverse()) {
			const kept = [...testsOf(suite)].map(([test]) => test).filter((test) =>
				this.waiting.get(test)?.willRun && test.result?.state === "skip" && !test.result.pending);
			for (const test of kept) {
				this.session.end(this.waiting.get(test).record, "errored", errorsOf(suite), { xfail: test.fails });
				this.waiting.delete(test);
			}
			unexplained.push(...(kept.length ? [] : errorsOf(suite)));
		}
		// Those that --bail cut off never ran.
		for (const [test, known] of this.waiting)
			if (!known.willRun || test.result?.pending || STATUSES[test.result?.state])
				this.end(test);
		if (unexplained.length)
			this.session.failUnit(this.unit, unexplained);
	}
}

// Is called in a worker, and gives the class of its test runner.
exports.extend = (Runner, state) => {
	const session = new Session(state);
	const runs = new Map();
	const runOf = (test) => (runs.get(test.file)?.waiting.has(test) ? runs.get(test.file) : undefined);
	let last;

	return class extends Runner {
		onCollectStart(file) {
			session.start(session.unitIn(file.filepath, file.projectName));
			// Vitest has put its own function here, which tells the main process of the tests.
			this.tellCollected ??= this.onCollected ?? (() => {});
			this.onCollected = (files) => {
				for (const each of files) {
					runs.set(each, new FileRun(session, each, this.config.testNamePattern));
					runs.get(each).skipIdleSuites();
				}
				return this.tellCollected(files);
			};
			return super.onCollectStart?.(file);
		}

		onBeforeTryTask(test, options) {
			// No hook tells of a test that skips itself.
			if (last?.result?.pending)
				runOf(last)?.end(last);
			last = test;
			runOf(test)?.startTry(test, options.retry > 0);
			return super.onBeforeTryTask?.(test, options);
		}

		async onAfterRunTask(test) {
			await super.onAfterRunTask?.(test);
			runOf(test)?.end(test);
		}

		onAfterRunFiles(...args) {
			runs.forEach((run) => run.finish());
			runs.clear();
			return super.onAfterRunFiles?.(...args);
		}
	};
};

function writeRunner(dist, state) {
	const [index, runners, self] = [`${dist}/index.js`, `${dist}/runners.js`, __filename].map((file) =>
		JSON.stringify(pathToFileURL(file)));
	return writeModule("runner.mjs", `import * as vitest from ${index};\nimport hook from ${self};\n` +
		`const Runner = vitest.TestRunner ?? (await import(${runners})).VitestTestRunner;\n` +
		`export default hook.extend(Runner, ${JSON.stringify(state)});\n`);
}

// A worker's death comes as an unhandled error that does not name the file.
function addUnhandled(session, vitest, modules, errors) {
	const isDeath = (error) => /vitest-pool|Worker exited|Channel closed/.test(error?.message);
	const deaths = errors.filter(isDeath);
	const unitOfModule = (module) => session.unitIn(module.moduleId, module.project.name);
	const broken = modules.filter((module) => deaths.length && ["pending", "queued"].includes(module.state()))
		.map(unitOfModule).filter((unit) => {
			const { loaded, running } = session.progress(unit);
			return !loaded || running.length;
		});
	for (const unit of broken)
		session.failUnit(unit, [deaths[0].cause ?? deaths[0]]);
	const rest = vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : errors.filter((error) => !isDeath(error));
	for (const error of [...deaths.slice(broken.length), ...rest]) {
		const module = modules.find((each) => each.moduleId === error?.VITEST_TEST_PATH);
		if (module)
			session.end(unitOfModule(module), "errored", [error]);
		else
			session.failOutside([error]);
	}
}

function makeReporter(session, vitest, runner) {
	const told = new Set();

	// In a browser, a type check or the project's own test runner, a file is known only when it is over.
	function onTestModuleEnd({ task, project }) {
		if (!told.has(task.id) && (project.config.runner !== runner || task.meta.typecheck))
			new FileRun(session, task, vitest.config.testNamePattern).finish();
		told.add(task.id);
	}

	return {
		// Each try reports the coverage of all so far, and holds that to the thresholds.
		onCoverage(map) {
			session.carryCoverage((earlier) => {
				map.merge(earlier ?? {});
				return map;
			});
		},
		onTestModuleEnd,
		onTestRunEnd(modules, errors) {
			modules.filter((module) => module.task.meta.typecheck).forEach(onTestModuleEnd);
			addUnhandled(session, vitest, modules, errors);
		},
	};
}

// Vitest would take a shard of what is left after our choice, so we take it before. It then finds
// too few files unless passWithNoTests is set, which in a worker would excuse an empty group.
async function takeShard(vitest, specs) {
	const { shard, sequence, passWithNoTests } = vitest.config;
	if (!shard)
		return specs;
	const Sequencer = sequence.sequencer;
	sequence.sequencer = class extends Sequencer {
		async shard(all) {
			if (all.length)
				vitest.config.passWithNoTests = passWithNoTests;
			return all;
		}
	};
	vitest.config.passWithNoTests ||= specs.length >= shard.count;
	return new Sequencer(vitest).shard(specs);
}

// Vitest looks at its thresholds only if no test failed, and tells of them by the status alone.
function holdToThresholds(session, vitest) {
	const report = vitest.reportCoverage;
	vitest.reportCoverage = async (...args) => {
		const status = process.exitCode;
		process.exitCode = 0;
		await report.apply(vitest, args);
		if (process.exitCode)
			session.write("objection", { err: "the coverage does not meet its thresholds" });
		process.exitCode ||= status;
	};
	for (const options of [vitest.config.coverage, vitest._coverageOptions, vitest.coverageProvider?.options])
		Object.assign(options ?? {}, { reportOnFailure: true });
}

// A file on the command line chooses each of its project whose path holds it.
async function lookalikesIn(project) {
	const { testFiles } = await project.globTestFiles();
	return lookalikeFiles(testFiles, (file) => path.relative(project.config.dir || project.config.root, file));
}

async function start(vitest, filters, dist) {
	const { config, specifications } = vitest;
	const names = (pattern) => process.argv.some((word) => pattern.test(word));
	const session = begin({
		config: !names(/^--(dir|environment|dom|globals|browser|mode)\b/) &&
			(names(/^(-c|--config)(=|$)/) ? vitest.vite.config.configFile : undefined),
		folder: names(/^(-r|--root)(=|$)/) ? config.root : undefined,
		coverage: config.coverage.enabled,
	});
	const all = await specifications.getRelevantTestSpecifications(filters);
	const kept = new Set(await takeShard(vitest, all));
	const specs = [...kept].filter((spec) => session.wantsFile(spec.moduleId));
	session.noteLeftOut(all.filter((spec) => !kept.has(spec)).map((spec) => spec.moduleId));
	session.state.choosesProjects = [config.project ?? []].flat().length > 0;
	session.state.shared = sharedFiles(all.map((spec) => [spec.moduleId, spec.project]));
	session.expectFiles(specs.map((spec) => spec.moduleId));
	if (!asked.number)
		process.exit(0);
	session.state.lookalikes = (await Promise.all(vitest.projects.map(lookalikesIn))).flat();
	const runner = writeRunner(dist, session.state);
	for (const project of vitest.projects.filter((each) => !each.config.browser?.enabled))
		project.config.runner ??= runner;
	specifications.getRelevantTestSpecifications = async () => specs;
	config.passWithNoTests ||= Boolean(session.ids) && !specs.length;
	config.watch = false;
	if (asked.hasQuarantine && config.coverage.enabled)
		holdToThresholds(session, vitest);
	vitest.reporters.push(makeReporter(session, vitest, runner));
}

// No entry point exports the class. It is loaded long before Vitest has read its settings and starts.
async function hook(dist) {
	for (const chunk of fs.readdirSync(`${dist}/chunks`).filter((name) => name.startsWith("cli-api."))) {
		const exported = Object.values(await import(pathToFileURL(`${dist}/chunks/${chunk}`)));
		const methods = exported.find((each) => each?.name === "Vitest")?.prototype;
		const own = methods?.start;
		// Older versions than 3 lack this one.
		if (methods?.getRelevantTestSpecifications)
			methods.start = async function (filters) {
				methods.start = own;
				if (this.mode !== "benchmark")
					await start(this, filters, dist);
				return own.call(this, filters);
			};
	}
}

if (require("worker_threads").isMainThread && mainScript().endsWith("/vitest/vitest.mjs"))
	hook(path.join(path.dirname(mainScript()), "dist"));
