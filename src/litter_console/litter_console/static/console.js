// The pilot's page, live and in review: what is selected, and what each click and key does.

import { DONE, isOpen, isRepeat, lastDecidedId, send } from "./decisions.js";
import { connect, isLinked, view } from "./link.js";
import { MapView } from "./map.js";
import { element, get, once, post, setText, ui } from "./page.js";
import { PictureView } from "./picture.js";
import { showDetail, TargetList } from "./targets.js";

const NUMBERED = 9;
const LISTING_MS = 3000;
const TOAST_MS = { good: 2000, warn: 8000, bad: 8000 };

const list = new TargetList(select, decide);
const map = new MapView(ui.map, ui.grid, select);
const pictures = { camera: new PictureView(ui.camera, select, add), sonar: new PictureView(ui.sonar, select) };
const remembered = Number(sessionStorage.getItem("selected"));
let selectedId = null;
let adding = false;
let added = null;
let toastTimer = 0;
let shownLabels = "";
let shownHealth = "";

const selected = () => view.cards.get(selectedId);
const isLive = () => view.mode === "live";
const isUsable = () => isLinked() && !view.alarm;

// A pilot wants the newest first, and a reviewer the order of the dive.
function cardsInOrder() {
  return [...view.cards.values()].sort((one, other) => (one.id - other.id) * (isLive() ? -1 : 1));
}

function show() {
  const cards = cardsInOrder();
  showHeader();
  if (view.has_video && !ui.video.src) ui.video.src = "video";
  ui.videoPanel.hidden = !view.has_video;
  for (const [sensor, panel] of Object.entries(pictures)) {
    ui[`${sensor}Panel`].hidden = !view.sensors.includes(sensor);
    panel.show(view.pictures[sensor], selectedId);
  }
  const card = selected();
  ui.mapPanel.hidden = !isLive() && !view.track_m.length && !cards.some((one) => one.position_m);
  map.show(view, card);
  list.show(cards, view, card, isUsable());
  showDetail(card, view, selectedId ? `#${selectedId} has left the list; select another` : "No target yet");
  const open = cards.filter((one) => one.counted && !one.verdict);
  setText(ui.count, `${open.length} of ${cards.length} to judge`);
  showLabels();
  for (const button of ui.detail.querySelectorAll("button")) button.disabled = !card || !isUsable();
  ui.confirm.disabled ||= card.verdict === "confirmed";
  ui.reject.disabled ||= card.verdict === "rejected";
  ui.undo.disabled ||= !card.verdict;
}

// Only the pilot moves the selection on from a target, so a key never hits its successor.
function onUpdate() {
  const cards = cardsInOrder();
  show();
  if (!selectedId && cards.length) select((view.cards.get(remembered) ?? cards.find(isOpen) ?? cards[0]).id);
  const fresh = added && performance.now() < added.until && cards.find(added.is);
  if (fresh) {
    added = null;
    select(fresh.id);
  }
}

function showHeader() {
  const lost = view.mode ? "No link to litter. What you see is old." : "Connecting…";
  const alarm = isLinked() ? view.alarm : lost;
  setText(ui.alarm, alarm);
  ui.alarm.hidden = !alarm;
  document.body.className = `${view.mode} ${alarm ? "cut-off" : ""}`;
  setText(ui.mode, view.mode === "review" ? "review" : "console");
  setText(ui.title, view.title ?? "");
  ui.editPrompts.hidden = !view.sensors.includes("camera");
  const health = isLinked() ? view.health : [];
  if (shownHealth === JSON.stringify(health)) return;
  shownHealth = JSON.stringify(health);
  const pill = ({ name, tone, words }) => {
    const title = `${name} ${words}`;
    return element("span", { className: `pill ${tone}`, title, onclick: () => toast("warn", title) }, title);
  };
  ui.health.replaceChildren(...health.map(pill));
}

function showLabels() {
  if (shownLabels === JSON.stringify(view.labels)) return;
  shownLabels = JSON.stringify(view.labels);
  const button = (key, text, act) => element("button", { onclick: once(act) }, element("kbd", {}, key), ` ${text}`);
  ui.labels.replaceChildren(
    ...view.labels.slice(0, NUMBERED).map((label, place) => button(place + 1, label, () => judge("relabel", label))),
    button("L", "other label…", askLabel),
  );
  ui.known.replaceChildren(...view.labels.map((label) => new Option(label)));
}

function select(id) {
  selectedId = id;
  sessionStorage.setItem("selected", id);
  show();
  list.reveal(id);
  if (selected()?.video_s != null) ui.video.currentTime = selected().video_s;
}

function step(by) {
  const cards = cardsInOrder();
  const card = cards[Math.max(0, cards.indexOf(selected()) + by)];
  if (card) select(card.id);
}

function selectNextOpen() {
  const cards = cardsInOrder();
  const place = cards.indexOf(selected());
  const card = [...cards.slice(place + 1), ...cards.slice(0, Math.max(place, 0))].find(isOpen);
  if (card) select(card.id);
}

// Good news never covers a failure that is still being read.
function toast(tone, text) {
  if (tone === "good" && !ui.toast.hidden && ui.toast.className === "bad") return;
  Object.assign(ui.toast, { className: tone, textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (ui.toast.hidden = true), TOAST_MS[tone]);
}

async function decide(card, action, label) {
  if (action !== "undo" && isRepeat(card, action, label)) return;
  try {
    if (!isUsable()) throw new Error("there is no link");
    const warning = await send(card, action, label);
    toast(warning ? "warn" : "good", [`#${card.id} ${DONE[action]}`, warning].filter(Boolean).join(": "));
  } catch (error) {
    toast("bad", `#${card.id} was not ${DONE[action]}: ${error.message}`);
  }
}

// On a dive a gripper may act on a confirmation, so there a second key press never moves on.
function judge(action, label, card = selected()) {
  if (!card) return;
  decide(card, action, label);
  if (!isLive() && isUsable()) selectNextOpen();
}

function undo(id) {
  if (!view.cards.has(id)) return;
  decide(view.cards.get(id), "undo");
  select(id);
}

function askLabel() {
  const card = selected();
  if (!card) return;
  setText(ui.labelTitle, `New label for #${card.id} ${card.label}`);
  ui.label.value = "";
  ui.labelForm.onsubmit = (event) => {
    event.preventDefault();
    ui.labelDialog.close();
    judge("relabel", ui.label.value, card);
  };
  ui.labelDialog.showModal();
}

async function add(point) {
  if (adding) return;
  adding = true;
  const known = new Set([...view.cards.values()].filter((card) => card.verdict).map((card) => card.id));
  toast("warn", "Outlining the object…");
  try {
    toast("good", (await (await post("add", point)).text()) || "Added");
    // It is selected once it is listed, so that a slip takes one key to reject.
    const is = (card) => card.verdict === "confirmed" && !known.has(card.id);
    added = { is, until: performance.now() + LISTING_MS };
  } catch (error) {
    toast("bad", `Nothing was added: ${error.message}`);
  }
  adding = false;
}

ui.editPrompts.onclick = once(async () => {
  try {
    ui.prompts.value = (await (await get("prompts")).json()).join("\n");
    setText(ui.promptProgress, "");
    ui.promptDialog.showModal();
  } catch (error) {
    toast("bad", `The prompts cannot be read: ${error.message}`);
  }
});
ui.promptForm.onsubmit = async (event) => {
  event.preventDefault();
  setText(ui.promptProgress, "Applying…");
  try {
    await post("prompts", { prompts: ui.prompts.value.split("\n").filter((line) => line.trim()) });
    ui.promptDialog.close();
    toast("good", "The new prompts apply from the next keyframe");
  } catch (error) {
    setText(ui.promptProgress, `Not applied: ${error.message}`);
  }
};
for (const button of document.querySelectorAll(".cancel")) button.onclick = () => button.closest("dialog").close();
ui.confirm.onclick = once(() => judge("confirm"));
ui.reject.onclick = once(() => judge("reject"));
ui.undo.onclick = once(() => undo(selectedId));

const MOVES = { arrowdown: () => step(1), arrowup: () => step(-1), n: selectNextOpen };
const KEYS = {
  c: () => judge("confirm"),
  x: () => judge("reject"),
  l: askLabel,
  u: () => undo(lastDecidedId()),
  p: () => view.has_video && (ui.video.paused ? ui.video.play() : ui.video.pause()),
};
window.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const key = event.key.toLowerCase();
  const label = /^[1-9]$/.test(key) && view.labels[key - 1];
  const act = MOVES[key] ?? KEYS[key] ?? (label && (() => judge("relabel", label)));
  if (!act) return;
  event.preventDefault();
  if (!event.repeat || key in MOVES) act();
};

connect(onUpdate);
setInterval(show, 250);
