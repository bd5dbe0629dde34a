// The server composes every picture, so the page only keeps where the objects are.

const NUDGES = { ArrowLeft: [-2, 0], ArrowRight: [2, 0], ArrowUp: [0, -2], ArrowDown: [0, 2] };
const ui = Object.fromEntries([...document.querySelectorAll("[id]")].map((one) => [one.id, one]));
const catalogue = await (await fetch("catalogue")).json();

let objects = [];
let selected = null;
let grip = null;
let previewing = false;
let stale = false;

async function post(route) {
  const scene = { background: ui.background.selectedIndex, objects, match_water: ui.match.checked };
  const response = await fetch(route, { method: "POST", body: JSON.stringify(scene) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function report(error) {
  ui.status.textContent = `That failed: ${error.message}`;
}

// One request at a time: a drag shows its newest position, never a queue of old ones.
async function refresh() {
  ui.angle.disabled = ui.length.disabled = ui.remove.disabled = !selected;
  ui.save.disabled = !objects.length;
  stale = true;
  if (previewing) return;
  previewing = true;
  while (stale) {
    stale = false;
    try {
      draw(await createImageBitmap(await (await post("preview")).blob()));
    } catch (error) {
      report(error);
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
  ui.length.max = Math.max(width, height);
  refresh();
}

function addPicker({ label }, cutout) {
  const button = Object.assign(document.createElement("button"), { title: label });
  const picture = { loading: "lazy", alt: label, src: `cutouts/${cutout}` };
  button.append(Object.assign(new Image(), picture));
  button.onclick = () => {
    const { width, height } = ui.scene;
    const length_px = Math.max(8, Math.round(width / 5));
    objects.push({ cutout, x: width / 2, y: height / 2, angle_deg: 0, length_px });
    select(objects.at(-1));
    ui.scene.focus();
  };
  ui.cutouts.append(button);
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
  const nudge = NUDGES[event.key];
  if (!nudge || !selected) return;
  event.preventDefault();
  moveTo(selected.x + nudge[0], selected.y + nudge[1]);
};
ui.angle.oninput = () => select(Object.assign(selected, { angle_deg: ui.angle.valueAsNumber }));
ui.length.oninput = () => select(Object.assign(selected, { length_px: ui.length.valueAsNumber }));
ui.remove.onclick = () => {
  objects = objects.filter((object) => object !== selected);
  select(objects.at(-1));
};
ui.save.onclick = async () => {
  try {
    const { name, saved } = await (await post("save")).json();
    ui.status.textContent = `Saved ${name}; ${saved} in all.`;
  } catch (error) {
    report(error);
  }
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
showBackground();
