// The play page's line to its server. Requests go one at a time.
"use strict";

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
    try {
      const response = await fetch(`/api/${path}`, {
        method: "POST",
        headers,
        body: JSON.stringify(body),
      });
      return { ...(await response.json()), refused: !response.ok };
    } catch {
      return { error: "The server has stopped.", refused: true };
    }
  }
}
