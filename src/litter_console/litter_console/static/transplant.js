// The server composes every picture, so the page only keeps where the objects are.

import { element, once, post, ui } from "./page.js";

const NUDGES = { ArrowLeft: [-2, 0], ArrowRight: [2, 0], ArrowUp: [0, -2], ArrowDown: [0, 2] };
const SPOTS = [0.5, 0.25, 0.75].flatMap((y) => [0.5, 0.25, 0.75].map((x) => [x, y]));
const catalogue = await (await fetch("catalogue")).json();
// A reload keeps the work in this tab.
const draft = JSON.parse(sessionStorage.getItem(catalogue.id));

let objects = draft?.scene.objects ?? [];
let saved = draft?.saved ?? null;
let selected = null;
let grip = null;
let previewing = false;
let stale = false;

function scene() {
  const [background, match_water] = [ui.background.selectedIndex, ui.match.checked];
  return { catalogue: catalogue.id, background, objects, match_water };
}

function isUnsaved() {
  return objects.length > 0 && JSON.stringify(scene()) !== saved?.scene;
}

function showProgress(failure) {
  const unsaved = isUnsaved();
  ui.save.disabled = !unsaved;
  ui.progress.className = `pill ${unsaved ? "warn" : "good"}`;
  ui.progress.textContent = unsaved ? "Not saved" : `Saved as ${saved?.name}`;
  ui.progress.hidden = !objects.length;
  ui.count.textContent = `${catalogue.saved} in the folder`;
  ui.alarm.hidden = !failure;
  ui.alarm.textContent = failure ?? "";
  sessionStorage.setItem(catalogue.id, JSON.stringify({ scene: scene(), saved }));
}

async function save() {
  const sent = scene();
  const snapshot = JSON.stringify(sent);
  try {
    const answer = await (await post("save", sent)).json();
    [saved, catalogue.saved] = [{ scene: snapshot, name: answer.name }, answer.saved];
    refresh();
  } catch (error) {
    showProgress(`Not saved: ${error.message}`);
  }
}

// One request at a time: a drag shows its newest position, never a queue of old ones.
async function refresh() {
  ui.angle.disabled = ui.length.disabled = ui.remove.disabled = !selected;
  showProgress();
  stale = true;
  if (previewing) return;
  previewing = true;
  while (stale) {
    stale = false;
    try {
      draw(await createImageBitmap(await (await post("preview", scene())).blob()));
    } catch (error) {
      showProgress(`The picture is out of date: ${error.message}`);
    }
  }
  previewing = false;
}

function draw(picture) {
  const context = ui.scene.getContext("2d");
  context.drawImage(picture, 0, 0);
  if (!selected) return;
  const [width, height] = sizeOf(selected);
  context.save();
  context.translate(selected.x, selected.y);
  context.rotate((selected.angle_deg * Math.PI) / 180);
  context.strokeStyle = "#ffd400";
  context.lineWidth = ui.scene.width / ui.scene.clientWidth;
  context.strokeRect(-width / 2, -height / 2, width, height);
  context.restore();
}

function sizeOf(object) {
  const [rows, columns] = catalogue.cutouts[object.cutout].shape;
  const scale = object.length_px / Math.max(rows, columns);
  return [columns * scale, rows * scale];
}

function covers(object, { x, y }) {
  const [width, height] = sizeOf(object);
  const local = new DOMMatrix().rotate(-object.angle_deg).transformPoint({
    x: x - object.x,
    y: y - object.y,
  });
  return Math.abs(local.x) <= width / 2 + 3 && Math.abs(local.y) <= height / 2 + 3;
}

function pixelOf(event) {
  const scale = ui.scene.width / ui.scene.clientWidth;
  return { x: event.offsetX * scale, y: event.offsetY * scale };
}

function select(object) {
  selected = object ?? null;
  if (selected) {
    ui.angle.value = selected.angle_deg;
    ui.length.value = selected.length_px;
  }
  refresh();
}

function moveTo(x, y) {
  selected.x = Math.min(Math.max(x, 0), ui.scene.width);
  selected.y = Math.min(Math.max(y, 0), ui.scene.height);
  refresh();
}

function showBackground() {
  const { width, height } = catalogue.backgrounds[ui.background.selectedIndex];
  for (const object of objects) {
    object.x *= width / ui.scene.width;
    object.y *= height / ui.scene.height;
  }
  Object.assign(ui.scene, { width, height });
  ui.scene.style.setProperty("--aspect", width / height);
  ui.length.max = Math.max(width, height);
  refresh();
}

function addObject(cutout) {
  const { width, height } = ui.scene;
  const spots = SPOTS.map(([x, y]) => ({ x: x * width, y: y * height }));
  const free = spots.find((spot) => !objects.some((object) => covers(object, spot))) ?? spots[0];
  objects.push({ cutout, ...free, angle_deg: 0, length_px: Math.max(8, Math.round(width / 5)) });
  select(objects.at(-1));
  ui.scene.focus();
}

function addPicker({ label }, cutout) {
  const picture = element("img", { loading: "lazy", alt: label, src: `cutouts/${cutout}` });
  const onclick = once(() => addObject(cutout));
  ui.cutouts.append(element("button", { title: label, onclick }, picture));
}

function removeSelected() {
  objects = objects.filter((object) => object !== selected);
  select(objects.at(-1));
}

ui.scene.onpointerdown = (event) => {
  const pixel = pixelOf(event);
  select(objects.findLast((object) => covers(object, pixel)));
  grip = selected && { x: selected.x - pixel.x, y: selected.y - pixel.y };
  ui.scene.setPointerCapture(event.pointerId);
};
ui.scene.onpointermove = (event) => {
  if (grip && selected) moveTo(pixelOf(event).x + grip.x, pixelOf(event).y + grip.y);
};
ui.scene.onlostpointercapture = () => (grip = null);
ui.scene.onkeydown = (event) => {
  if (event.key === "Delete") removeSelected();
  const nudge = NUDGES[event.key];
  if (!nudge || !selected) return;
  event.preventDefault();
  moveTo(selected.x + nudge[0], selected.y + nudge[1]);
};
ui.angle.oninput = () => select(Object.assign(selected, { angle_deg: ui.angle.valueAsNumber }));
ui.length.oninput = () => select(Object.assign(selected, { length_px: ui.length.valueAsNumber }));
ui.remove.onclick = once(removeSelected);
ui.save.onclick = once(save);
window.onbeforeunload = (event) => {
  if (isUnsaved()) event.preventDefault();
};
ui.label.onchange = () => {
  for (const button of ui.cutouts.children) {
    button.hidden = ui.label.value !== "" && button.title !== ui.label.value;
  }
};
ui.match.onchange = refresh;
ui.background.onchange = showBackground;

catalogue.cutouts.forEach(addPicker);
const labels = [...new Set(catalogue.cutouts.map((cutout) => cutout.label))].sort();
ui.label.append(...labels.map((label) => new Option(label, label)));
ui.background.append(...catalogue.backgrounds.map(({ name }) => new Option(name)));
ui.background.selectedIndex = draft?.scene.background ?? 0;
ui.match.checked = draft?.scene.match_water ?? catalogue.match_water;
const { width, height } = catalogue.backgrounds[ui.background.selectedIndex];
Object.assign(ui.scene, { width, height });
showBackground();
