// The page's link holds its tick and seat, as in "#tick=640&seat=3", so that a reload or a bookmark comes back to them.

const WRITE_MS = 350; // browsers refuse a page that rewrites its link much more often

let written = null; // not `location.hash`, which may be a new link that has not been followed yet
let writtenAt = -Infinity;

/** Returns the tick and the seat. Each is null if the link has none that this match could have. */
export function readLink({ seats, seatViews }) {
  const given = new URLSearchParams(location.hash.slice(1));
  const [tick, seat] = ["tick", "seat"].map((name) => (/^\d+$/.test(given.get(name)) ? Number(given.get(name)) : null));
  return { tick, seat: seatViews && seat < seats.length ? seat : null };
}

export function writeLink({ tick, seat }) {
  const parts = [tick >= 1 && `tick=${Math.floor(tick)}`, seat !== null && `seat=${seat}`].filter(Boolean);
  const hash = parts.length ? `#${parts.join("&")}` : "";
  if (hash === written || performance.now() - writtenAt < WRITE_MS) return;
  [written, writtenAt] = [hash, performance.now()];
  history.replaceState(null, "", location.pathname + hash);
}
