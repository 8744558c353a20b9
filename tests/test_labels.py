"""Label tables that are parted by spaces. The other kinds are read in test_read_faces.py."""

import re

import pytest

from dslvm_nb.data.labels import read_labels


def read(tmp_path, text, names=("001", "002")):
    (tmp_path / "labels.txt").write_text(text, encoding="utf-8")
    return read_labels(tmp_path / "labels.txt", names)


@pytest.mark.parametrize(
    "text",
    [
        "3\n5_o_Clock_Shadow Smiling \r\n001.jpg -1  1.5\r\n002.jpg  1 -1\r\n003.jpg  1  1\r\n",  # as CelebA's
        "2\nimage_id 5_o_Clock_Shadow Smiling\n001.jpg   -1 1.5\n002.jpg    1  -1\n",
        '"5 o Clock Shadow" "Smiling"\n"1" -1 1.5\n"2" 1 -1\n',  # as R writes it
        "Our faces, in 2024\nid 5_o_clock_shadow smiling\n1 -1 1.5\n# checked\n2 1 -1\n",
        "id 5_o_clock_shadow smiling\n1 -1 1,5\n2 1 -1\n",
        "id 5_o_clock_shadow smiling\n1\t-1\t1.5\n2\t1\t-1\n",
    ],
)
def test_every_form_gives_the_same_labels(tmp_path, text):
    assert read(tmp_path, text) == [{"5_o_clock_shadow": -1, "smiling": 1.5}, {"5_o_clock_shadow": 1, "smiling": -1}]


def test_one_attribute_under_a_count(tmp_path):
    assert read(tmp_path, "2\nSmiling\n001.jpg 1\n002.jpg -1\n") == [{"smiling": 1}, {"smiling": -1}]


def test_spaces_in_another_kind_of_table_do_not_part_it(tmp_path):
    text = "Our ages\nfull name,age\nAnn Lee,24\nBob Ray,31\n"
    assert read(tmp_path, text, ["Ann Lee", "Bob Ray"]) == [{"age": 24}, {"age": 31}]


@pytest.mark.parametrize(
    "text, message",
    [
        ("id age height\n1 24 170\n2 165\n", "line 3: 2 cells under a header of 3.*NA"),
        ("id hair\n1 dark red\n2 light grey\n", "line 2: 3 cells.*quote"),
        ("001.jpg 2880\n002.jpg 2937\n", "no header"),
        ("Ann Lee,24\n001 Ray,31\n", "no header"),
    ],
)
def test_doubtful_tables_are_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)


def test_a_missing_table_says_where_it_was_looked_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=re.escape(str(tmp_path / "ages.csv"))):
        read_labels("ages.csv", ["ann"])
