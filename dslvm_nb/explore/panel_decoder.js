// The latent explorer's panels. They are joined to the end of widget.js, and use its helpers.

// Repeated from Python: Kernel in latent/decoder.py, between x and z.
function covariance({ shared, private: own, linear, offset, variance, roughness }, x, z) {
  const sum = (term) => x.reduce((total, _, d) => total + term(d), 0);
  const correlation = (alpha, rough) => {
    const squared = sum((d) => alpha[d] * (x[d] - z[d]) ** 2);
    return Math.exp(-squared / (1 + Math.sqrt(1 + rough * squared)));
  };
  return variance * (correlation(shared, roughness) + sum((d) => linear[d] * x[d] * z[d]) + offset) * correlation(own, 0);
}

function times(vector, { data, shape: [, columns] }, result = new Float64Array(columns)) {
  vector.forEach((weight, row) => {
    for (let i = 0, at = row * columns; i < columns; i++, at++) result[i] += weight * data[at];
  });
  return result;
}

const dot = (a, b) => a.reduce((total, value, i) => total + value * b[i], 0);

// Repeated from Python: each subject's weight in Decoder, and the variance of being between subjects.
function subjectWeights({ points, alpha, inverse, spread }, x) {
  const likeness = points.map((z) => Math.exp(-Math.sqrt(dot(alpha, x.map((value, d) => (value - z[d]) ** 2)))));
  const weights = times(likeness, inverse);
  const missing = weights.reduce((total, weight) => total - weight, 1);
  return [weights.map((weight) => weight + missing / points.length), spread * Math.max(1 - dot(weights, likeness), 0)];
}

// A handle that snaps takes the frame of its nearest setting.
const nearest = (part, positions) => lookup(part, Object.fromEntries(part.over.map((name) => [name, Math.ceil(positions[name] - 0.5)])));

// Repeated from Python: displaced in pictures/flow.py, but always bilinear. The source holds every `stride`-th pixel.
function displaced({ data, shape: [rows, columns, channels] }, moves, share, [height, width], stride = 1) {
  const result = new Float32Array(height * width * channels);
  for (let y = 0, pixel = 0; y < height; y++) {
    for (let x = 0; x < width; x++, pixel++) {
      const across = clamp((x + share * moves[2 * pixel]) / stride, 0, columns - 1.001);
      const down = clamp((y + share * moves[2 * pixel + 1]) / stride, 0, rows - 1.001);
      const u = across - (across | 0), v = down - (down | 0);
      for (let c = 0, at = ((down | 0) * columns + (across | 0)) * channels; c < channels; c++, at++) {
        const below = at + columns * channels;
        const top = data[at] + u * (data[at + channels] - data[at]);
        result[pixel * channels + c] = top + v * (data[below] + u * (data[below + channels] - data[below]) - top);
      }
    }
  }
  return result;
}

// The mean of `side` values in a row, which lie `step` apart.
function blurred(values, side, step) {
  const [result, last] = [new Float32Array(values.length), values.length - 1];
  for (let i = 0; i <= last; i++) {
    for (let k = -(side >> 1); k <= side >> 1; k++) result[i] += values[clamp(i + k * step, 0, last)] / side;
  }
  return result;
}

// Repeated from Python: Flows.picture in pictures/flow.py.
function between(first, second, t, flows, { stride, width: side, agreed }, shape) {
  const [height, width, channels] = shape;
  const [result, total] = [new Float32Array(first.length), new Float32Array(height * width)];
  for (const [flow, done, sign] of [[flows[0], t, 1], [flows[1], 1 - t, -1]]) {
    let moves = new Float32Array(2 * total.length);
    for (let round = 0; round < 3; round++) moves = displaced(flow, moves, -done, shape, stride);
    const a = displaced({ data: first, shape }, moves, -sign * t, shape);
    const b = displaced({ data: second, shape }, moves, sign * (1 - t), shape);
    const squared = new Float32Array(total.length);
    for (let i = 0; i < a.length; i++) squared[(i / channels) | 0] += (a[i] - b[i]) ** 2 / channels;
    const weights = blurred(blurred(squared, side, 1), side, width).map((value) => (1 - done) / (value + agreed));
    for (let i = 0; i < a.length; i++) result[i] += weights[(i / channels) | 0] * (a[i] + t * (b[i] - a[i]));
    for (let i = 0; i < total.length; i++) total[i] += weights[i];
  }
  for (let i = 0; i < result.length; i++) result[i] /= total[(i / channels) | 0];
  return result;
}

// The picture is mean + the weighted sum over subjects of k(x, anchors) @ weights @ basis.
function plainPicture(panel, x, k, shares) {
  const scores = new Float64Array(panel.basis.shape[0]);
  panel.processes.forEach(({ weights, slopes }, s) => {
    if (!shares[s]) return;
    times(k.map((value) => shares[s] * value), weights, scores);
    if (slopes) times(x.map((value) => shares[s] * value), slopes, scores);
  });
  return times(scores, panel.basis, panel.mean.data.slice());
}

function movingPicture(panel, x, k, positions) {
  const { numbers, stops, flows } = panel.morphs;
  const [a, b, t, pair] = stops[nearest(numbers, positions)[0]];
  const subject = (s) => plainPicture(panel, x, k, panel.processes.map((_, other) => Number(other === s)));
  if (pair === null) return subject(t ? b : a);
  return between(subject(a), subject(b), t, flows[pair], panel.morphs, panel.mean.shape);
}

// Draws the picture at the handles' point, and leaves the uncertainty in the state for the meter.
function decoder(panel) {
  const node = pictureCanvas(panel);
  const [height, width, channels] = panel.mean.shape;
  const image = blank(node, height, width);
  const draw = (state) => {
    const parts = panel.point.map(({ table, snaps }) => (snaps ? nearest : lookup)(table, state.positions));
    const x = parts.reduce((a, b) => a.map((value, d) => value + b[d]));
    const k = panel.anchors.map((z) => covariance(panel.kernel, x, z));
    const [shares, amongSubjects] = subjectWeights(panel.subjects, x);
    const prior = covariance(panel.kernel, x, x);
    const variances = panel.processes.map(({ root, scale, noise }) => {
      const white = times(k, root);
      return Math.max(scale * prior - dot(white, white), 0) + noise;
    });
    const rgb = panel.morphs ? movingPicture(panel, x, k, state.positions) : plainPicture(panel, x, k, shares);
    for (let pixel = 0, { data } = image; pixel < height * width; pixel++) {
      for (let c = 0; c < 3; c++) data[4 * pixel + c] = 255 * rgb[pixel * channels + (c % channels)];
      data[4 * pixel + 3] = 255;
    }
    node.getContext("2d").putImageData(image, 0, 0);
    state.uncertainty = Math.sqrt(amongSubjects + dot(shares.map((share) => share ** 2), variances));
  };
  return { node, draw };
}

// The same for a decoder that turns, whose pictures Python has drawn.
function stills(panel) {
  const node = pictureCanvas(panel);
  const draw = (state) => {
    const i = panel.numbers.reduce((before, part, j) => before * panel.counts[j] + nearest(part, state.positions)[0], 0);
    paint(node, panel.images[i]);
    state.uncertainty = panel.doubts[i];
  };
  return { node, draw };
}

function meter({ title, text }) {
  const [bar, shown] = [make("div.meter", { role: "meter", "aria-label": title }), make("b")];
  const draw = ({ uncertainty }) => {
    shown.textContent = `${(100 * uncertainty).toFixed(0)}%`;
    bar.style.setProperty("--filled", shown.textContent);
    bar.setAttribute("aria-valuenow", Math.min(100, 100 * uncertainty).toFixed(2));
  };
  return { node: make("div", {}, bar, make("div.note", {}, shown, " ", text)), draw };
}

Object.assign(PANELS, { decoder, stills, meter });
