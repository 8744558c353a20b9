// The face editor's panel. It is joined to the end of widget.js, and uses its helpers and the decoder panel's `cubicTaps`.

const corners = (mesh, triangle) => triangle.flatMap((point) => [mesh[2 * point], mesh[2 * point + 1]]);

// For each pixel: the triangle (a, b, c) of the mesh that covers it, and the u, v for which it is a + u (b - a) + v (c - a).
function locate(mesh, triangles, { width, height, owner, us, vs }) {
  const span = (last, ...ends) => [Math.max(0, Math.ceil(Math.min(...ends))), Math.min(last, Math.max(...ends))];
  triangles.forEach((triangle, t) => {
    const [ax, ay, bx, by, cx, cy] = corners(mesh, triangle);
    const area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay);
    const [[left, right], [top, bottom]] = [span(width - 1, ax, bx, cx), span(height - 1, ay, by, cy)];
    for (let y = top; y <= bottom; y++) {
      for (let x = left, pixel = y * width + left; x <= right; x++, pixel++) {
        const u = ((x - ax) * (cy - ay) - (cx - ax) * (y - ay)) / area;
        const v = ((bx - ax) * (y - ay) - (x - ax) * (by - ay)) / area;
        if (u >= -1e-6 && v >= -1e-6 && u + v <= 1 + 1e-6) (owner[pixel] = t), (us[pixel] = u), (vs[pixel] = v);
      }
    }
  });
}

// Draws in `out` the picture `source`, read at the same place in its own triangles, whose corners are listed in `at`.
function drawWarped(out, source, at, { width, height, owner, us, vs }) {
  const [columns, rows, across, down] = [new Int32Array(4), new Int32Array(4), new Float64Array(4), new Float64Array(4)];
  for (let pixel = 0; pixel < owner.length; pixel++) {
    const t = 6 * owner[pixel], u = us[pixel], v = vs[pixel];
    cubicTaps(at[t] + u * (at[t + 2] - at[t]) + v * (at[t + 4] - at[t]), width, 4, across, columns);
    cubicTaps(at[t + 1] + u * (at[t + 3] - at[t + 1]) + v * (at[t + 5] - at[t + 1]), height, 4 * width, down, rows);
    let red = 0, green = 0, blue = 0;
    for (let j = 0; j < 4; j++) {
      for (let k = 0; k < 4; k++) {
        const i = rows[j] + columns[k], weight = down[j] * across[k];
        (red += weight * source[i]), (green += weight * source[i + 1]), (blue += weight * source[i + 2]);
      }
    }
    (out[4 * pixel] = red), (out[4 * pixel + 1] = green), (out[4 * pixel + 2] = blue), (out[4 * pixel + 3] = 255);
  }
}

const NO_CHANGE = 128; // the grey about which a change of colour is stored

// Each control's track holds, for each stop, how it moves the mesh and perhaps how it recolours the photo. They add.
function blend(panel) {
  const node = pictureCanvas(panel);
  const { width, height } = panel.images;
  const [image, photo, n] = [blank(node, height, width), pixelsOf(panel.images), width * height];
  const tracks = panel.tracks.map((track) => ({ ...track, colours: track.colours.map((change) => change && pixelsOf(change)) }));
  const atRest = Float64Array.from(corners(panel.mesh, panel.triangles.flat()));
  const places = { width, height, owner: new Int32Array(n), us: new Float64Array(n), vs: new Float64Array(n) };
  const recoloured = new Float32Array(4 * n);
  const draw = ({ positions }) => {
    const mesh = Float64Array.from(panel.mesh);
    recoloured.set(photo);
    for (const { name, moves, colours } of tracks) {
      lookup(moves, positions).forEach((move, i) => (mesh[i] += move));
      for (const [stop, weight] of neighbours(positions[name])) {
        const change = colours[stop] ?? [];
        for (let i = 0; i < change.length; i++) recoloured[i] += weight * (change[i] - NO_CHANGE);
      }
    }
    locate(mesh, panel.triangles, places);
    drawWarped(image.data, recoloured, atRest, places);
    node.getContext("2d").putImageData(image, 0, 0);
  };
  return { node, draw };
}

PANELS.blend = blend;
