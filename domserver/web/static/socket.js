// As much of Socket.IO as a page needs: it listens, over a websocket, and reconnects.

const MAX_PAUSE_MS = 10000;

// `handlers` has one function for each event, and `connect` and `disconnect`.
export function listen(path, auth, handlers, pauseMs = 500) {
  const origin = location.origin.replace(/^http/, "ws");
  const socket = new WebSocket(`${origin}${path}?EIO=4&transport=websocket`);
  let patienceMs = MAX_PAUSE_MS;
  let watchdog = setTimeout(reconnect, patienceMs);

  function reconnect() {
    clearTimeout(watchdog);
    socket.onclose = socket.onmessage = null;
    socket.close();
    handlers.disconnect();
    // At random, so that a restarted server is not met by every browser at once.
    const next = Math.min(2 * pauseMs, MAX_PAUSE_MS);
    setTimeout(listen, pauseMs * (0.5 + Math.random()), path, auth, handlers, next);
  }

  socket.onclose = reconnect;
  socket.onmessage = ({ data }) => {
    if (data.startsWith("0")) {
      const { pingInterval, pingTimeout } = JSON.parse(data.slice(1));
      patienceMs = pingInterval + pingTimeout;
      socket.send(`40${JSON.stringify(auth)}`);
    } else if (data === "2") {
      socket.send("3");
    } else if (data.startsWith("40")) {
      pauseMs = 500;
      handlers.connect();
    } else if (data.startsWith("42")) {
      const [event, message] = JSON.parse(data.slice(2));
      handlers[event]?.(message);
    }
    // A pulled cable closes nothing: only the missing pings tell.
    clearTimeout(watchdog);
    watchdog = setTimeout(reconnect, patienceMs);
  };
}
