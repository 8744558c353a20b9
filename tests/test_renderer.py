"""The rendered heads and chairs: exact attributes, repeatable pictures, and refused options."""

from dataclasses import fields, replace

import numpy as np
import pytest
from scipy.ndimage import binary_fill_holes

from dslvm_nb.data.face import FGNET
from dslvm_nb.data.grid import condition_angles
from dslvm_nb.render.chairs import chair_grid
from dslvm_nb.render.heads import Head, head_face, head_faces, head_grid, light_directions, random_heads, render_head
from dslvm_nb.render.raster import grid_triangles, rasterise

SMALL = (48, 40)
LIMITS = {f.name: f.metadata["limits"] for f in fields(Head)}
RATIOS = ["aspect_ratio", "eye_distance", "mouth_width", "nose_length"]


def measure(face):
    p = {name: FGNET.point(face.landmarks, name) for name in FGNET.points}
    brow = (p["left_brow"] + p["right_brow"]) / 2
    width, eyes, mouth = (np.linalg.norm(p[f"left_{part}"] - p[f"right_{part}"]) for part in ("edge", "eye", "mouth"))
    height, nose = (np.linalg.norm(brow - p[part]) for part in ("chin", "nose_tip"))
    return [width / height, eyes / width, mouth / width, nose / height]


@pytest.mark.parametrize("name", ["age", *RATIOS])
def test_landmarks_measure_exactly_what_was_set(name):
    for seed, value in enumerate(LIMITS[name]):
        head = replace(Head.random(seed), **{name: value})
        face = head_face(head, size=SMALL, roll=7, zoom=1.1, shift=(0.02, 0.03))
        assert measure(face) == pytest.approx([getattr(head, ratio) for ratio in RATIOS], rel=1e-12)
        assert face.labels == {"age": head.age}


def test_age_leaves_the_eyes_on_the_same_pixels():
    young, old = (head_face(Head(age=age), size=SMALL).landmarks[[31, 36]] for age in (1, 70))
    assert np.allclose(young, old)


def test_landmarks_are_in_the_order_of_fgnet(data):
    def on_the_eyes(points):
        z = points @ [1, 1j]
        return (z - z[31]) / (z[36] - z[31])

    files = sorted((data / "fgnet" / "points").glob("*.pts"))[::10]
    real = np.mean([on_the_eyes(np.loadtxt(file, skiprows=3, max_rows=68)) for file in files], axis=0)
    assert abs(on_the_eyes(head_face(Head(age=16), size=SMALL).landmarks) - real).max() < 0.17


@pytest.mark.filterwarnings("error")
def test_extreme_heads_are_pictures():
    rng = np.random.default_rng(0)
    for _ in range(15):
        head = Head(**{name: rng.choice(limits) for name, limits in LIMITS.items()})
        face = head_face(head, *rng.uniform([-180, -90, -90], [180, 90, 90]), size=SMALL)
        assert face.image.min() >= 0 and face.image.max() <= 1 and face.image.std() > 0.05


@pytest.mark.parametrize("name", LIMITS)
def test_each_trait_changes_the_picture_without_a_jump(name):
    low, high = LIMITS[name]
    start, near, end = (
        render_head(Head(**{name: value}), 30, 20, size=SMALL) for value in (low, low + 1e-3 * (high - low), high)
    )
    assert abs(near - start).sum() < 0.1 * abs(end - start).sum()


def test_a_blend_runs_from_one_head_to_the_other():
    a, b = replace(Head.random(0), age=70), replace(Head.random(1), age=70)
    assert (a.blend(b, 0), a.blend(b, 1)) == (a, b)
    assert all(a.blend(b, t).age == 70 for t in np.linspace(0, 1, 50))
    assert a.blend(b, 0.25).skin_tone == pytest.approx(0.75 * a.skin_tone + 0.25 * b.skin_tone)


def test_a_mesh_of_nearly_level_edges_has_no_cracks():
    rng = np.random.default_rng(0)
    x, y = np.meshgrid(np.linspace(-5, 105, 12), np.linspace(105, -5, 12))
    screen = np.array([x + rng.uniform(-2, 2, x.shape), y + rng.normal(0, 1e-5, y.shape), 0 * x], np.float32)
    pixels, _, _ = rasterise(screen.reshape(3, -1), grid_triangles(12, 12), (100, 100))
    assert sorted(pixels) == list(range(100 * 100))


def test_no_backdrop_shows_through_a_head():
    for head in random_heads(6):
        image = render_head(replace(head, hair_length=0), yaw=20)
        covered = abs(image - image[0, 0]).max(-1) > 1e-9
        assert np.array_equal(binary_fill_holes(covered), covered)


@pytest.mark.parametrize(
    "render",
    [
        lambda seed: head_grid(2, 2, SMALL, seed).images,
        lambda seed: [face.image for face in head_faces(2, SMALL, seed, variation=1)],
        lambda seed: chair_grid(1, (16, 16), seed).images,
    ],
)
def test_the_seed_decides_the_pictures(render):
    assert np.array_equal(render(1), render(1)) and not np.array_equal(render(1), render(2))


def test_lights_are_distinct_mirrored_and_frontal_first():
    for n in range(1, 501):
        lights = light_directions(n)
        assert not lights[0].any() and len(set(map(tuple, lights))) == n
        assert set(map(tuple, lights)) == set(map(tuple, lights * [-1, 1]))


def test_a_grid_holds_the_named_lights_in_grey_or_colour():
    head, lights = Head.random(3), [(0, 0), (35, -20)]
    grid = head_grid([head], lights, SMALL, yaw=15, colour=False)
    assert grid.conditions == ["A+000E+00", "A+035E-20"]
    assert np.array_equal(condition_angles(grid.conditions), lights)
    assert np.allclose(grid.images[0, 1], render_head(head, 35, -20, 15, SMALL) @ [0.299, 0.587, 0.114], atol=1e-6)


def test_chairs_have_62_views_and_stay_in_the_frame():
    grid = chair_grid(20, (24, 24))
    assert grid.images.shape == (20, 62, 24, 24, 3)
    assert [grid.conditions[k] for k in (0, 1, 61)] == ["p020_t000", "p020_t011", "p030_t348"]
    assert grid.images[:, :, :, [0, -1]].min() == 1 and grid.images[:, :, [0, -1]].mean() > 0.99


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Head(age=0), "age"),
        (lambda: Head(mouth_width=np.nan), "mouth_width"),
        (lambda: Head(beard="yes"), "beard"),
        (lambda: Head().blend(Head(), 1.5), "t must"),
        (lambda: Head().blend(3, 0.5), "Expected a Head"),
        (lambda: render_head(3), "Expected a Head"),
        (lambda: render_head(Head(), azimuth=np.inf), "azimuth"),
        (lambda: render_head(Head(), elevation=100), "elevation"),
        (lambda: render_head(Head(), yaw=120), "yaw"),
        (lambda: render_head(Head(), size=96), "size"),
        (lambda: render_head(Head(), size=(96.5, 80)), "size"),
        (lambda: render_head(Head(), size=(10**5, 80)), "size"),
        (lambda: render_head(Head(), colour="grey"), "colour"),
        (lambda: head_face(Head(), zoom=0), "zoom"),
        (lambda: head_face(Head(), shift=0.1), "shift"),
        (lambda: head_grid(0), "n_subjects"),
        (lambda: head_grid([Head()], random_state=1), "no effect"),
        (lambda: head_grid(lights=-1), "lights"),
        (lambda: head_grid(lights=True), "lights"),
        (lambda: head_grid(lights=(35, 20)), "pairs"),
        (lambda: head_grid(1, [(0, 0), (0, 0)]), "repeated"),
        (lambda: head_grid(10**7), "memory"),
        (lambda: head_faces(10**7), "memory"),
        (lambda: head_faces(2, variation=-1), "variation"),
        (lambda: chair_grid(2.5), "n_subjects"),
        (lambda: chair_grid(random_state=-1), "random_state"),
    ],
)
def test_bad_options_are_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
