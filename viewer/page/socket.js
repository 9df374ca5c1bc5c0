// This is the WebSocket to the bridge. It connects again by itself.

const RETRY_MS = 1000;

export class Socket {
  #socket;
  #listener;
  #finished = false;

  /** The listener gets `message(object)`, `moments(data)` and `lost()`. */
  constructor(listener) {
    this.#listener = listener;
    this.#connect();
  }

  sendMessage(message) {
    this.send(JSON.stringify(message));
  }

  send(data) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(data);
  }

  #connect() {
    this.#socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onmessage = ({ data }) => {
      if (typeof data !== "string") return this.#listener.moments(data);
      const message = JSON.parse(data);
      this.#finished ||= message.kind === "problem" && message.final;
      this.#listener.message(message);
    };
    this.#socket.onclose = () => {
      if (!this.#finished && this.#listener.lost()) setTimeout(() => this.#connect(), RETRY_MS);
    };
  }
}
