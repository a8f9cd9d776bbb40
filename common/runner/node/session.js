// What the hooks of all Node runners share: the ids, the selection, and the journal that
// runner/journal.h describes. node.c writes these files, and try.json, for each invocation.
"use strict";

const fs = require("fs");
const path = require("path");
const asked = require("./try.json");

// Tests may mock these later.
const { writeSync } = fs;
const { stringify } = JSON;
const clock = process.hrtime.bigint;

const MAX_TEXT_CHARS = 64 * 1024;
// In an id it stands for a character that would break the id up. node.c knows it too.
const ANY = "\u2423";

const seconds = () => Number(clock()) / 1e9;
const fileId = (file) => path.relative(asked.base, file);
const idPart = (text) => text.replace(/[\p{Cc}\p{Cs}\u2028\u2029]|(?<=:):|^[:\s]|[:\s]$/gu, ANY);
// Marks a case for which no command can be given, as report/junit_marks.h says.
const LOOKALIKE = { properties: [{ name: "testpipe.lookalike", value: "true" }] };
// The key of a record's other id: with its project if node_id has none, and else without.
const ALIAS = Symbol("alias");
const isBad = (status) => status !== "passed" && status !== "skipped";

// "a::b" gives "a" and "a::b".
const idsAround = (id) => id.split("::").map((_, at, parts) => parts.slice(0, at + 1).join("::"));

// JSON for C may hold neither NUL nor half a surrogate pair.
function wellFormed(key, value) {
	if (typeof value !== "string")
		return value;
	const half = MAX_TEXT_CHARS / 2;
	const text = value.length > MAX_TEXT_CHARS ? `${value.slice(0, half)}\n...\n${value.slice(-half)}` : value;
	return text.replace(/[\0\p{Cs}]/gu, "\uFFFD");
}

// The fields of a case for errors that look more or less like an Error.
function failure(errors) {
	const { inspect, stripVTControlCharacters } = require("util");
	const texts = errors.map((error) => {
		const message = String(error?.message ?? error?.value ?? (typeof error === "string" ? error : inspect(error)));
		const stack = String(error?.stack ?? "");
		const trace = stack.includes(message) ? stack : `${message}\n${stack}`;
		return stripVTControlCharacters([trace, error?.diff, error?.snippet].filter(Boolean).join("\n\n")).trim();
	});
	return { message: texts[0]?.split(/\n\s+at /)[0], details: texts.join("\n\n") };
}

// One run of a runner. A worker makes its own from the state of the main process's.
class Session {
	constructor(state) {
		this.state = state;
		this.fd = fs.openSync(state.journal, "a");
		const ids = state.isKnown ? asked.ids : asked.first;
		this.ids = ids && new Set(ids);
		this.files = ids && new Set(ids.map((id) => id.split("::")[0]));
		// From a record to the errors of its last try, if the runner means to try it again.
		this.retrying = new Map();
	}

	write(type, fields) {
		writeSync(this.fd, stringify({ type, ...fields }, wellFormed) + "\n");
	}

	wantsFile(file) {
		return !this.files || this.files.has(fileId(file));
	}

	wants(test) {
		return !this.ids || this.listed(test.node_id).length > 0 || this.listed(test[ALIAS]).length > 0;
	}

	// The ids of the selection that stand for this one.
	listed(id) {
		return this.ids && id ? idsAround(id).filter((each) => this.ids.has(each)) : [];
	}

	// The runner's own sharding has left these files out, in some project or in part.
	noteLeftOut(files) {
		if (this.ids && !this.state.isKnown && files.some((file) => this.wantsFile(file)))
			this.write("unfinished", { err: "the runner's own --shard leaves out part of the plan or list; remove it" });
	}

	// The record of a file as a whole.
	unit(file, project) {
		const node_id = fileId(file) + (project ? `::${idPart(project)}` : "");
		return { node_id, name: fileId(file), file: path.relative(this.state.checkout, file), project, synthetic: true,
			...(this.state.lookalikes?.includes(file) && LOOKALIKE) };
	}

	// The same where only a file of several projects names its own. A command that chooses projects
	// hides which files those are, so all do then, and a list may spell an id either way.
	unitIn(file, project) {
		const [plain, named] = [this.unit(file), this.unit(file, project || undefined)];
		const isNamed = this.state.choosesProjects || this.state.shared.includes(file);
		return isNamed ? { ...named, [ALIAS]: plain.node_id } : { ...plain, [ALIAS]: named.node_id };
	}

	// Gives the records of all tests of a unit, from the titles of each, in order.
	recordsOf(unit, separator, allTitles) {
		const seen = new Map();
		const records = allTitles.map((titles) => {
			const plain = titles.join(separator);
			const id = idPart(plain) || ANY;
			seen.set(id, (seen.get(id) ?? 0) + 1);
			const suffix = seen.get(id) > 1 ? ` (namesake ${seen.get(id)})` : "";
			return { ...unit, synthetic: undefined, name: plain + suffix || ANY, node_id: `${unit.node_id}::${id}${suffix}`,
				[ALIAS]: unit[ALIAS] && `${unit[ALIAS]}::${id}${suffix}` };
		});
		markLookalikes(records, separator);
		return records;
	}

	// From here on the job knows what this session has to run, so a later try may narrow it.
	expectFiles(files, notes = {}) {
		this.write("collected", { tests: files.map(fileId).sort(), all: true });
		if (asked.number && !this.state.isKnown)
			fs.writeFileSync(this.state.notes, stringify(notes));
	}

	// A listing does not apply the command's filter of names, so only a plan may hold a file in which
	// that leaves no test.
	expectTests(unit, tests, hasAny) {
		const isEmptied = hasAny && !tests.length && !asked.hasPlan;
		const units = [unit.node_id, unit.node_id.split("::")[0]].filter((id) => !isEmptied || !asked.first?.includes(id));
		this.write("collected", { tests: tests.map((test) => test.node_id) });
		this.write("stop", { node_id: unit.node_id });
		this.write("leave", { tests: [...units, ...tests.flatMap((test) => this.listed(test[ALIAS]))] });
	}

	start(record, xfail) {
		this.write("start", { ...record, status: "crashed", seconds: seconds(), xfail });
	}

	end(record, status, errors, more) {
		const earlier = this.retrying.get(record);
		this.retrying.delete(record);
		if (more?.retried)
			this.retrying.set(record, errors);
		if (earlier && status === "skipped" && !more?.xfail)
			return this.end(record, "failed", ["It failed, and its retry was skipped", ...earlier], { seconds: more?.seconds });
		this.write("case", { ...record, status, ...(isBad(status) && failure(errors)), ...more });
	}

	// What the workers have left of a unit: whether it loaded, and the tests that never ended.
	progress(unit) {
		const running = new Map();
		const start = stringify(unit.node_id).slice(0, -1);
		let loaded = false;
		for (const line of fs.readFileSync(this.state.journal, "utf8").split("\n").slice(0, -1)) {
			const { type, ...entry } = line.includes(`"node_id":${start}`) ? JSON.parse(line) : {};
			if (entry.node_id === unit.node_id)
				loaded = type === "stop" || (loaded && type !== "start");
			else if (type === "start" && entry.node_id.startsWith(`${unit.node_id}::`))
				running.set(entry.node_id, entry);
			else
				running.delete(entry.node_id);
		}
		return { loaded, running: [...running.values()] };
	}

	// Tells of errors that the runner blames on a whole file, such as the death of its worker.
	failUnit(unit, errors) {
		const { loaded, running } = this.progress(unit);
		for (const test of running)
			this.end(test, "crashed", errors, { seconds: seconds() - test.seconds });
		if (!loaded)
			this.write("unloadable", { ...unit, status: "errored", ...failure(errors) });
		else if (!running.length)
			this.end(unit, "errored", errors);
	}

	failOutside(errors) {
		this.end({ name: "error outside any test", synthetic: true }, "errored", errors);
	}

	// Gives take() the coverage of earlier tries, and keeps what it returns for the next.
	carryCoverage(take) {
		const file = `${this.state.notes}.coverage`;
		if (!asked.isPlain)
			fs.writeFileSync(file, stringify(take(readJson(file))));
	}
}

function readJson(file) {
	return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : undefined;
}

function findCheckout() {
	for (let folder = asked.base; folder !== path.dirname(folder); folder = path.dirname(folder))
		if (folder === process.env.GITHUB_WORKSPACE || fs.existsSync(path.join(folder, ".git")))
			return folder;
	return asked.base;
}

// A script may start several sessions, and stop at one that fails. Each is known again in a later
// try by its folder, its arguments and how many of its like came before it.
function findNotes() {
	const words = stringify([process.cwd(), process.argv]);
	const hash = require("crypto").createHash("sha256").update(words).digest("hex");
	for (let count = 1; ; count++) {
		try {
			fs.writeFileSync(path.join(__dirname, `${hash}-${count}`), "", { flag: "wx" });
			return path.join(asked.firstFolder, `session-${hash}-${count}`);
		} catch (error) {
			if (error.code !== "EEXIST")
				throw error;
		}
	}
}

let notesPath;
const ownNotes = () => (notesPath ??= findNotes());

// Starts the session of this process. config is the file that the command names, if any, and false
// if the command sets things up in a way that cannot be reproduced.
function begin({ config, folder = process.cwd(), coverage }) {
	// What the tests themselves start is none of our business.
	process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS ?? "").replace(asked.option, "").trim();
	if (!process.env.NODE_OPTIONS)
		delete process.env.NODE_OPTIONS;
	const session = new Session({
		journal: path.join(asked.folder, `journal-${String(clock()).padStart(20, "0")}-${process.pid}`),
		notes: ownNotes(),
		isKnown: fs.existsSync(ownNotes()),
		checkout: findCheckout(),
	});
	const file = config ? path.relative(folder, path.resolve(config)) : "";
	const target = config === false ? "-" : fileId(folder) ? `${fileId(folder)}/./${file}` : file;
	session.write("session", { folder: asked.base, target: target || undefined, listing: !asked.number, coverage });
	process.on("exit", (exit) => session.write("finish", { exit: Number(exit) }));
	return session;
}

// The files that are in more than one of [file, project] pairs. Only theirs have a project's name.
function sharedFiles(pairs) {
	const projects = new Map();
	for (const [file, project] of pairs)
		projects.set(file, (projects.get(file) ?? new Set()).add(project));
	return [...projects.keys()].filter((file) => projects.get(file).size > 1);
}

// The files of which partOf() gives something that is in another's path too.
function lookalikeFiles(files, partOf) {
	const text = files.map((file) => `${file}\n`).join("").toLowerCase();
	const isTwice = (part) => text.includes(part, text.indexOf(part) + 1);
	return files.filter((file) => isTwice(partOf(file).toLowerCase()));
}

// Marks those of a unit's records whose pattern in node.c would choose another of them too.
function markLookalikes(records, separator) {
	const keyOf = (record) => idPart(record.name.replace(/ \(namesake \d+\)$/, "")).replaceAll(separator, " ").toLowerCase();
	const keys = records.map(keyOf);
	const counts = new Map();
	for (const key of keys)
		counts.set(key, (counts.get(key) ?? 0) + 1);
	const fits = (key, other) => other !== key && other.length === key.length &&
		key.split("").every((each, at) => each === ANY || each === other[at]);
	keys.forEach((key, at) => {
		if (counts.get(key) > 1 || (key.includes(ANY) && keys.some((other) => fits(key, other))))
			Object.assign(records[at], LOOKALIKE);
	});
}

// Writes a module for a worker to load, and gives its path.
function writeModule(name, text) {
	const file = path.join(__dirname, `${process.pid}-${name}`);
	fs.writeFileSync(file, text);
	return file;
}

// The real path of the script that Node was started with.
function mainScript() {
	return fs.existsSync(process.argv[1] ?? "") ? fs.realpathSync(process.argv[1]) : "";
}

const earlierNotes = () => readJson(ownNotes());

module.exports = { Session, asked, begin, earlierNotes, lookalikeFiles, mainScript, seconds, sharedFiles, writeModule };
