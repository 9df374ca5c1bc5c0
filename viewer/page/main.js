// Ties the page together: the bridge's messages, the frame loop, and a player's commands.

import { problemCard, resultCard, startCard, waitingCard } from "./cards.js";
import { byId, fill, h } from "./dom.js";
import { Codec } from "./fusewire-codec.js";
import { controls, showHud } from "./hud.js";
import { Input, isShortcut } from "./input.js";
import { Inspector } from "./inspector.js";
import { seatName } from "./kit.js";
import { Link } from "./link.js";
import { Live } from "./live.js";
import { Replay } from "./replay.js";
import { Stage } from "./stage.js";
import { KEYS, Transport } from "./transport.js";

const COMMAND_MS = 16;
const SILENCE_MS = 250; // with no snapshot for this long, commands would only pile up
const LONGEST_FRAME_SECONDS = 0.25; // a replay does not run on in a hidden tab
const LOST = "The connection to fusewire is lost. If the command has ended, run it again and open its new link.";

const stage = new Stage(byId("arena"));
const input = new Input(byId("arena"), stage.camera);
const inspector = new Inspector();
let show = null; // one match, from its greeting on
let problem = null; // from the bridge
let fault = null; // of this page. One that belongs to a reel ends with a seek.
let lastFrame = 0;

const link = new Link({
  message(message) {
    if (message.kind === "greeting") guarded(begin)(message);
    else if (message.kind === "problem") problem = message.text;
    else if (message.kind === "result") [show.result, show.clock.over] = [message, true];
  },
  moments: guarded((buffer) => show.clock.receive(buffer)),
  /** Returns whether to try again. `play` ends with its match, and that is no loss. */
  lost() {
    if (show?.result && show.clock instanceof Live) return false;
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
      fault = { text, reel: show?.module && show.clock.reel };
    }
  };
}

async function begin(match) {
  const codec = new Codec(match.schema);
  const clock = match.lastTick === null ? new Live(match, codec, link) : new Replay(match, codec);
  const begun = { match, codec, schema: codec.schema, clock, module: null, result: null };
  [show, problem, fault, input.playing] = [begun, null, null, match.mySeat !== null];
  if (clock instanceof Live && !input.playing) start();
  describe(match);
  begun.module = (await import(`./${match.game.renderer ?? "plain.js"}`)).default;
  if (clock instanceof Replay) {
    begun.transport = new Transport(clock, match);
    await begun.transport.survey(begun.module, begun.schema);
  }
}

function start() {
  show.started = true;
  link.tell({ kind: "start" });
}

function describe({ game, source, seats, eyes, lastTick, warning }) {
  const mode = input.playing ? "playing" : lastTick === null ? "live" : "replay";
  document.title = `${source} · Fusewire`;
  document.body.dataset.mode = mode;
  fill(byId("mode"), mode);
  fill(byId("source"), source);
  byId("eyes").hidden = !eyes;
  fill(
    byId("seat"),
    h("option", null, "Everything"),
    seats.map(({ seat }) => h("option", null, seatName(seats, seat))),
  );
  byId("seat").selectedIndex = 0;
  const watching = [mode === "replay" && KEYS, eyes && "[ ]: seat", "Wheel: zoom; Drag: pan"]
    .filter(Boolean)
    .join("; ");
  const keys = input.playing ? game.controls : watching;
  fill(byId("warning"), warning);
  fill(byId("controls"), h("h2", null, "Controls"), controls(keys));
}

/** By its place in the list of views, where 0 is the spectator's. */
function look(place) {
  const count = byId("seat").length;
  byId("seat").selectedIndex = (place + count) % count;
  show.clock.look(byId("seat").selectedIndex ? byId("seat").selectedIndex - 1 : null);
}

const draw = guarded((seconds) => {
  show.clock.advance(seconds);
  show.transport?.show();
  const drawn = stage.draw(show);
  if (drawn !== show.drawn) showHud(drawn?.hud ?? {}, { seat: drawn?.moment.snapshot.seat, eyes: show.match.eyes });
  show.drawn = drawn;
  if (!input.playing || !show.match.game.renderer) inspector.show(show.drawn, show);
});

function card() {
  if (fault?.reel && fault.reel !== show.clock.reel) fault = null;
  const trouble = problem ?? fault?.text ?? show?.clock.problem;
  if (trouble) return problemCard(trouble);
  if (!show?.module) return waitingCard("Connecting");
  if (show.result && show.clock.atEnd) return resultCard(show.match, show.result);
  if (show.drawn) return null;
  if (show.clock instanceof Replay) return show.clock.seat !== null && waitingCard("This seat was sent nothing here");
  return show.started ? waitingCard("Waiting for the match to start") : startCard(show.match);
}

function frame(now) {
  requestAnimationFrame(frame);
  if (show?.module) draw(Math.min((now - lastFrame) / 1000, LONGEST_FRAME_SECONDS));
  lastFrame = now;
  fill(byId("card"), card());
}

const command = guarded(() => {
  const newest = show.clock.reel.moments.at(-1);
  if (!newest || show.result || performance.now() - show.clock.heardAt > SILENCE_MS) return;
  link.send(show.codec.encodeCommand(stage.command(input.take(), newest.snapshot)));
});

byId("seat").onchange = ({ target }) => look(target.selectedIndex);
addEventListener("click", ({ target }) => {
  const { seat, code, start: starts } = target.closest("[data-seat], [data-code], [data-start]")?.dataset ?? {};
  if (seat) look(byId("seat").selectedIndex === Number(seat) + 1 ? 0 : Number(seat) + 1);
  if (code) input.tap(code);
  if (starts) start();
});
addEventListener("keydown", (event) => {
  const turn = { BracketLeft: -1, BracketRight: 1 }[event.code];
  if (turn && show?.match.eyes && !isShortcut(event)) look(byId("seat").selectedIndex + turn);
  if (event.code === "Enter" && input.playing && !show.started) start();
});
setInterval(() => input.playing && command(), COMMAND_MS);
requestAnimationFrame(frame);
