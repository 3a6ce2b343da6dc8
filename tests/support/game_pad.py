"""A game pad for a page. `plug(true)` connects it, and `use(moves)` presses and pushes."""

GAME_PAD = """
const pad = {index: 0, connected: true, mapping: "standard", axes: [0, 0], buttons: []};
pad.buttons = Array.from({length: 16}, () => ({pressed: false}));
let polled = () => {};
navigator.getGamepads = () => (setTimeout(polled), [pad]);
const poll = () => new Promise((resolve) => (polled = resolve));
const PUSHES = {left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1]};
window.use = async (moves) => {
  for (const move of moves) {
    await poll();
    if (PUSHES[move]) pad.axes = PUSHES[move];
    else pad.buttons[move].pressed = true;
    await poll();
    await poll();
    pad.axes = [0, 0];
    pad.buttons.forEach((button) => (button.pressed = false));
    await poll();
  }
};
window.plug = (connected) => {
  pad.connected = connected;
  if (connected) dispatchEvent(Object.assign(new Event("gamepadconnected"), {gamepad: pad}));
};
"""
"""Stands in for the Gamepad API: a headless browser has no game pad."""
