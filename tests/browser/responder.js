// A participant who knows nothing of the page's code. It looks at the canvas in every frame, and tells pictures apart
// by their pixels. PLAN has `pictures` (from a checksum to {name, say}) and, for a simulated monitor, `hz` and `stall`.
const seen = []; // {name, onset, frames, ms, smooth} for each picture shown
let current = null;
let lastTime = 0;
let intended = null;

function look(time) {
  const canvas = document.querySelector("canvas");
  const pixels = canvas?.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data ?? [];
  let checksum = 0;
  for (let i = 0; i < pixels.length; i += 4) checksum += pixels[i] * (i / 4 + 1);
  const picture = PLAN.pictures[checksum];
  if (current) {
    current.ms = time - current.onset;
    current.smooth &&= time - lastTime < 1500 / (PLAN.hz ?? 60);
  }
  if (picture?.name !== current?.name) {
    current = picture && { name: picture.name, onset: time, frames: 0, smooth: true };
    if (current) seen.push(current);
    intended = picture?.say ?? intended;
  }
  if (current) current.frames++;
  lastTime = time;
  const options = [...document.querySelectorAll(".stage .answers > div")];
  if (options.length && intended) answer(options, time);
}

function answer(options, time) {
  const shows = (option) => option.firstChild.src?.split("/").pop() ?? option.firstChild.textContent;
  const option = options.find((one) => intended.includes(shows(one)));
  intended = null;
  if (!option) return;
  const key = option.querySelector("kbd").textContent;
  const event = option.firstChild.src ? new Event("pointerdown") : new KeyboardEvent("keydown", { key, bubbles: true });
  option.dispatchEvent(Object.defineProperty(event, "timeStamp", { value: time + 1 }));
}

const realFrame = requestAnimationFrame;
const { port1, port2 } = new MessageChannel();
const waiting = [];
port1.onmessage = () => waiting.shift()();
let clock = 0;
globalThis.requestAnimationFrame = (callback) => {
  if (!PLAN.hz) return [callback, look].map((one) => realFrame(one))[0];
  clock += ((current?.frames === 2 && current.name === PLAN.stall ? 20 : 1) * 1000) / PLAN.hz;
  for (const step of [callback, look]) port2.postMessage(waiting.push(step.bind(null, clock)));
};
