// The targets and the vehicle's track from above: around the vehicle, or all of a finished dive.

import { blank, colour } from "./canvas.js";
import { setText } from "./page.js";

const TONES = { collect: "good", inspect: "warn", hazard: "bad" };
const NEAR_M = 3;
const MARGIN_PX = 22;
const DOT_PX = 9;
const TRAIL_STEP_M = 0.1;
const MAX_TRAIL = 5000;

export class MapView {
  #canvas;
  #legend;
  #trail = [];
  #dots = [];
  #look = "";

  constructor(canvas, legend, onPick) {
    [this.#canvas, this.#legend] = [canvas, legend];
    canvas.onpointerdown = ({ offsetX, offsetY }) => {
      const gap = ({ at }) => Math.hypot(at[0] - offsetX, at[1] - offsetY);
      const [nearest] = this.#dots.toSorted((one, other) => gap(one) - gap(other));
      if (nearest && gap(nearest) < 2.5 * DOT_PX) onPick(nearest.card.id);
    };
  }

  show(view, selected) {
    const cards = [...view.cards.values()].filter((card) => card.position_m);
    const { clientWidth, clientHeight } = this.#canvas;
    const look = JSON.stringify([clientWidth, clientHeight, view.vehicle, selected?.id, cards]);
    if (look === this.#look) return;
    this.#look = look;
    const { context, width, height } = blank(this.#canvas);
    const track = view.vehicle ? this.#follow(view.vehicle) : view.track_m;
    const { middle, scale } = fit(interesting(view, cards, selected), width, height);
    const up = view.z_down ? 1 : -1;
    const pixel = ([x, y]) => [width / 2 + (x - middle[0]) * scale, height / 2 + up * (y - middle[1]) * scale];

    const step_m = 10 ** Math.ceil(Math.log10(14 / scale));
    setText(this.#legend, `· ${step_m} m grid`);
    drawGrid(context, pixel(middle.map((one) => one - (one % step_m))), step_m * scale, width, height);
    context.beginPath();
    for (const point of track) context.lineTo(...pixel(point));
    context.strokeStyle = colour("accent");
    context.stroke();
    if (view.vehicle) drawVehicle(context, pixel(view.vehicle), up * view.vehicle[2]);
    cards.sort((one, other) => (one === selected) - (other === selected));
    this.#dots = cards.map((card) => ({ card, at: pixel(card.position_m) }));
    for (const dot of this.#dots) drawDot(context, dot, dot.card === selected);
  }

  #follow([x, y]) {
    const last = this.#trail.at(-1);
    if (!last || Math.hypot(x - last[0], y - last[1]) > TRAIL_STEP_M) this.#trail.push([x, y]);
    if (this.#trail.length > MAX_TRAIL) this.#trail.shift();
    return this.#trail;
  }
}

function interesting({ vehicle, track_m }, cards, selected) {
  if (!vehicle) return [...track_m, ...cards.map((card) => card.position_m)];
  const around = [-NEAR_M, NEAR_M].map((offset) => [vehicle[0] + offset, vehicle[1] + offset]);
  return selected?.position_m ? [...around, selected.position_m] : around;
}

function fit(points, width, height) {
  const spans = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]).sort((a, b) => a - b);
    return [values[0] ?? 0, values.at(-1) ?? 0];
  });
  const scales = [width, height].map(
    (side, axis) => Math.max(side - 2 * MARGIN_PX, 1) / Math.max(spans[axis][1] - spans[axis][0], NEAR_M),
  );
  return { middle: spans.map(([low, high]) => (low + high) / 2), scale: Math.min(...scales) };
}

function drawGrid(context, [left, top], step, width, height) {
  context.fillStyle = colour("raised");
  for (let x = left % step; x < width; x += step) context.fillRect(x, 0, 1, height);
  for (let y = top % step; y < height; y += step) context.fillRect(0, y, width, 1);
}

function drawVehicle(context, at, angle_rad) {
  context.save();
  context.translate(...at);
  context.rotate(angle_rad);
  context.fillStyle = colour("ink");
  context.fill(new Path2D("M12 0L-8 7L-4 0L-8-7Z"));
  context.restore();
}

function drawDot(context, { card, at }, selected) {
  const rejected = card.verdict === "rejected";
  context.save();
  context.beginPath();
  context.arc(...at, DOT_PX, 0, 2 * Math.PI);
  context.fillStyle = colour(rejected || !card.counted ? "line" : TONES[card.handling]);
  context.fill();
  context.strokeStyle = selected ? "white" : colour("page");
  context.lineWidth = selected ? 3 : 1;
  context.stroke();
  context.fillStyle = rejected || !card.counted ? colour("soft") : "black";
  Object.assign(context, { textAlign: "center", textBaseline: "middle" });
  context.fillText(rejected ? "✕" : card.id, at[0], at[1] + 1, 2 * DOT_PX - 3);
  context.restore();
}
