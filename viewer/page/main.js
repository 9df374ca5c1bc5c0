// This module ties the page together: the bridge's messages, the frame loop, and a player's commands.

import { problemCard, resultCard, startCard, waitingCard } from "./cards.js";
import { LiveClock, ReplayClock } from "./clocks.js";
import { byId, fill, h } from "./dom.js";
import { Codec } from "./fusewire-codec.js";
import { controls, showHud } from "./hud.js";
import { Input, isShortcut } from "./input.js";
import { Inspector } from "./inspector.js";
import { seatName } from "./kit.js";
import { Socket } from "./socket.js";
import { Stage } from "./stage.js";
import { KEYS, Timeline } from "./timeline.js";

const COMMAND_MS = 16;
const SILENCE_MS = 250; // with no snapshot for this long, commands would only pile up
const LONGEST_FRAME_SECONDS = 0.25; // a replay does not run on in a hidden tab
const LOST = "The connection to fusewire is lost. If the command has ended, run it again and open its new link.";

const stage = new Stage(byId("arena"));
const input = new Input(byId("arena"), stage.camera);
const inspector = new Inspector();
let session = null; // one match, from its greeting on
let problem = null; // from the bridge
let fault = null; // of this page. One that belongs to a buffer ends with a seek.
let lastFrame = 0;

const socket = new Socket({
  message(message) {
    if (message.kind === "greeting") guarded(begin)(message);
    else if (message.kind === "problem") problem = message.text;
    else if (message.kind === "result") [session.result, session.clock.over] = [message, true];
  },
  moments: guarded((data) => session.clock.receive(data)),
  /** Returns whether to try again. `play` ends with its match, and that is no loss. */
  lost() {
    if (session?.result && session.clock instanceof LiveClock) return false;
    problem = LOST;
    return true;
  },
});

/** A fault in a renderer, or bytes that do not decode, must show on the page and not only in the console. */
function guarded(work) {
  return async (...given) => {
    try {
      await work(...given);
    } catch (error) {
      const text = `This cannot be shown: ${error.message}`;
      if (text !== fault?.text) console.error(error);
      fault = { text, buffer: session?.module && session.clock.buffer };
    }
  };
}

async function begin(match) {
  const codec = new Codec(match.schema);
  const clock = match.lastTick === null ? new LiveClock(match, codec, socket) : new ReplayClock(match, codec);
  const begun = { match, codec, schema: codec.schema, clock, module: null, result: null };
  [session, problem, fault, input.playing] = [begun, null, null, match.mySeat !== null];
  if (clock instanceof LiveClock && !input.playing) start();
  describe(match);
  begun.module = (await import(`./${match.game.renderer ?? "default-renderer.js"}`)).default;
  if (clock instanceof ReplayClock) {
    begun.timeline = new Timeline(clock, match);
    await begun.timeline.loadMarkers(begun.module, begun.schema);
  }
}

function start() {
  session.started = true;
  socket.sendMessage({ kind: "start" });
}

function describe({ game, source, seats, seatViews, lastTick, warning }) {
  const mode = input.playing ? "playing" : lastTick === null ? "live" : "replay";
  document.title = `${source} · Fusewire`;
  document.body.dataset.mode = mode;
  fill(byId("mode"), mode);
  fill(byId("source"), source);
  byId("views").hidden = !seatViews;
  fill(
    byId("seat"),
    h("option", null, "Everything"),
    seats.map(({ seat }) => h("option", null, seatName(seats, seat))),
  );
  byId("seat").selectedIndex = 0;
  const watching = [mode === "replay" && KEYS, seatViews && "[ ]: seat", "Wheel: zoom; Drag: pan"]
    .filter(Boolean)
    .join("; ");
  const keys = input.playing ? game.controls : watching;
  fill(byId("warning"), warning);
  fill(byId("controls"), h("h2", null, "Controls"), controls(keys));
}

/** Selects a view by its place in the list of views, where 0 is the spectator's. */
function view(place) {
  const count = byId("seat").length;
  byId("seat").selectedIndex = (place + count) % count;
  session.clock.view(byId("seat").selectedIndex ? byId("seat").selectedIndex - 1 : null);
}

const draw = guarded((seconds) => {
  session.clock.advance(seconds);
  session.timeline?.show();
  const drawn = stage.draw(session);
  if (drawn !== session.drawn)
    showHud(drawn?.hud ?? {}, { seat: drawn?.moment.snapshot.seat, seatViews: session.match.seatViews });
  session.drawn = drawn;
  if (!input.playing || !session.match.game.renderer) inspector.show(session.drawn, session);
});

function card() {
  if (fault?.buffer && fault.buffer !== session.clock.buffer) fault = null;
  const trouble = problem ?? fault?.text ?? session?.clock.problem;
  if (trouble) return problemCard(trouble);
  if (!session?.module) return waitingCard("Connecting");
  if (session.result && session.clock.atEnd) return resultCard(session.match, session.result);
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
}

const command = guarded(() => {
  const newest = session.clock.buffer.moments.at(-1);
  if (!newest || session.result || performance.now() - session.clock.heardAt > SILENCE_MS) return;
  socket.send(session.codec.encodeCommand(stage.command(input.take(), newest.snapshot)));
});

byId("seat").onchange = ({ target }) => view(target.selectedIndex);
addEventListener("click", ({ target }) => {
  const { seat, code, start: starts } = target.closest("[data-seat], [data-code], [data-start]")?.dataset ?? {};
  if (seat) view(byId("seat").selectedIndex === Number(seat) + 1 ? 0 : Number(seat) + 1);
  if (code) input.tap(code);
  if (starts) start();
});
addEventListener("keydown", (event) => {
  const turn = { BracketLeft: -1, BracketRight: 1 }[event.code];
  if (turn && session?.match.seatViews && !isShortcut(event)) view(byId("seat").selectedIndex + turn);
  if (event.code === "Enter" && input.playing && !session.started) start();
});
setInterval(() => input.playing && command(), COMMAND_MS);
requestAnimationFrame(frame);
