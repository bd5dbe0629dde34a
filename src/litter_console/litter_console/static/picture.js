// A sensor's picture with its outlines.

import { blank } from "./canvas.js";
import { setText } from "./page.js";

const STALE_MS = 1500;
const CAPTION_PX = 17;
const ROOMY_PX = 480;
const REACH_PX = 7;

export class PictureView {
  #canvas;
  #shown = null;

  // `onPick` gets a target's id, and `onPoint` the stamp and pixel of a click on anything else.
  constructor(canvas, onPick, onPoint) {
    this.#canvas = canvas;
    let pressed = null;
    // What counts is the picture under the pointer when it went down, not a later one.
    canvas.onpointerdown = (event) => (pressed = this.#locate(event));
    canvas.onclick = (event) => {
      if (!pressed || event.detail > 1) return;
      if (pressed.targetId) onPick(pressed.targetId);
      else onPoint?.(pressed.point);
    };
  }

  show(picture, selectedId) {
    const age_ms = picture ? performance.now() - picture.takenAt : Infinity;
    const notice = this.#canvas.parentElement.querySelector(".stale");
    notice.hidden = age_ms < STALE_MS;
    setText(notice, picture ? `Frozen: ${Math.round(age_ms / 1000)} s old` : "No picture");
    const look = [selectedId, this.#canvas.clientWidth, this.#canvas.clientHeight].join();
    if (picture && (picture !== this.#shown?.picture || look !== this.#shown.look)) {
      this.#shown = { picture, look, ...this.#draw(picture, selectedId) };
    }
  }

  #draw(picture, selectedId) {
    const { context, width, height } = blank(this.#canvas);
    const scale = Math.min(width / picture.width, height / picture.height);
    const [left, top] = [(width - picture.width * scale) / 2, (height - picture.height * scale) / 2];
    context.drawImage(picture.bitmap, left, top, picture.width * scale, picture.height * scale);
    const areas = [];
    for (const shape of picture.shapes) {
      const path = new Path2D();
      for (const outline of shape.outlines) {
        const at = (i) => [left + (outline[i] + 0.5) * scale, top + (outline[i + 1] + 0.5) * scale];
        path.moveTo(...at(0));
        for (let i = 2; i < outline.length; i += 2) path.lineTo(...at(i));
        path.closePath();
      }
      const [x, y, across, down] = shape.box.map((side) => side * scale);
      const box = new DOMRect(left + x, top + y, across, down);
      drawShape(context, shape, path, box, shape.target_id === selectedId);
      areas.push({ shape, path, box });
    }
    const targets = areas.filter((area) => area.shape.target_id);
    // A small picture has room only for the targets' ids.
    const roomy = picture.width * scale >= ROOMY_PX;
    for (const area of roomy ? areas : []) {
      if (!area.shape.target_id) drawCaption(context, area, area.shape.caption, width);
    }
    for (const area of targets) {
      const text = roomy ? area.shape.caption : `#${area.shape.target_id}`;
      area.caption = drawCaption(context, area, text, width);
    }
    return { targets, scale, left, top };
  }

  #locate({ offsetX, offsetY }) {
    if (!this.#shown) return null;
    const { picture, targets, scale, left, top } = this.#shown;
    const context = this.#canvas.getContext("2d");
    const device = [offsetX * devicePixelRatio, offsetY * devicePixelRatio];
    context.lineWidth = 2 * REACH_PX;
    const touches = (path) => context.isPointInPath(path, ...device) || context.isPointInStroke(path, ...device);
    const hit = targets.findLast(({ path, caption }) => touches(path) || touches(caption));
    if (hit) return { targetId: hit.shape.target_id };
    const [x, y] = [Math.floor((offsetX - left) / scale), Math.floor((offsetY - top) / scale)];
    if (x < 0 || y < 0 || x >= picture.width || y >= picture.height) return null;
    return { point: { stamp_ns: picture.stamp_ns, x, y } };
  }
}

function drawShape(context, shape, path, box, selected) {
  context.strokeStyle = shape.colour;
  context.fillStyle = `${shape.colour}30`;
  context.lineWidth = shape.target_id ? 2 : 1;
  context.stroke(path);
  if (shape.rejected) {
    const { left, top, right, bottom } = box;
    context.stroke(new Path2D(`M${left} ${top}L${right} ${bottom}M${right} ${top}L${left} ${bottom}`));
  } else {
    context.fill(path, "evenodd");
  }
  if (selected) {
    context.strokeStyle = "white";
    context.strokeRect(box.x - 5, box.y - 5, box.width + 10, box.height + 10);
  }
}

function drawCaption(context, { shape, box }, text, room) {
  const width = context.measureText(text).width + 8;
  const [x, y] = [Math.max(0, Math.min(box.x - 6, room - width)), Math.max(0, box.y - CAPTION_PX - 6)];
  const path = new Path2D();
  path.roundRect(x, y, width, CAPTION_PX, 3);
  context.fillStyle = shape.target_id ? shape.colour : "#0b141b99";
  context.fill(path);
  context.fillStyle = shape.target_id ? "black" : shape.colour;
  context.fillText(text, x + 4, y + 13);
  return path;
}
