// The session around the trials: who and which list, instructions, calibration, practice, blocks, and saving.
"use strict";

const DESIGN = SETTINGS.design;
const ARMS_LENGTH_PX = 2688; // CSS defines its pixel as 1/96 inch seen from 28 inches
const given = (setting) => (setting === "none" ? null : setting);
const paragraph = (text) => element("p", "text", text);
const markup = (...elements) => elements.map((one) => one.outerHTML).join("");

// The browser keeps the latest session, unless its storage is full or switched off.
function keep(session) {
  try {
    localStorage.setItem(`stimkiln ${location.pathname}`, JSON.stringify({ ...session, settings: SETTINGS }));
  } catch {}
}

function keptSession() {
  try {
    const kept = JSON.parse(localStorage.getItem(`stimkiln ${location.pathname}`));
    return JSON.stringify(kept?.settings) === JSON.stringify(SETTINGS) ? kept : null;
  } catch {
    return null;
  }
}

// Who has come, and the rows that they have from an earlier visit.
function findSession() {
  const query = new Map([...new URLSearchParams(location.search)].map(([key, value]) => [key.toLowerCase(), value]));
  const participant = query.get("participant") || query.get("prolific_pid");
  const kept = keptSession();
  const known = kept && (participant ? participant === kept.who.participant : query.get("resume") === kept.who.session);
  if (known && kept.who.list === Number(query.get("list") ?? kept.who.list)) return kept;
  const list = Number(query.get("list") ?? 1 + Math.floor(Math.random() * SETTINGS.lists));
  if (!Number.isInteger(list) || list < 1 || list > SETTINGS.lists)
    throw new Error(`The address must have a list from 1 to ${SETTINGS.lists}.`);
  const session = crypto.getRandomValues(new Uint32Array(2)).reduce((text, part) => text + part.toString(36), "s");
  if (!participant) {
    const named = new URL(location); // so that a reload finds the session again
    named.searchParams.set("resume", session);
    history.replaceState(null, "", named);
  }
  return { who: { list, session, participant: participant || session }, rows: [] };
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

// `done` counts the trials of an earlier visit.
function buildTimeline(jsPsych, screen, done, onBreak) {
  const [practice, main] = [done ? [] : LIST.practice, LIST.main.slice(done)];
  const trial = (row) => ({ type: TimedTrial, row, screen: () => screen });
  const preload = (rows) => ({
    type: jsPsychPreload,
    images: rows.flatMap((row) => [row.image, row.mask, row.left_image, row.right_image]).filter(Boolean),
    message: markup(paragraph("Loading pictures")),
    error_message: markup(paragraph("The pictures could not be loaded. Check your connection and reload the page.")),
  });
  const first = main[0];
  const blocks = main.at(-1).block_number;
  const welcome = given(DESIGN.instructions) ?? "In this experiment you will name things in pictures.";
  const timeline = [
    preload([...practice, ...main]),
    { type: jsPsychFullscreen, message: markup(paragraph(welcome)), button_label: "Start", delay_after: 300 },
    ...(DESIGN.calibrate === "true" ? [calibration(screen)] : []),
    ...(done ? [pause(first, `You have done ${done} of ${LIST.main.length} trials, and go on from there.`)] : []),
    pause(first, task(first) + (practice.length ? "\n\nYou will start with some practice." : "")),
    ...practice.flatMap((row) => [trial(row), feedback(jsPsych, row)]),
    ...(practice.length ? [pause(first, "The practice is over. From now on there is no feedback.")] : []),
  ];
  main.forEach((row, i) => {
    if (i && row.block_number !== main[i - 1].block_number)
      timeline.push({
        ...pause(row, `You have done ${row.block_number - 1} of ${blocks} blocks. Rest if you like.`),
        on_load: onBreak,
      });
    timeline.push(trial(row));
  });
  return timeline;
}

// Text that a spreadsheet would run as a formula gets an apostrophe, which `report` takes off again.
function resultsTable(rows) {
  const results = new jsPsychModule.DataCollection(structuredClone(rows));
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

const fileStem = (who) => `${who.participant.replace(/[^\w-]/g, "_").slice(0, 80)}_${who.session}`;

// For someone who may not come back. The name keeps `report` from taking the rows for a whole session.
function unfinishedPoster({ who, rows }, isUnfinished) {
  let sent = 0;
  return () => {
    if (!given(DESIGN.post_to) || !isUnfinished() || rows.length === sent) return;
    sent = rows.length;
    post(resultsTable(rows), `unfinished_${fileStem(who)}.txt`);
  };
}

async function save(jsPsych, { who, rows }) {
  const say = (...elements) => jsPsych.getDisplayElement().replaceChildren(...elements);
  const link = (text, attributes) => element("p", "", Object.assign(element("a", "jspsych-btn", text), attributes));
  const table = resultsTable(rows);
  const file = `results_${fileStem(who)}.csv`;
  const onward = given(DESIGN.finish_at) ? [link("Finish", { href: DESIGN.finish_at })] : [];
  if (document.fullscreenElement) document.exitFullscreen();
  say(paragraph("Saving your answers"));
  if (given(DESIGN.post_to) && (await post(table, file)))
    return say(paragraph("Your answers have been saved. Thank you."), ...onward);
  const href = URL.createObjectURL(new Blob([table], { type: "text/csv" }));
  const download = link("Download again", { href, download: file });
  const failure = given(DESIGN.post_to) ? "Your answers could not be sent. Reload the page to try again. " : "";
  const request = `Please give the downloaded file ${file} to the experimenter. Thank you.`;
  say(paragraph(failure + request), download, ...onward);
  download.firstChild.click();
}

async function main() {
  const grey = Math.round(DESIGN.background);
  document.body.style.setProperty("--grey", `rgb(${grey} ${grey} ${grey})`);
  document.body.style.setProperty("--ink", grey < 118 ? "white" : "black");
  if (!globalThis.initJsPsych) throw new Error("jsPsych could not be loaded. Check your connection.");
  const session = findSession();
  const { who, rows } = session;
  await loadScript(`page/list_${who.list}.js`);
  await measureFrame();
  const done = () => rows.filter((row) => row.trial_kind === "main").length;
  const jsPsych = initJsPsych({
    on_data_update: ({ stimulus, ...row }) => {
      if (done() === LIST.main.length) return; // so that saving again gives the same file
      rows.push(row);
      keep(session);
    },
  });
  jsPsych.data.addProperties({ participant: who.participant, session: who.session, set_hash: SETTINGS.set_hash });
  const finished = { type: jsPsychHtmlKeyboardResponse, stimulus: "", trial_duration: 1 };
  const postUnfinished = unfinishedPoster(session, () => done() > 0 && done() < LIST.main.length);
  document.onvisibilitychange = () => document.hidden && postUnfinished();
  onbeforeunload = (event) => {
    postUnfinished();
    event.preventDefault();
  };
  try {
    const trialsLeft = done() < LIST.main.length;
    await jsPsych.run(trialsLeft ? buildTimeline(jsPsych, screenAt(null), done(), postUnfinished) : [finished]);
  } finally {
    if (done()) await save(jsPsych, session);
    onbeforeunload = null;
  }
}

main().catch((error) => document.body.prepend(paragraph(`The experiment has stopped. ${error.message}`)));
