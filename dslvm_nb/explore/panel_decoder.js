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

// Draws mean + the weighted sum over subjects of k(x, anchors) @ weights @ basis, and leaves the uncertainty in the state for the meter.
function decoder(panel) {
  const node = pictureCanvas(panel);
  const [height, width, channels] = panel.mean.shape;
  const image = blank(node, height, width);
  const draw = (state) => {
    const x = panel.point.map((part) => lookup(part, state.positions)).reduce((a, b) => a.map((value, d) => value + b[d]));
    const k = panel.anchors.map((z) => covariance(panel.kernel, x, z));
    const [shares, between] = subjectWeights(panel.subjects, x);
    const [scores, prior] = [new Float64Array(panel.basis.shape[0]), covariance(panel.kernel, x, x)];
    let variance = between;
    panel.processes.forEach(({ weights, slopes, root, scale, noise }, s) => {
      times(k.map((value) => shares[s] * value), weights, scores);
      if (slopes) times(x.map((value) => shares[s] * value), slopes, scores);
      const white = times(k, root);
      variance += shares[s] ** 2 * (Math.max(scale * prior - dot(white, white), 0) + noise);
    });
    const rgb = times(scores, panel.basis, panel.mean.data.slice());
    for (let pixel = 0, { data } = image; pixel < height * width; pixel++) {
      for (let c = 0; c < 3; c++) data[4 * pixel + c] = 255 * rgb[pixel * channels + (c % channels)];
      data[4 * pixel + 3] = 255;
    }
    node.getContext("2d").putImageData(image, 0, 0);
    state.uncertainty = Math.sqrt(variance);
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

Object.assign(PANELS, { decoder, meter });
