// The face editor's panel. It is joined to the end of widget.js, and uses its helpers.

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

// Adds to `sum` a picture read at the same place in its own triangles, whose corners are listed in `at`.
function addWarped(sum, weight, source, at, { width, height, owner, us, vs }, skipped) {
  for (let pixel = 0; pixel < owner.length; pixel++) {
    if (skipped?.[owner[pixel]]) continue;
    const t = 6 * owner[pixel], u = us[pixel], v = vs[pixel];
    let x = at[t] + u * (at[t + 2] - at[t]) + v * (at[t + 4] - at[t]);
    let y = at[t + 1] + u * (at[t + 3] - at[t + 1]) + v * (at[t + 5] - at[t + 1]);
    x = x < 0 ? 0 : x < width - 1 ? x : width - 1.001;
    y = y < 0 ? 0 : y < height - 1 ? y : height - 1.001;
    const right = x - (x | 0), lower = weight * (y - (y | 0)), upper = weight - lower;
    const w00 = upper * (1 - right), w01 = upper * right, w10 = lower * (1 - right), w11 = lower * right;
    const i = 4 * ((y | 0) * width + (x | 0)), j = i + 4 * width, out = 4 * pixel;
    sum[out] += w00 * source[i] + w01 * source[i + 4] + w10 * source[j] + w11 * source[j + 4];
    sum[out + 1] += w00 * source[i + 1] + w01 * source[i + 5] + w10 * source[j + 1] + w11 * source[j + 5];
    sum[out + 2] += w00 * source[i + 2] + w01 * source[i + 6] + w10 * source[j + 2] + w11 * source[j + 6];
    sum[out + 3] = 255;
  }
}

// Blends pictures with their landmarks lined up. Frame 0 is the original; each control adds its frame's change.
// Outside the face the frames do not line up, so only the largest change is drawn there.
function blend(panel) {
  const node = pictureCanvas(panel);
  const { width, height } = panel.images[0];
  const [image, n] = [blank(node, height, width), width * height];
  const sources = panel.images.map(pixelsOf);
  const meshes = sources.map((_, k) => lookup(panel.meshes, { frame: k }));
  const listed = meshes.map((mesh) => Float64Array.from(corners(mesh, panel.triangles.flat())));
  const places = { width, height, owner: new Int32Array(n), us: new Float64Array(n), vs: new Float64Array(n) };
  const sum = new Float64Array(4 * n);
  const outsideFace = panel.triangles.map((triangle) => triangle.some((point) => point >= panel.landmarks));
  const draw = ({ positions }) => {
    const changes = panel.tracks.map(([name, track]) => neighbours(positions[name]).map(([i, w]) => [track[i], w]));
    const moves = changes.map((parts) => meshes[0].map((x, i) => parts.reduce((to, [k, w]) => to + w * meshes[k][i], -x)));
    const sizes = moves.map((move) => Math.hypot(...move));
    const [largest] = changes.splice(sizes.indexOf(Math.max(...sizes)), 1);
    locate(meshes[0].map((x, i) => moves.reduce((to, move) => to + move[i], x)), panel.triangles, places);
    sum.fill(0);
    for (const [k, weight] of largest) addWarped(sum, weight, sources[k], listed[k], places);
    const others = changes.flat().filter(([k]) => k);
    if (others.length) others.push([0, -others.reduce((total, [, weight]) => total + weight, 0)]);
    for (const [k, weight] of others) addWarped(sum, weight, sources[k], listed[k], places, outsideFace);
    image.data.set(sum);
    node.getContext("2d").putImageData(image, 0, 0);
  };
  return { node, draw };
}

PANELS.blend = blend;
