// Configurations and their shards.

const MOST_SHARDS = 256;

function shardRows(config, longest) {
  const reported = new Map(config.shards.map((shard) => [shard.index, shard]));
  const count = Math.max(config.expected, config.shards.at(-1).index);
  const rows = Array.from({ length: Math.min(count, MOST_SHARDS) }, (_, i) => {
    const shard = reported.get(i + 1);
    const label = el("span.faint", String(i + 1));
    if (!shard) return el("div.shard.missing", label, bar(0, "idle"), el("span.faint", "no report"));
    const title = `Shard ${shard.index}: ${shard.failed} failed`;
    return el("div.shard", { title }, label, bar(shard.micros / longest, shard.failed ? "bad" : "plain"),
              el("span.faint", duration(shard.micros / 1e6)));
  });
  return [rows, count > MOST_SHARDS && el("p.faint", `and ${grouped(count - MOST_SHARDS)} more`)];
}

function configCounts(config) {
  return joined([
    `${grouped(config.passed)} passed`,
    config.failed && el("b.bad.toned", `${grouped(config.failed)} failed`),
    config.skipped && `${grouped(config.skipped)} skipped`,
    duration(config.micros / 1e6),
  ], " · ");
}

function addConfigs() {
  const shards = data.configs.flatMap((config) => config.shards);
  if (data.configs.length < 2 && shards.length < 2 && !data.earlierConfigs.length) return;
  const longest = shards.reduce((most, shard) => Math.max(most, shard.micros), 1);
  const earlier = new Map(data.earlierConfigs.map((config) => [config.name, config]));
  const card = (config) => el("div.card.config",
    el("b", el("code", config.name)),
    el("p.faint", configCounts(config)),
    config.shards.length && el("div", shardRows(config, longest)),
    el("p.faint", config.balance),
    earlier.has(config.name) && el("p.faint.earlier", "Earlier attempts: ", configCounts(earlier.get(config.name))));
  const notes = [
    earlier.size ? "Every try is counted, those of earlier attempts apart from the latest." : "Every try is counted.",
    shards.length && "Each bar is a shard's test time, red where something failed.",
  ];
  addSection("Configurations", data.configs.length, el("p.faint", joined(notes, " ")),
             paged(data.configs, card, { first: 12, holder: el("div.configs") }));
}
