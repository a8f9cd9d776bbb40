// What one execution left behind: its trace, its output and its files.

// pytest marks the lines that matter.
const marked = (text) =>
  text.split(/^(E {3}.*)$/m).map((part, i) => (i % 2 ? el("span.bad.toned", part) : part));

const tracePart = ({ text, folded }) => (folded ? el("details.frames", el("summary", folded), text) : marked(text));

// A trace is a list of {text, folded}, where folded is a label. The message comes first unless the trace or heading has it.
function trace({ message = "", trace: parts = [], heading }, headed) {
  const whole = parts.map((part) => part.text).join("");
  const repeated = (headed && message === heading) ||
    message.split("\n").every((line) => whole.includes(line.trim()));
  if (repeated && !parts.length) return null;
  return el("pre", { tabindex: 0 }, !repeated && [marked(message), parts.length && "\n\n"],
            parts.map(tracePart));
}

function attachment(file) {
  const image = data.images[file.image];
  const holder = file.artifact && [
    "in ", link(data.runUrl && `${data.runUrl}#artifacts`, el("code", file.artifact)),
    file.member && file.member !== file.name && [" as ", el("code", file.member)],
  ];
  const where = joined([size(file.bytes), holder, !file.found && "not among the uploads"], " · ");
  const enlarge = (event) => event.currentTarget.classList.toggle("whole");
  return el("div.attachment", el("code", file.name), " ", el("span.faint", where),
            image && el("button.image", { type: "button", title: "Change the size", onclick: enlarge },
                        el("img", { src: image, alt: file.name })));
}

const labelled = (label, content) => content && el("div", el("p.label", label), content);

function tryBody(each, headed) {
  return [
    each.subtest && el("p", el("span.faint", "Subtest "), el("code", each.subtest)),
    each.details_are_output ? labelled("Captured output", trace(each, headed)) : trace(each, headed),
    labelled("Captured output", each.output && el("pre.output", { tabindex: 0 }, each.output)),
    labelled("Attachments", each.attachments?.map(attachment)),
  ].filter(Boolean);
}

function tryPlace(each) {
  return joined([each.config && el("b", each.config), each.shard && `shard ${each.shard}`,
                 each.attempt && `attempt ${each.attempt}`, each.retried && "retried"], " · ");
}

const jobLink = (each) => reference(each.url, each.job ?? "Job") || each.job;

function tryRow(each, index, open) {
  const label = [
    badge(each.status, TONES[each.status]),
    el("span.main", el("span", el("span.faint", `${index + 1}. `), tryPlace(each)),
       each.heading ? el("code.faint.clipped", each.heading)
                    : each.status !== "passed" && el("span.faint", "Its error is not in the report.")),
    jobLink(each) && el("span.aside.job", jobLink(each)),
    el("span.time.faint", duration(each.seconds)),
  ];
  const more = each.trace || each.output || each.attachments || each.subtest || each.message;
  return more ? fold(label, () => tryBody(each, true), open) : el("div.row.leaf", label);
}

// Of several tries, that which speaks for the test is open.
function evidence(test, headed) {
  const { tries = [], mainTry } = test;
  const isTold = tries[mainTry]?.trace === test.trace && tries[mainTry]?.heading === test.heading;
  if (tries.length === 1 && !test.more_tries) return tryBody({ ...test, attachments: null, ...tries[0] }, headed);
  return [
    !isTold && trace(test, headed),
    labelled(`${grouped(tries.length + (test.more_tries ?? 0))} tries`, tries.length && el("div.card.tries",
      el("div.rows", tries.map((each, i) => tryRow(each, i, i === mainTry)),
         test.more_tries && el("div.row.leaf.faint", `and ${grouped(test.more_tries)} more`)))),
  ];
}
