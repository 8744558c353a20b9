"""Landmark files, schemes, label tables, and the folders that hold them."""

import numpy as np
import pytest
from PIL import ExifTags, Image

from dslvm_nb import Head, head_face
from dslvm_nb.data.face import FGNET, IBUG68, LONDON, Face, Scheme
from dslvm_nb.data.labels import read_labels
from dslvm_nb.data.landmarks import WRITTEN_ENDINGS, read_landmarks, write_landmarks
from dslvm_nb.data.read_faces import read_faces
from dslvm_nb.data.recognise import PLACES, SKETCH, recognise, scheme_of

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
BLANK = np.zeros((96, 80), np.uint8)


def shape(scheme=FGNET):
    """Landmarks of a face that fits in BLANK."""
    points = np.random.default_rng(0).uniform([-0.6, 0], [0.6, 1], (scheme.n_points, 2))
    points[PLACES[scheme.name]] = SKETCH[:, :2]
    return (30 * points + [38, 30]).round(2)


def put(folder, photo, marks, landmarks=None, image=BLANK, **options):
    for name in (photo, marks):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image).save(folder / photo, **options)
    write_landmarks(folder / marks, shape() if landmarks is None else landmarks)


def dlib_xml(photos):
    """The list of these photos' faces, as dlib writes it."""
    text = "<?xml version='1.0' encoding='ISO-8859-1'?><dataset><name>Faces</name><images>"
    for name, faces in photos.items():
        boxes = ("".join(f"<part name='{i:02}' x='{x}' y='{y}'/>" for i, (x, y) in enumerate(face)) for face in faces)
        text += f"<image file='{name}'>" + "".join(f"<box>{parts}</box>" for parts in boxes) + "</image>"
    return text + "</images></dataset>"


def saved(folder, name, text):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


@pytest.mark.parametrize(
    "ending, text",
    [
        ("pts", "version: 1\nn_points: 3\n{\n1.5 2\n1030.25 4\n-5 6\n}"),
        ("PTS", "\ufeffversion: 1\r\nn_points:  3\r\n{\r\n1.5\t2 \r\n1030.25\t4\r\n-5\t6\r\n}\r\n\r\n"),
        ("pts", "version: 1\nn_points: 3\n{\n1,5 2\n1030,25 4\n-5 6\n}"),
        ("tem", "3\n1.5\t2\n1030.25\t4\n-5\t6\n1\n0\n2\n0 1\n"),
        ("tem", "3\r1.5 2\r1030.25 4\r-5 6"),
        ("csv", "\ufeff1.5,2\r\n1030.25,4\r\n-5,6\r\n,\r\n"),
        ("csv", "Ann in 2024\n\nX, Y\n1.5, 2\n1030.25, 4\n\u22125, 6\n"),
        ("csv", "y,x\n2,1.5\n4,1030.25\n6,-5\n"),
        ("csv", "row,col\n2,1.5\n4,1030.25\n6,-5\n"),
        ("csv", ",x,y\n0,1.5,2\n1,1030.25,4\n2,-5,6\n"),
        ("csv", ", x, y\n0, 1.5, 2\n1, 1030.25, 4\n2, -5, 6\n"),
        ("csv", "part,y (px),x (px)\neye,2,1.5\near,4,1030.25\nlip,6,-5\n"),
        ("csv", "sep=;\nx;y\n1,5;2\n1.030,25;4\n-5;6\n"),
        ("csv", "1,5;2\n1\xa0030,25;4\n-5;6\n"),
        ("csv", "1,500;2,000\n1030,250;4,000\n-5,000;6,000\n"),
        ("csv", '"1.5","2"\n"1,030.25","4"\n"-5","6"\n'),
        ("txt", "# y x\n2e0 1.5e0\n4 1.03025e+03\n# the chin\n6 -5\n"),
        ("txt", "3\n  1,5  2\n1030,25\t4\n-5 6\n"),
        ("txt", "232194_1\r\n1.5 , 2\r\n1030.25 , 4\r\n-5 , 6\r\n"),  # Helen
        ("csv", "face, eye_lmk_x_0, x_0, x_1, x_2, y_0, y_1, y_2, X_0, Y_0\n0, 9, 1.5, 1030.25, -5, 2, 4, 6, 9, 9\n"),
        ("ljson", '{"version": 2, "landmarks": {"points": [[2, 1.5], [4, 1030.25], [6, -5]]}}'),
        ("xml", dlib_xml({"a.jpg": [[[1.5, 2], [1030.25, 4], [-5, 6]]]})),
        ("tsv", "1.5\t2\t\n1030.25\t4\t\n-5\t6\t\n"),
    ],
)
def test_every_form_gives_the_same_points(tmp_path, ending, text):
    assert read_landmarks(saved(tmp_path, f"ann.{ending}", text)).tolist() == [[1.5, 2], [1030.25, 4], [-5, 6]]


@pytest.mark.parametrize(
    "ending, text, message",
    [
        ("pts", "n_points: 4\n{\n1 2\n3 4\n5 6\n}", "4 points but holds 3"),
        ("pts", "n_points: 3\n{\n1 2\n3 4\n5 6", "whole"),
        ("tem", "4\n1 2\n3 4\n5 6\n1\n0 1\n", "4 points but holds 3"),
        ("csv", "", "three or more"),
        ("csv", "NA,NA\n1,2\n3,4\n5,6\n", "line 1: 'NA'"),
        ("csv", "#DIV/0!,2\n1,2\n3,4\n5,6\n", "line 1: '#DIV/0!'"),
        ("csv", "x,y\n1,2\n3,\n5,6\n7,8\n", "line 3"),
        ("csv", ",x\n0,5\n1,7\n2,6\n", "one called y"),
        ("csv", "0,1,2\n1,3,4\n2,5,6\n", "header"),
        ("csv", "x,y\n1,5,2,5\n3,5,4,5\n5,5,6,5\n", "line 2"),
        ("csv", "0,1\n1,2\n3,4\n5,6\n", "pandas"),
        ("csv", "1,250;2\n3;4\n5;6\n", "line 1.*thousands"),
        ("csv", "1,5;2.5\n3;4\n5;6.250\n", "line 3.*thousands"),
        ("txt", "1 2\n3 1e999\n5 6\n", "line 2"),
        ("txt", "1 2\n3 4\n5 6\n".encode("utf-16"), "UTF-8"),
        pytest.param("txt", "1 2\n" * 300_000, "limit", id="large"),
        ("csv", "x_0,x_1,x_2,y_0,y_1,y_2\n1,2,3,4,5,6\n1,2,3,4,5,7\n", "just one row"),
        ("ljson", '{"landmarks": {"points": [[1, 2], [null, null], [5, 6]]}}', "landmark 1 is NaN"),
        ("ljson", '{"landmarks": {"points": [[1, 2, 0], [3, 4, 0], [5, 6, 0]]}}', r"\(y, x\) points"),
        pytest.param("xml", dlib_xml({"a.jpg": [shape()], "b.jpg": [shape()]}), "2 photos.*read_faces", id="two"),
        ("json", "[]", "must end in"),
    ],
)
def test_doubtful_landmark_files_are_refused(tmp_path, ending, text, message):
    with pytest.raises(ValueError, match=f"ann.{ending}.*{message}"):
        read_landmarks(saved(tmp_path, f"ann.{ending}", text))


@pytest.mark.parametrize("scheme", [FGNET, IBUG68, LONDON])
def test_writing_then_reading_and_the_first_pixel(tmp_path, scheme):
    points = shape(scheme) / 3
    for ending in WRITTEN_ENDINGS:
        write_landmarks(tmp_path / f"a{ending}", points)
        assert np.allclose(read_landmarks(tmp_path / f"a{ending}"), points, rtol=0, atol=1e-12)
    assert np.allclose(np.loadtxt(tmp_path / "a.pts", skiprows=3, comments="}"), points + (scheme == IBUG68))


def test_real_faces_are_recognised_turned_mirrored_and_noisy(data):
    rng = np.random.default_rng(0)
    for pattern, scheme in [("fgnet/points/*.pts", FGNET), ("london/*.tem", LONDON)]:
        paths = sorted(data.glob(pattern))[::5]
        assert paths
        for points in map(read_landmarks, paths):
            eyes = np.linalg.norm(scheme.point(points, "left_eye") - scheme.point(points, "right_eye"))
            turn = np.linalg.qr(rng.normal(size=(2, 2)))[0] * rng.choice([-1, 1], 2)
            for form in (points, points * [-1, 1], points @ turn, rng.normal(points, 0.05 * eyes)):
                assert recognise(form) == scheme
            for wrong in (rng.permutation(points), np.roll(points, 1, axis=0), np.roll(points, -1, axis=0)):
                assert recognise(wrong) is None
            if scheme == FGNET:
                as_ibug = rng.permutation(points)
                as_ibug[PLACES["ibug68"]] = points[PLACES["fgnet"]]
                assert recognise(as_ibug) == IBUG68


@pytest.mark.parametrize(
    "other, scheme, message",
    [
        (shape(IBUG68), None, "order of landmarks differs"),
        (shape(IBUG68), "fgnet", "face 2 are in ibug68 order"),
        (shape()[:67], None, "67 points in face 2"),
        (shape()[:, ::-1], None, r"face 2.*\(y, x\)"),
        (shape() * [-1, 1], None, "from the right in face 2"),
        (np.ones((68, 2)), None, "face 2.*scheme="),
        (shape(), "london", "189 points"),
        (shape(), "dlib5", "must be one of"),
    ],
)
def test_faces_must_agree(other, scheme, message):
    with pytest.raises(ValueError, match=message):
        scheme_of([Face(BLANK, points) for points in (shape(), shape(), other)], scheme)


@pytest.mark.parametrize("scheme", [None, "fgnet"])
@pytest.mark.parametrize("by", [1, -1])
def test_landmarks_that_are_one_place_out_are_refused(by, scheme):
    face = head_face(Head(), size=(24, 20))
    with pytest.raises(ValueError, match="face 0 are in fgnet order, but each is one place"):
        scheme_of([Face(face.image, np.roll(face.landmarks, by, axis=0))], scheme)


def test_a_scheme_of_ones_own(tmp_path):
    mine = Scheme("mine", 4, {"middle": [0, 1, 2, 3]})
    put(tmp_path, "a.png", "a.csv", [[10, 10], [30, 10], [30, 30], [10, 30]])
    with pytest.raises(ValueError, match="a.csv.*scheme="):
        read_faces(tmp_path)
    (face,) = read_faces(tmp_path, scheme=mine)
    assert scheme_of([face]).point(face.landmarks, "middle").tolist() == [20, 20]
    with pytest.raises(ValueError, match="0 to 3"):
        Scheme("mine", 4, {"chin": 4})


@pytest.mark.parametrize(
    "text",
    [
        "name,age,hair\n001,24.5,red\n002,NA,none\n010,7,\n",
        "\ufeffID;AGE;Hair\r\n1;24,5;red\r\n2;;none\r\n10;7;N/A\r\n;;\r\n",
        "Ages, 2024\n\nFace ID\tFace Age\tFace Hair\n10\t007\n2\t-\tnone\n1\t24.5\tred\n24\t1\tgrey\n",
        ",age,hair,who\n2,24.5,red,C:\\photos\\001.JPG\n10,nan,none,002.jpg\n1,7,,images/010.png\n",
        ",id,age,hair\n2,1.0,24.5,red\n10,2.0,,none\n1,10.0,7,\n",
        'nummer, age, hair\n"001", "24,5", "red"\n002, ?, none\n010, 7,\n010, 7,\n',
    ],
)
@pytest.mark.parametrize("suffix", ["", "_03"])
def test_every_table_gives_the_same_labels(tmp_path, text, suffix):
    labels = read_labels(saved(tmp_path, "labels.csv", text), [name + suffix for name in ("001", "002", "010")])
    assert labels == [{"age": 24.5, "hair": "red"}, {"hair": "none"}, {"age": 7}]


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "no header"),
        ("ann,24\nbob,31\n", "no header"),
        ("name,age\ncat,24\n", "names a photo"),
        ("name,age,Age\nann,24,25\n", "several columns"),
        ("name,age\nann,24,5\nbob,31\n", "line 2: more cells"),
        ("name,age\nann,24\nbob,3O\n", "line 3: '3O'"),
        ("name,age\nann,24\nbob,-1\n", "line 3: an age of -1"),
        ("name,age\nann,24\nANN,25\n", "line 3: a second row"),
        ("name;pay\nann;1,250\nbob;900\n", "line 2.*thousands"),
        ("name;pay\nann;900\nbob;1.250\n", "line 3.*thousands"),
        ('name,hair\nann,"red\nbob,grey\n', "quote"),
        ("name,hair\nann,ch\u00e2tain\n".encode("cp1252"), "UTF-8"),
    ],
)
def test_doubtful_tables_are_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read_labels(saved(tmp_path, "labels.csv", text), ["ann", "bob"])


def test_one_column_settles_the_style_of_another(tmp_path):
    table = saved(tmp_path, "labels.csv", "name;age;pay\nann;2,5;35.000\n")
    assert read_labels(table, ["ann"]) == [{"age": 2.5, "pay": 35000}]


def test_a_forgotten_row_is_not_borrowed(tmp_path):
    with pytest.warns(UserWarning, match="no row for ann_2"):
        assert read_labels(saved(tmp_path, "labels.csv", "name,age\nann,24\n"), ["ann", "ann_2"]) == [{"age": 24}, {}]


@pytest.mark.parametrize(
    "photo, marks", [("{}.JPG", "{}.pts"), ("images/{}.JPG", "points/{}.PTS"), ("{}.png", "{}.png.csv")]
)
def test_fgnet_names_are_paired_and_give_labels(tmp_path, photo, marks):
    for shift, name in enumerate(["001A02", "010A43b"]):
        put(tmp_path, photo.format(name), marks.format(name.lower()), shape() + shift)
    saved(tmp_path, "._001A02.JPG", "junk")
    faces = read_faces(tmp_path)
    assert [face.labels for face in faces] == [{"age": 2, "person": "001"}, {"age": 43, "person": "010"}]
    assert faces[1].name == "010A43b" and faces[1].scheme == FGNET and np.allclose(faces[1].landmarks, shape() + 1)


def test_photos_of_one_name_in_several_folders(tmp_path):
    for shift, who in enumerate(["ann", "bob"]):
        put(tmp_path, f"images/{who}/1.png", f"points/{who}/1.pts", shape() + shift)
    saved(tmp_path, "ages.csv", "file,age\nimages/bob/1.png,9\nimages/ann/1.png,5\n")
    faces = read_faces(tmp_path)
    assert [(face.name, face.labels["age"]) for face in faces] == [("ann/1", 5), ("bob/1", 9)]
    assert np.allclose(faces[1].landmarks - faces[0].landmarks, 1)


def test_dlibs_list_marks_a_whole_folder(tmp_path):
    for name in ("ann/1", "bob/1"):
        put(tmp_path, f"{name}.png", "unused.txt")
    points = shape(IBUG68)
    saved(tmp_path, "boxes.xml", "<annotation><object/></annotation>")
    saved(tmp_path, "train.xml", dlib_xml({"bob\\1.png": [points / 2, points + 1]}))
    with pytest.warns(UserWarning, match="several faces in bob/1.png"):
        with pytest.raises(ValueError, match="No landmark file for .*ann.1.png"):
            read_faces(tmp_path)
        saved(tmp_path, "test.xml", dlib_xml({"ann/1.png": [points], "gone.png": [points]}))
        ann, bob = read_faces(tmp_path)
    assert ann.scheme == IBUG68 and np.allclose([ann.landmarks, bob.landmarks], [points, points + 1])


@pytest.mark.parametrize("channels", [1, 2, 4])
def test_a_face_from_an_array_is_as_from_its_file(tmp_path, channels):
    pixels = np.random.default_rng(0).integers(256, size=(*BLANK.shape, channels), dtype=np.uint8)
    put(tmp_path, "ann.png", "ann.pts", image=pixels.squeeze())
    (read,) = read_faces(tmp_path)
    assert np.array_equal(Face(pixels, shape()).image, read.image)
    assert np.allclose(Face(pixels / 255, shape()).image, read.image / 255, atol=0.002)


def test_choosing_the_table(tmp_path):
    put(tmp_path, "ann.png", "ann.csv")
    first, _ = (saved(tmp_path, f"{age}.csv", f"name,age\nann,{age}\n") for age in (5, 6))
    with pytest.raises(ValueError, match="5.csv.*6.csv.*labels="):
        read_faces(tmp_path)
    assert [read_faces(tmp_path, labels=table)[0].labels for table in (first, False)] == [{"age": 5}, {}]


@pytest.mark.parametrize(
    "photo, marks, landmarks, message",
    [
        ("bob.png", "other.pts", shape(), "No landmark file for .*bob.png"),
        ("bob.png", "bob.pts", shape()[:60], "60 points in bob.pts"),
        ("bob.png", "bob.pts", shape() * 4, "bob.png span"),
        ("bob.png", "bob.pts", shape() / 96, "bob.png span"),
        ("ANN.jpg", "ann.pts", shape(), "same name"),
        ("ann.png", "ann.tem", shape(), "several landmark files"),
    ],
    ids=range(6),
)
def test_mistakes_in_a_folder_are_named(tmp_path, photo, marks, landmarks, message):
    put(tmp_path, "ann.png", "ann.pts")
    put(tmp_path, photo, marks, landmarks)
    with pytest.raises(ValueError, match=message):
        read_faces(tmp_path)


def test_a_landmark_may_be_outside_or_on_another(tmp_path):
    points = shape()
    points[1], points[61] = (-4, 40), points[64]
    put(tmp_path, "ann.png", "ann.pts", points)
    assert np.array_equal(read_faces(tmp_path)[0].landmarks, points)


@pytest.mark.parametrize("orientation, turns", [(1, 0), (3, 2), (6, 1), (8, 3)])
@pytest.mark.parametrize("marked", ["as shown", "as stored"])
def test_landmarks_follow_an_exif_turn(tmp_path, orientation, turns, marked):
    upright, points = np.arange(BLANK.size, dtype=np.uint16).reshape(BLANK.shape), shape().round()
    stored = np.rot90(upright, turns)
    on_stored = [np.argwhere(stored == upright[y, x])[0, ::-1] for x, y in points.astype(int)]
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    put(tmp_path, "ann.png", "ann.pts", points if marked == "as shown" else on_stored, stored, exif=exif)
    (face,) = read_faces(tmp_path)
    assert np.array_equal(face.image, upright) and np.array_equal(face.landmarks, points)


def test_an_exif_mirror_is_refused(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 2
    put(tmp_path, "ann.jpg", "ann.pts", exif=exif)
    with pytest.raises(ValueError, match="ann.jpg has EXIF orientation 2"):
        read_faces(tmp_path)


@pytest.mark.parametrize("ending", ["png", "jpg"])
def test_shrinking_keeps_landmarks_on_their_pixels(tmp_path, ending):
    x = np.tile(3 * np.arange(80, dtype=np.uint8), (96, 1))
    put(tmp_path, f"ann.{ending}", "ann.pts", image=x, quality=100)
    (face,) = read_faces(tmp_path, max_side=12)
    assert face.image.shape == (12, 10)
    inner = abs(shape()[:, 0] - 40) < 20
    assert np.allclose(np.interp(face.landmarks[inner, 0], range(10), face.image[6] / 3), shape()[inner, 0], atol=0.4)


def test_too_many_pixels_are_refused(tmp_path, monkeypatch):
    put(tmp_path, "ann.png", "ann.pts")
    monkeypatch.setenv("DSLVM_MEMORY_GB", "1e-6")
    with pytest.raises(ValueError, match="max_side="):
        read_faces(tmp_path)


def test_the_london_set(data):
    faces = read_faces(data / "london", max_side=64)
    assert len(faces) == 102 and faces[0].scheme == LONDON and faces[2].labels["age"] == 38
    assert [face.name for face in faces if "age" not in face.labels] == ["031_03", "135_03"]
