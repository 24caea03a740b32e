// The play page's line to its server. Requests go one at a time.
"use strict";

const POLL_MS = 1000;
const SLOW_MS = 4000;

class Connection {
  queue = Promise.resolve();
  waiting = 0;

  constructor(onChange) {
    this.onChange = onChange;
  }

  // The page counts as busy until `task` has ended.
  async track(task) {
    this.waiting++;
    this.onChange();
    try {
      return await task();
    } finally {
      this.waiting--;
      this.onChange();
    }
  }

  inTurn(task) {
    return this.track(() => (this.queue = this.queue.then(task, task)));
  }

  async post(path, body) {
    const headers = { "Content-Type": "application/json" };
    const slow = setTimeout(() => (byId("slow").hidden = false), SLOW_MS);
    try {
      const response = await fetch(`/api/${path}`, {
        method: "POST",
        headers,
        body: JSON.stringify(body),
      });
      return { ...(await response.json()), refused: !response.ok };
    } catch {
      this.reloadWhenServed();
      const error = "The server has stopped. This page goes on when you continue the saved game.";
      return { error, refused: true };
    } finally {
      clearTimeout(slow);
      byId("slow").hidden = true;
    }
  }

  reloadWhenServed() {
    const poll = () => fetch("/", { method: "HEAD" }).then(() => location.reload(), () => {});
    this.polling ??= setInterval(poll, POLL_MS);
  }
}
