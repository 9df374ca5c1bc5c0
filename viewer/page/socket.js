// This is the WebSocket to the bridge. It connects again by itself, until the bridge says that there is no more to come.

const RETRY_MS = 1000;
const DEAD_MS = 12_000; // of silence. The bridge sends heartbeats, since a broken tunnel may never close the socket.

export class Socket {
  #socket;
  #listener;
  #finished = false;
  #watchdog;

  /** The listener gets `message(object)`, `moments(data)` and `lost()`. */
  constructor(listener) {
    this.#listener = listener;
    this.#connect();
  }

  get isOpen() {
    return this.#socket.readyState === WebSocket.OPEN && !this.#finished;
  }

  sendMessage(message) {
    this.send(JSON.stringify(message));
  }

  send(data) {
    if (this.isOpen) this.#socket.send(data);
  }

  #connect() {
    this.#socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onclose = () => this.#drop();
    this.#socket.onmessage = ({ data }) => {
      this.#watch();
      if (typeof data !== "string") return this.#listener.moments(data);
      const message = JSON.parse(data);
      this.#finished ||= Boolean(message.final);
      this.#listener.message(message);
    };
    this.#watch();
  }

  #watch() {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.#drop(), DEAD_MS);
  }

  #drop() {
    clearTimeout(this.#watchdog);
    Object.assign(this.#socket, { onclose: null, onmessage: null }).close();
    if (this.#finished) return;
    this.#listener.lost();
    setTimeout(() => this.#connect(), RETRY_MS);
  }
}
