// This module ties the page together: the bridge's messages, the frame loop, and a player's commands.

import { handoverCard, problemCard, resultCard, stalledCard, startCard, waitingCard } from "./cards.js";
import { LiveClock, ReplayClock } from "./clocks.js";
import { byId, fill, h } from "./dom.js";
import { Codec } from "./fusewire-codec.js";
import { controls, showHud } from "./hud.js";
import { Input } from "./input.js";
import { Inspector } from "./inspector.js";
import { bind, describeKeys } from "./keys.js";
import { seatName } from "./kit.js";
import { readLink, writeLink } from "./link.js";
import { Socket } from "./socket.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";

const COMMAND_MS = 16;
const SILENCE_MS = 250; // with no snapshot for this long, commands would only pile up
const LONGEST_FRAME_SECONDS = 0.25; // a replay does not run on in a hidden tab
const ZOOM_A_KEY = 1.25;
const PAN_PIXELS = 60;
const LOST = {
  title: "The connection to fusewire is lost",
  text: "This page keeps trying. If the command has ended, run it again and open its new link.",
};

const stage = new Stage(byId("arena"));
const input = new Input(byId("arena"), stage);
const inspector = new Inspector();
let session = null; // one match, from its greeting on
let notice = null; // a card about the connection, which the next greeting ends
let fault = null; // of this page. One that belongs to a buffer ends with a seek.
let lastFrame = 0;

const socket = new Socket({
  message(message) {
    // A roster changes the seats in place, since the renderer holds that list.
    if (message.kind === "greeting") guarded(begin)(message);
    else if (message.kind === "roster") Object.assign(session.match.seats, message.seats);
    else if (message.kind === "problem") notice = problemCard(message);
    else if (message.kind === "handover") notice = handoverCard();
    else if (message.kind === "result") [session.result, session.clock.over] = [message, true];
  },
  moments: guarded((data) => {
    if (session.clock.isStalled) input.take(); // what was pressed while nothing moved must not act now
    session.clock.receive(data);
  }),
  lost: () => (notice = problemCard(LOST)),
});

/** A fault in a renderer, or bytes that do not decode, must show on the page and not only in the console. */
function guarded(work) {
  return async (...given) => {
    try {
      await work(...given);
    } catch (error) {
      const text = error.message;
      if (text !== fault?.text) console.error(error);
      fault = { title: "This cannot be shown", text, buffer: session?.module && session.clock.buffer };
    }
  };
}

async function begin(match) {
  const codec = new Codec(match.schema);
  const clock = match.lastTick === null ? new LiveClock(match, codec, socket) : new ReplayClock(match, codec);
  const begun = { match, codec, schema: codec.schema, clock, module: null, result: null };
  if (session) session.clock.closed = true;
  [session, notice, fault, input.playing] = [begun, null, null, match.mySeat !== null];
  if (clock instanceof LiveClock && !input.playing) start();
  if (clock instanceof ReplayClock) begun.timeline = new Timeline(clock, match);
  followLink();
  bindKeys(match);
  describe(match);
  begun.module = (await import(`./${match.game.renderer ?? "default-renderer.js"}`)).default;
  await begun.timeline?.loadMarkers(begun.module, begun.schema);
}

/** A link that names a tick opens paused there. */
function followLink() {
  const { clock, match } = session;
  const { tick, seat } = readLink(match);
  if (clock instanceof LiveClock) return match.seatViews && clock.view(seat);
  clock.paused = tick !== null;
  clock.seek(tick ?? 0, seat);
}

function start() {
  session.started = true;
  stage.firstPerson.capture();
  socket.sendMessage({ kind: "start" });
}

function closeResult() {
  session.resultClosed = true;
}

function bindKeys({ seatViews }) {
  const { camera } = stage;
  const zoom = (factor) => () => camera.zoom(factor);
  const pan = (right, down) => () => camera.drag(right * PAN_PIXELS, down * PAN_PIXELS);
  const turn = (by) => () => view(byId("seat").selectedIndex + by);
  const pans = {
    "Shift+ArrowLeft": pan(1, 0),
    "Shift+ArrowRight": pan(-1, 0),
    "Shift+ArrowUp": pan(0, 1),
    "Shift+ArrowDown": pan(0, -1),
  };
  const zooms = { "Shift+Minus": zoom(1 / ZOOM_A_KEY), "Shift+Equal": zoom(ZOOM_A_KEY) };
  bind("page", [
    [null, "close the result", { Escape: closeResult }],
    input.playing && [null, "start", { Enter: () => session.started || start() }],
    seatViews && ["[ ]", "seat", { BracketLeft: turn(-1), BracketRight: turn(1) }],
    ["Shift - =", input.playing ? "zoom" : "zoom, or wheel", zooms],
    !input.playing && ["Shift arrows", "pan, or drag", pans],
    !input.playing && ["0", "fit the map", { Digit0: () => camera.reset() }],
  ]);
}

function describe({ game, source, seats, seatViews, lastTick }) {
  document.title = `${source} · Fusewire`;
  document.body.dataset.mode = input.playing ? "playing" : lastTick === null ? "live" : "replay";
  fill(byId("source"), source);
  byId("views").hidden = !seatViews;
  fill(
    byId("seat"),
    h("option", null, "Everything"),
    seats.map(({ seat }) => h("option", null, seatName(seats, seat))),
  );
  fill(byId("warning"));
  const keys = [input.playing && game.controls, describeKeys()].filter(Boolean).join("; ");
  fill(byId("controls"), h("h2", null, "Controls"), controls(keys));
}

const canChangeView = () => session.match.seatViews && socket.isOpen;

/** Selects a view by its place in the list of views, where 0 is the spectator's. */
function view(place) {
  const count = byId("seat").length;
  const seat = ((place + count) % count) - 1;
  if (canChangeView()) session.clock.view(seat < 0 ? null : seat);
  showView();
}

function showView() {
  const place = (session.clock.target.seat ?? -1) + 1;
  if (byId("seat").selectedIndex !== place) byId("seat").selectedIndex = place;
  byId("seat").disabled = !canChangeView();
}

/** Returns the word for the header's badge. It says "live" only while snapshots are coming. */
function status() {
  const { clock, result } = session;
  if (notice) return "offline";
  if (clock instanceof ReplayClock) return "replay";
  if (result) return "ended";
  if (!clock.buffer.moments.length) return "waiting";
  return clock.isStalled ? "stalled" : document.body.dataset.mode;
}

const draw = guarded((seconds) => {
  session.clock.advance(seconds);
  input.fly(seconds);
  session.timeline?.show();
  const drawn = stage.draw(session);
  const seatViews = canChangeView();
  if (drawn !== session.drawn || seatViews !== session.seatViews)
    showHud(drawn?.hud ?? {}, { seat: drawn?.moment.snapshot.seat, seatViews });
  Object.assign(session, { drawn, seatViews });
  if (!input.playing || !session.match.game.renderer) inspector.show(session.drawn, session);
});

function card() {
  if (fault?.buffer && fault.buffer !== session.clock.buffer) fault = null;
  const trouble = fault ?? session?.clock.problem;
  if (notice || trouble) return notice ?? problemCard(trouble);
  if (!session?.module) return waitingCard("Connecting");
  if (!session.result || !session.clock.atEnd) session.resultClosed = false;
  else return !session.resultClosed && resultCard(session.match, session.result);
  if (status() === "stalled") return stalledCard(Math.floor((performance.now() - session.clock.heardAt) / 1000));
  if (session.drawn) return null;
  if (session.clock instanceof ReplayClock)
    return session.clock.seat !== null && waitingCard("This seat was sent nothing here");
  return session.started ? waitingCard("Waiting for the match to start") : startCard(session.match);
}

function frame(now) {
  requestAnimationFrame(frame);
  if (session?.module) draw(Math.min((now - lastFrame) / 1000, LONGEST_FRAME_SECONDS));
  lastFrame = now;
  fill(byId("card"), card());
  if (!session) return;
  const word = status();
  fill(byId("mode"), h(`span.${word}`, null, word));
  showView();
  writeLink(session.clock.target);
}

const command = guarded(() => {
  const newest = session.clock.buffer.moments.at(-1);
  if (!newest || session.result || performance.now() - session.clock.heardAt > SILENCE_MS) return;
  socket.send(session.codec.encodeCommand(stage.command(input.take(), newest.snapshot)));
});

byId("seat").onchange = ({ target }) => view(target.selectedIndex);
addEventListener("click", ({ target }) => {
  const { seat, code, action } = target.closest("[data-seat], [data-code], [data-action]")?.dataset ?? {};
  if (seat) view(byId("seat").selectedIndex === Number(seat) + 1 ? 0 : Number(seat) + 1);
  if (code) input.tap(code);
  if (action) ({ start, close: closeResult, reload: () => location.reload() })[action]();
});
addEventListener("hashchange", () => session && followLink());
setInterval(() => input.playing && command(), COMMAND_MS);
requestAnimationFrame(frame);
