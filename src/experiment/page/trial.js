// One trial, from fixation to answer, as a jsPsych plugin. Every change of picture is made in an animation frame.
"use strict";

const KEY_NAMES = { " ": "space", ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down" };
const monitor = { frame_ms: null };
const nextFrame = () => new Promise(requestAnimationFrame);

// Children that are strings become text, so no name is ever read as markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// The mean of the intervals near the median: browsers round their clocks, and some frames are dropped.
function typicalInterval(times) {
  const intervals = times.slice(1).map((time, i) => time - times[i]).sort((a, b) => a - b);
  const median = intervals[Math.floor(intervals.length / 2)];
  const usual = intervals.filter((interval) => Math.abs(interval - median) <= 0.3 * median);
  return usual.reduce((sum, interval) => sum + interval) / usual.length;
}

async function measureFrame() {
  const times = [];
  while (times.length < 40) times.push(await nextFrame());
  monitor.frame_ms = typicalInterval(times);
}

async function decoded(path) {
  const image = Object.assign(new Image(), { src: path, alt: "" });
  await image.decode();
  return image;
}

// The keys with what they stand for. `pictures` may be empty.
function answersElement(row, className, pictures, choose) {
  const options = [...new URLSearchParams(row.answers)].map(([key, category], i) => {
    const option = element("div", "", pictures[i] ?? category, element("kbd", "", key.toUpperCase()));
    option.onpointerdown = (event) => choose?.(key, event.timeStamp);
    return option;
  });
  return element("div", `answers ${className}`, ...options);
}

class TimedTrial {
  static info = {
    name: "stimkiln-trial",
    version: "1",
    parameters: {
      row: { type: globalThis.jsPsychModule?.ParameterType.OBJECT },
      screen: { type: globalThis.jsPsychModule?.ParameterType.OBJECT },
    },
    data: {},
  };

  async trial(display, { row, screen }) {
    const twoChoices = "distractor" in row;
    const [target, mask, ...pictures] = await Promise.all([
      ...[row.image, row.mask].map(async (path) => path && createImageBitmap(await decoded(path))),
      ...(row.left_image ? [row.left_image, row.right_image].map(decoded) : []),
    ]);
    const canvas = Object.assign(element("canvas", ""), { width: target.width, height: target.height });
    const sizePx = Math.min(screen.size_px, innerWidth, (innerHeight * target.width) / target.height);
    canvas.style.width = `${sizePx}px`;
    const stage = element("div", "stage", canvas);
    stage.style.setProperty("--size", `${sizePx}px`);
    display.replaceChildren(stage);

    const answers = new URLSearchParams(row.answers);
    let opens = Infinity;
    let answer = null;
    const choose = (key, time) => {
      if (!answer && time >= opens && answers.has(key)) answer = { key, time };
    };
    const onKey = (event) => event.repeat || choose(KEY_NAMES[event.key] ?? event.key.toLowerCase(), event.timeStamp);
    addEventListener("keydown", onKey);
    const prompt = answersElement(row, twoChoices ? "choices" : "reminder", pictures, twoChoices ? choose : null);

    const context = canvas.getContext("2d");
    let now = await nextFrame();
    const times = [now];
    let frameMs = monitor.frame_ms;
    const frames = (ms) => Math.max(Math.round(ms / frameMs), ms > 0 ? 1 : 0);
    // Frames are counted by the clock, so one that is dropped in the middle does not lengthen the picture.
    const show = async (draw, ms, isOver = () => false) => {
      const start = now;
      context.clearRect(0, 0, canvas.width, canvas.height);
      draw?.();
      while (now - start < (frames(ms) - 0.5) * frameMs && !isOver()) times.push((now = await nextFrame()));
      return now - start;
    };

    await show(null, row.between_ms);
    await show(() => drawCross(context), row.fixation_ms);
    await show(null, row.gap_ms);
    // The window may have moved to another monitor. Mere noise must not tip a duration of 4.5 frames either way.
    if (times.length > 20 && Math.abs(typicalInterval(times) / frameMs - 1) > 0.03) frameMs = typicalInterval(times);
    monitor.frame_ms = frameMs;
    const onset = now;
    if (!twoChoices) opens = onset;
    const targetMs = await show(() => context.drawImage(target, 0, 0), row.target_ms);
    const maskMs = mask ? await show(() => context.drawImage(mask, 0, 0), row.mask_ms) : 0;
    await show(null, row.blank_ms, () => answer);
    opens = Math.min(opens, now);
    if (twoChoices) stage.style.cursor = "auto";
    await show(() => answer || stage.append(prompt), row.limit_ms - (now - onset), () => answer);
    removeEventListener("keydown", onKey);
    for (const bitmap of [target, mask]) if (bitmap) bitmap.close();

    const tenths = (value) => Math.round(10 * value) / 10;
    const shownFrames = (ms) => Math.round(ms / frameMs);
    return {
      ...row,
      key: answer?.key ?? null,
      response: answer ? answers.get(answer.key) : null,
      correct: Number(answer?.key === row.correct_key),
      rt: answer ? tenths(answer.time - onset) : null,
      refresh_hz: tenths(1000 / frameMs),
      target_frames: frames(row.target_ms),
      target_shown_frames: shownFrames(targetMs),
      target_shown_ms: tenths(targetMs),
      mask_frames: frames(row.mask_ms),
      mask_shown_frames: shownFrames(maskMs),
      mask_shown_ms: tenths(maskMs),
      size_px: tenths(sizePx),
      size_deg: screen.distance_px ? tenths((360 / Math.PI) * Math.atan(sizePx / 2 / screen.distance_px)) : null,
    };
  }
}

function drawCross(context) {
  const { width, height } = context.canvas;
  const [long, short] = [Math.max(width / 25, 3), Math.max(width / 200, 1)];
  context.fillStyle = document.body.style.getPropertyValue("--ink");
  context.fillRect((width - long) / 2, (height - short) / 2, long, short);
  context.fillRect((width - short) / 2, (height - long) / 2, short, long);
}
