// Keeps a copy of the server's view. It asks for an update only once it has shown the last.

const RETRY_MS = 1000;
const SILENCE_MS = 2500;
const GIVE_UP_MS = 8000;

export const view = { cards: new Map(), pictures: {}, labels: [], health: [], sensors: [], track_m: [] };

let socket = null;
let heardAt = -Infinity;
let askedAt = 0;

export function isLinked() {
  return socket?.readyState === WebSocket.OPEN && performance.now() - heardAt < SILENCE_MS;
}

// A hidden tab hangs up, so that the vehicle makes no pictures for it.
export function connect(onUpdate) {
  const tend = () => {
    const dead = socket?.readyState === WebSocket.CLOSED || performance.now() - askedAt > GIVE_UP_MS;
    if (socket && (document.hidden || dead)) {
      socket.close();
      socket = null;
    }
    if (!socket && !document.hidden) open(onUpdate);
  };
  document.addEventListener("visibilitychange", tend);
  setInterval(tend, RETRY_MS);
  tend();
}

function open(onUpdate) {
  const own = (socket = new WebSocket(`ws://${location.host}/updates`));
  const ask = () => {
    askedAt = performance.now();
    own.send("next");
  };
  let first = true;
  askedAt = performance.now();
  own.binaryType = "arraybuffer";
  own.onopen = ask;
  own.onmessage = async ({ data }) => {
    const update = await unpack(data, askedAt);
    if (own !== socket) return;
    if (first) view.cards.clear();
    first = false;
    apply(update);
    heardAt = performance.now();
    onUpdate();
    ask();
  };
}

async function unpack(data, asked) {
  let offset = 4 + new DataView(data).getUint32(0);
  const update = JSON.parse(new TextDecoder().decode(data.slice(4, offset)));
  for (const picture of update.pictures) {
    const jpeg = new Blob([data.slice(offset, (offset += picture.bytes))]);
    picture.bitmap = await createImageBitmap(jpeg).catch(() => null);
    picture.takenAt = asked - 1000 * picture.age_s;
  }
  return update;
}

function apply({ changed = [], gone = [], pictures, ...fields }) {
  Object.assign(view, fields);
  for (const card of changed) view.cards.set(card.id, card);
  for (const id of gone) view.cards.delete(id);
  for (const picture of pictures.filter((one) => one.bitmap)) {
    view.pictures[picture.sensor]?.bitmap.close();
    view.pictures[picture.sensor] = picture;
  }
}
