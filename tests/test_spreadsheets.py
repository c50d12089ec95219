"""The guard that keeps a text from being run as a formula."""

import pytest

from sentemb_book.spreadsheets import guarded, unguarded


@pytest.mark.parametrize("text", ["=1", "+1", "-1", "@A1", " \t=1", "\r=1", "＝1", "＠A1", '"=1"'])
def test_a_formula_becomes_text_and_is_read_back(text):
    assert guarded(text) == f"'{text}"
    assert unguarded(guarded(text)) == text


@pytest.mark.parametrize("text", ["", "a = 1", "'tis", "007"])
def test_other_text_is_left_alone(text):
    assert guarded(text) == unguarded(text) == text
