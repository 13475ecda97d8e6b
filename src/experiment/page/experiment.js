// The session around the trials: who and which list, instructions, calibration, practice, blocks, and saving.
"use strict";

const DESIGN = SETTINGS.design;
const ARMS_LENGTH_PX = 2688; // CSS defines its pixel as 1/96 inch seen from 28 inches
const given = (setting) => (setting === "none" ? null : setting);
const paragraph = (text) => element("p", "text", text);
const markup = (...elements) => elements.map((one) => one.outerHTML).join("");

function readAddress() {
  const query = new URLSearchParams(location.search);
  const list = Number(query.get("list") ?? 1 + Math.floor(Math.random() * SETTINGS.lists));
  if (!Number.isInteger(list) || list < 1 || list > SETTINGS.lists)
    throw new Error(`The address must have a list from 1 to ${SETTINGS.lists}.`);
  const session = crypto.getRandomValues(new Uint32Array(2)).reduce((text, part) => text + part.toString(36), "s");
  return { list, session, participant: query.get("participant") || query.get("PROLIFIC_PID") || session };
}

function loadScript(src) {
  return new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`${src} could not be loaded.`));
    document.head.append(Object.assign(element("script", ""), { src, onload, onerror }));
  });
}

// A page of text that the space bar ends. Of the page itself, only its time is recorded.
function pause(row, text) {
  const reminder = "distractor" in row ? [] : [answersElement(row, "", [], null)];
  return {
    type: jsPsychHtmlKeyboardResponse,
    stimulus: markup(paragraph(text), ...reminder, paragraph("Press the space bar to go on.")),
    choices: [" "],
  };
}

function task(row) {
  const [left, right] = [...new URLSearchParams(row.answers).keys()].map((key) => key.toUpperCase());
  const answering =
    "distractor" in row
      ? `Two choices then appear. Pick the kind of thing that you saw: press ${left} for the left one or ${right} ` +
        "for the right one, or click it."
      : "Press the key for what you saw, as accurately as you can.";
  return (
    "Look at the cross. A picture will appear there very briefly, and a pattern may follow it. " +
    `${answering} If you are not sure, guess.`
  );
}

function calibration(screen) {
  return {
    type: jsPsychVirtualChinrest,
    blindspot_reps: 3,
    on_finish: (data) => Object.assign(screen, screenAt(data.view_dist_mm * data.px2mm)),
  };
}

function screenAt(distancePx) {
  const size_px = 2 * (distancePx > 0 ? distancePx : ARMS_LENGTH_PX) * Math.tan((DESIGN.degrees * Math.PI) / 360);
  return { size_px, distance_px: distancePx > 0 ? distancePx : null };
}

function feedback(jsPsych, row) {
  const wrong = `That was: ${row.category}`;
  return {
    type: jsPsychHtmlKeyboardResponse,
    stimulus: () => markup(paragraph(jsPsych.data.getLastTrialData().values()[0].correct ? "Correct" : wrong)),
    choices: "NO_KEYS",
    trial_duration: 800,
  };
}

function buildTimeline(jsPsych, screen) {
  const trial = (row) => ({ type: TimedTrial, row, screen: () => screen });
  const preload = (rows) => ({
    type: jsPsychPreload,
    images: rows.flatMap((row) => [row.image, row.mask, row.left_image, row.right_image]).filter(Boolean),
    message: markup(paragraph("Loading pictures")),
    error_message: markup(paragraph("The pictures could not be loaded. Check your connection and reload the page.")),
  });
  const first = LIST.main[0];
  const blocks = LIST.main.at(-1).block_number;
  const welcome = given(DESIGN.instructions) ?? "In this experiment you will name things in pictures.";
  const timeline = [
    preload([...LIST.practice, ...LIST.main]),
    { type: jsPsychFullscreen, message: markup(paragraph(welcome)), button_label: "Start", delay_after: 300 },
    ...(DESIGN.calibrate === "true" ? [calibration(screen)] : []),
    pause(first, task(first) + (LIST.practice.length ? "\n\nYou will start with some practice." : "")),
    ...LIST.practice.flatMap((row) => [trial(row), feedback(jsPsych, row)]),
    ...(LIST.practice.length ? [pause(first, "The practice is over. From now on there is no feedback.")] : []),
  ];
  LIST.main.forEach((row, i) => {
    if (i && row.block_number !== LIST.main[i - 1].block_number)
      timeline.push(pause(row, `You have done ${row.block_number - 1} of ${blocks} blocks. Rest if you like.`));
    timeline.push(trial(row));
  });
  return timeline;
}

// Text that a spreadsheet would run as a formula gets an apostrophe, which `report` takes off again.
function resultsTable(jsPsych) {
  const results = jsPsych.data.get().ignore("stimulus");
  for (const row of results.values())
    for (const [name, value] of Object.entries(row))
      if (typeof value === "string" && /^'*[=+\-@\t\r]/.test(value) && !Number.isFinite(Number(value)))
        row[name] = `'${value}`;
  return results.csv();
}

// Plain text needs no preflight, so a server on another host has only to allow this page's origin.
async function post(table, file) {
  const address = new URL(DESIGN.post_to, location.href);
  address.searchParams.set("file", file);
  for (let attempt = 0; attempt < 3; attempt++) {
    await new Promise((resolve) => setTimeout(resolve, 500 * attempt));
    const options = { method: "POST", body: table, signal: AbortSignal.timeout(30000) };
    if ((await fetch(address, options).catch(() => null))?.ok) return true;
  }
  return false;
}

async function save(jsPsych, who) {
  const say = (...elements) => jsPsych.getDisplayElement().replaceChildren(...elements);
  const link = (text, attributes) => element("p", "", Object.assign(element("a", "jspsych-btn", text), attributes));
  const table = resultsTable(jsPsych);
  const file = `results_${who.participant.replace(/[^\w-]/g, "_").slice(0, 80)}_${who.session}.csv`;
  const onward = given(DESIGN.finish_at) ? [link("Finish", { href: DESIGN.finish_at })] : [];
  if (document.fullscreenElement) document.exitFullscreen();
  say(paragraph("Saving your answers"));
  if (given(DESIGN.post_to) && (await post(table, file)))
    return say(paragraph("Your answers have been saved. Thank you."), ...onward);
  const href = URL.createObjectURL(new Blob([table], { type: "text/csv" }));
  const download = link("Download again", { href, download: file });
  const failure = given(DESIGN.post_to) ? "Your answers could not be sent. " : "";
  const request = `Please give the downloaded file ${file} to the experimenter. Thank you.`;
  say(paragraph(failure + request), download, ...onward);
  download.firstChild.click();
}

async function main() {
  const grey = Math.round(DESIGN.background);
  document.body.style.setProperty("--grey", `rgb(${grey} ${grey} ${grey})`);
  document.body.style.setProperty("--ink", grey < 118 ? "white" : "black");
  if (!globalThis.initJsPsych) throw new Error("jsPsych could not be loaded. Check your connection.");
  const who = readAddress();
  await loadScript(`page/list_${who.list}.js`);
  const screen = { ...screenAt(null), frame_ms: await measureFrame() };
  const jsPsych = initJsPsych();
  jsPsych.data.addProperties({ participant: who.participant, session: who.session, set_hash: SETTINGS.set_hash });
  onbeforeunload = (event) => event.preventDefault();
  try {
    await jsPsych.run(buildTimeline(jsPsych, screen));
  } finally {
    if (jsPsych.data.get().filter({ trial_kind: "main" }).count()) await save(jsPsych, who);
    onbeforeunload = null;
  }
}

main().catch((error) => document.body.prepend(paragraph(`The experiment has stopped. ${error.message}`)));
