// Reads what data.c wrote.

let data;

// A large run's JSON is gzipped, and then in base64.
async function unpack(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).text();
}

function takeData(json) {
  data = JSON.parse(json);
  const notable = [...data.groups.flat(), ...data.sections.flatMap((section) => section.tests)];
  for (const test of notable)
    for (const each of test.tries ?? []) if (each.same_details) each.trace = test.trace;
  const quiet = data.quiet.map(([id, kind, file, line, seconds, message]) => {
    const { verdict, ran_in, skips } = data.quietKinds[kind];
    const reason = message ?? (verdict === "skipped" ? skips?.[0].reason : undefined);
    return { id, verdict, ran_in, skips, file, line, seconds, message, heading: reason?.split("\n", 1)[0] };
  });
  data.tests = notable.concat(quiet);
  data.added = new Set(data.added.map((change) => change.id));
  data.configNames = [...new Set([...notable, ...data.quietKinds].flatMap(configsOf))].sort();
}
