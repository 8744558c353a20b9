// Draws every widget from the description that explore/widget.py writes: an anywidget module in Jupyter, and the
// same code on a static page. Python computes frames over the controls' range; this looks them up, blends and draws.

// ---- Unpacking ----

const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

async function unpackFrames({ packed, step, shape, over }) {
  const stream = new Blob([bytesOf(packed)]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const n = planes.length / 4;
  const data = new Float64Array(n);
  for (let i = 0; i < n; i++) {
    const zigzag = planes[i] | (planes[n + i] << 8) | (planes[2 * n + i] << 16) | (planes[3 * n + i] << 24);
    data[i] = step * ((zigzag >>> 1) ^ -(zigzag & 1));
  }
  return { data, shape, over };
}

async function unpack(node) {
  if (node === null || typeof node !== "object") return node;
  if (Array.isArray(node)) return Promise.all(node.map(unpack));
  if (typeof node.packed === "string") return unpackFrames(node);
  if (typeof node.webp === "string") return createImageBitmap(new Blob([bytesOf(node.webp)]));
  return Object.fromEntries(await Promise.all(Object.entries(node).map(async ([k, v]) => [k, await unpack(v)])));
}

// ---- Looking up frames ----

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

// A control's position counts its stops: 2.5 is half way from the third to the fourth.
function positionOf(stops, value) {
  const i = clamp(stops.findLastIndex((stop) => stop <= value), 0, stops.length - 1);
  return i === stops.length - 1 ? i : i + clamp((value - stops[i]) / (stops[i + 1] - stops[i]), 0, 1);
}

function neighbours(position) {
  const below = Math.floor(position);
  return [[below, 1 - (position - below)], [below + 1, position - below]].filter(([, weight]) => weight > 1e-9);
}

const valueAt = (stops, position) => neighbours(position).reduce((sum, [i, weight]) => sum + weight * stops[i], 0);

function lookup({ data, shape, over }, positions) {
  let corners = [[0, 1]];
  over.forEach((name, axis) => {
    corners = corners.flatMap(([at, w]) => neighbours(positions[name]).map(([i, v]) => [at * shape[axis] + i, w * v]));
  });
  const frame = new Float64Array(shape.slice(over.length).reduce((a, b) => a * b, 1));
  for (const [at, weight] of corners) {
    for (let i = 0; i < frame.length; i++) frame[i] += weight * data[at * frame.length + i];
  }
  return frame;
}

// ---- Elements. Strings are appended as text nodes, so a user's labels are never read as HTML. ----

function make(selector, attributes = {}, ...children) {
  const [tag, name] = selector.split(".");
  const isSvg = ["svg", "path"].includes(tag);
  const node = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  if (name) node.classList.add(`dslvm-${name}`);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

function paint(canvas, bitmap) {
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  return canvas;
}

const pixelsOf = (bitmap) =>
  paint(make("canvas"), bitmap).getContext("2d").getImageData(0, 0, bitmap.width, bitmap.height).data;

const blank = (canvas, height, width) => Object.assign(canvas, { height, width }).getContext("2d").createImageData(width, height);

const written = (value, digits) => Number(value.toFixed(digits)).toFixed(digits).replace("-", "−"); // never "-0"

const percent = (value, [low, high]) => `${(100 * (value - low)) / (high - low)}%`;

// ---- Charts. Each part returns its node, and a function that draws it for the present state. ----

const pairs = (xs, ys, first = 0) => Array.from(xs, (x, i) => `${x.toPrecision(6)},${ys[first + i].toPrecision(6)}`);

const OUTLINES = {
  line: (xs, ys) => Array.from({ length: ys.length / xs.length }, (_, k) => `M${pairs(xs, ys, k * xs.length).join("L")}`),
  band: (xs, ys) => [`M${[...pairs(xs, ys), ...pairs(xs, ys, xs.length).reverse()].join("L")}Z`],
  dots: (xs, ys) => pairs(xs, ys).map((point) => `M${point}h1e-4`),
  bars: (xs, ys, { size }) => pairs(xs, ys).map((point) => `M${point}h${size / 2}V0h${-size}V${point.split(",")[1]}Z`),
};

function pathMark(mark) {
  const isFilled = ["band", "bars"].includes(mark.kind);
  const stroke = { stroke: mark.colour, "stroke-width": mark.size, "stroke-dasharray": mark.dashed ? "4 5" : "none" };
  const look = isFilled ? { fill: mark.colour } : { fill: "none", ...stroke };
  const node = make("path", { ...look, opacity: mark.opacity, "data-label": mark.label });
  const outline = (at) => OUTLINES[mark.kind](lookup(mark.x, at), lookup(mark.y, at), mark).join("");
  const moves = mark.x.over.length + mark.y.over.length > 0;
  return { node, draw: ({ positions }) => (moves || !node.hasAttribute("d")) && node.setAttribute("d", outline(positions)) };
}

function shading({ colour, strength }) {
  const node = make("canvas.shading");
  const image = blank(node, ...strength.shape.slice(-2));
  const rgb = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  const { data } = image;
  data.forEach((_, i) => (data[i] = rgb[i % 4]));
  const draw = ({ positions }) => {
    lookup(strength, positions).forEach((value, i) => (data[4 * i + 3] = 255 * value));
    node.getContext("2d").putImageData(image, 0, 0);
  };
  return { node, draw };
}

// A cursor on a chart that sets two controls at once, by pointer or arrow keys.
function cursor([across, up], area, title, widget) {
  const node = make("div.cursor", { tabindex: 0, role: "slider", "aria-label": `${title} (arrow keys)` });
  const last = (name) => widget.controls[name].stops.length - 1;
  const follow = (event) => {
    const box = area.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
    widget.move({ [across]: x * last(across), [up]: y * last(up) });
  };
  area.classList.add("dslvm-pad");
  area.onpointerdown = (event) => {
    event.preventDefault();
    area.setPointerCapture(event.pointerId);
    node.focus({ preventScroll: true });
    follow(event);
  };
  area.onpointermove = (event) => area.hasPointerCapture(event.pointerId) && follow(event);
  node.onkeydown = (event) => {
    const key = { ArrowLeft: [across, -1], ArrowRight: [across, 1], ArrowDown: [up, -1], ArrowUp: [up, 1] }[event.key];
    if (!key) return;
    event.preventDefault();
    widget.move({ [key[0]]: widget.state.positions[key[0]] + key[1] });
  };
  const draw = ({ positions, values }) => {
    node.style.left = percent(positions[across], [0, last(across)]);
    node.style.bottom = percent(positions[up], [0, last(up)]);
    node.setAttribute("aria-valuenow", Math.round((100 * positions[across]) / last(across)));
    node.setAttribute("aria-valuetext", `${values[across].toFixed(2)} across, ${values[up].toFixed(2)} up`);
  };
  return { node, draw };
}

function chart(panel, widget) {
  const { xlim, ylim, title } = panel;
  const marks = panel.marks.map(pathMark);
  const viewBox = `${xlim[0]} ${ylim[0]} ${xlim[1] - xlim[0]} ${ylim[1] - ylim[0]}`;
  const svg = make("svg", { viewBox, preserveAspectRatio: "none", role: "img", "aria-label": title });
  svg.append(...marks.map((mark) => mark.node));
  const area = make("div.area", { style: `aspect-ratio: ${panel.aspect}` });
  const behind = panel.shading ? [shading(panel.shading)] : [];
  const above = panel.cursor ? [cursor(panel.cursor, area, title, widget)] : [];
  const place = (x, y) => ({ style: `left: ${percent(x, xlim)}; bottom: ${percent(y, ylim)}` });
  area.append(
    ...behind.map((part) => part.node),
    svg,
    ...panel.xticks.map(([x, text]) => make("span.xtick", place(x, ylim[0]), text)),
    ...panel.yticks.map(([y, text]) => make("span.ytick", place(xlim[0], y), text)),
    ...panel.thumbnails.map(([x, y, bitmap]) => paint(make("canvas.thumbnail", place(x, y)), bitmap)),
    ...above.map((part) => part.node),
  );
  const swatch = ({ kind, colour, opacity }) => make(`i.key-${kind}`, { style: `background: ${colour}; opacity: ${opacity}` });
  const keys = panel.marks.filter((mark) => mark.label).map((mark) => make("span", {}, swatch(mark), mark.label));
  const node = make("div.chart", {}, area, make("div.xlabel", {}, panel.xlabel), make("div.legend", {}, ...keys));
  return { node, draw: (state) => [...behind, ...marks, ...above].forEach((part) => part.draw(state)) };
}

// ---- Pictures ----

const pictureCanvas = ({ title }) => make("canvas.picture", { role: "img", "aria-label": title });

function picture(panel) {
  const node = pictureCanvas(panel);
  const chosen = (positions) => panel.over.reduce((images, name) => images[Math.round(positions[name])], panel.images);
  return { node, draw: ({ positions }) => paint(node, chosen(positions)) };
}

const PANELS = { chart, picture }; // each panel_*.js adds its own

// ---- Controls and readouts ----

function slider({ name, label, stops, start, between, digits, marked }, widget) {
  const input = make("input", { type: "range", min: 0, max: (stops.length - 1) * between, "aria-label": label });
  const shown = make("span.value");
  if (marked) input.style.setProperty("--mark", positionOf(stops, start) / (stops.length - 1));
  input.oninput = () => widget.move({ [name]: input.valueAsNumber / between });
  // A touch moves the thumb at once. If it turns out to be a scroll, the browser cancels it, and the thumb goes back.
  input.onpointerdown = () => {
    const before = widget.state.positions[name];
    input.onpointercancel = () => widget.move({ [name]: before });
  };
  const draw = ({ positions, values }) => {
    input.value = Math.round(positions[name] * between);
    input.style.setProperty("--filled", percent(input.value, [0, input.max]));
    shown.textContent = written(values[name], digits);
    input.setAttribute("aria-valuetext", shown.textContent);
  };
  return { node: make("label.slider", {}, make("span", {}, label), shown, input), draw };
}

function choice({ name, label, texts, thumbnails }, widget) {
  const group = `dslvm-${Math.random()}`; // radio buttons are grouped by name across the whole page
  const inputs = texts.map((text) => make("input", { type: "radio", name: group, "aria-label": text }));
  inputs.forEach((input, i) => (input.oninput = () => widget.move({ [name]: i })));
  const look = (i) => (thumbnails.length ? paint(make("canvas"), thumbnails[i]) : make("span", {}, texts[i]));
  const options = make("div.options", {}, ...inputs.map((input, i) => make("label", { title: texts[i] }, input, look(i))));
  const node = make("div.choice", { role: "radiogroup", "aria-label": label }, make("span", {}, label), options);
  return { node, draw: ({ positions }) => (inputs[Math.round(positions[name])].checked = true) };
}

const CONTROLS = { slider, choice };

function readout({ label, value, digits }) {
  const shown = make("b");
  const draw = ({ positions }) => (shown.textContent = written(lookup(value, positions)[0], digits));
  return { node: make("span.readout", { "data-label": label }, label, " ", shown), draw };
}

// ---- The widget ----

async function render({ model, el }) {
  const spec = await unpack(model.get("_spec"));
  const controls = Object.fromEntries(spec.controls.map((control) => [control.name, control]));
  const mapValues = (object, f) => Object.fromEntries(Object.entries(object).map(([key, v]) => [key, f(v, key)]));
  const send = (values) => {
    model.set("values", { ...model.get("values"), ...values });
    model.save_changes();
  };
  const toValue = (position, name) => valueAt(controls[name].stops, clamp(position, 0, controls[name].stops.length - 1));
  const widget = { controls, state: null, move: (positions) => send(mapValues(positions, toValue)) };

  const panels = spec.panels.map((panel) => PANELS[panel.kind](panel, widget));
  const inputs = spec.controls.filter(({ kind }) => kind in CONTROLS).map((control) => CONTROLS[control.kind](control, widget));
  const readouts = spec.readouts.map(readout);
  const figures = spec.panels.map(({ title, width }, i) =>
    make("div.panel", { style: `--width: ${width}` }, make("div.title", {}, title), panels[i].node),
  );
  const group = (selector, parts) => make(selector, {}, ...parts.map((part) => part.node));
  const reset = make("button.reset", { type: "button" }, "Reset");
  reset.onclick = () => send(mapValues(controls, (control) => control.start));
  const root = make(
    "div.widget",
    { role: "group", "aria-label": spec.title },
    make("div.panels", {}, ...figures, group("div.readouts", readouts), group("div.controls", inputs)),
    make("div.caption", {}, make("span", {}, make("b", {}, spec.title), ". ", spec.caption), reset),
  );
  // JupyterLab takes the arrow keys from any control that does not carry this mark itself.
  for (const control of root.querySelectorAll("input, button, [tabindex]")) control.dataset.lmSuppressShortcuts = "true";

  const draw = () => {
    const values = model.get("values");
    widget.state = { values, positions: mapValues(controls, ({ stops }, name) => positionOf(stops, values[name])) };
    for (const part of [...panels, ...readouts, ...inputs]) part.draw(widget.state);
    root.dataset.values = JSON.stringify(values);
  };
  draw();
  model.on("change:values", draw);
  el.append(root);
  return () => model.off("change:values", draw);
}

// ---- On a page, with or without a kernel ----

// Each copy of this script meets the others here. A widget's page and its Jupyter model may arrive in either order.
function meeting(key) {
  const meetings = (globalThis.dslvmMeetings ??= {});
  if (!meetings[key]) {
    let arrive;
    meetings[key] = { model: new Promise((resolve) => (arrive = resolve)), arrive };
  }
  return meetings[key];
}

// Plays the part of Jupyter's model, and keeps in step with the real one if that arrives.
function standIn(state) {
  let redraw, live;
  meeting(state._key).model.then((model) => {
    live = model;
    const follow = () => {
      state.values = live.get("values");
      redraw?.();
    };
    live.on("change:values", follow);
    follow();
  });
  const saveChanges = () => {
    if (!live) return redraw();
    live.set("values", state.values);
    live.save_changes();
  };
  const set = (key, value) => (state[key] = value);
  return { get: (key) => state[key], set, save_changes: saveChanges, on: (_, listener) => (redraw = listener) };
}

export function renderStatic() {
  for (const script of document.querySelectorAll("script.dslvm-state")) {
    render({ model: standIn(JSON.parse(script.textContent)), el: script.parentElement });
    script.previousElementSibling.remove(); // the note for readers whose scripts do not run
    script.remove();
  }
}

export default { initialize: ({ model }) => meeting(model.get("_key")).arrive(model), render };
