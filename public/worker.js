// Hosts the simulator. It works one slice at a time, and reads the page's messages between slices.

importScripts(`warpscope-worker.js${location.search}`);

/** @param {Uint8Array} bytes A view of the simulator's own memory. */
self.postReply = (bytes) => {
  const copy = bytes.slice();
  postMessage(copy, [copy.buffer]);
};

/** @type {Uint8Array[]} */
const inbox = [];
onmessage = ({ data }) => inbox.push(data);

function serve() {
  const simulator = new wasm_bindgen.Simulator();
  // A message to itself gives the others their turn, without the delay of a timer.
  const turns = new MessageChannel();
  let working = false;
  const askForTurn = () => {
    working = true;
    turns.port2.postMessage(null);
  };
  turns.port1.onmessage = () => {
    inbox.splice(0).forEach((request) => simulator.receive(request));
    working = false;
    if (simulator.work()) askForTurn();
  };
  onmessage = ({ data }) => {
    inbox.push(data);
    if (!working) askForTurn();
  };
  postMessage(simulator.build());
  askForTurn();
}

wasm_bindgen({ module_or_path: `warpscope-worker_bg.wasm${location.search}` })
  .then(serve)
  .catch(reportError);
