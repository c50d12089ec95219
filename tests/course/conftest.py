"""The course kit's labs, written once."""

import pytest

SEED = "the heron stands in the shallows"


@pytest.fixture(scope="session")
def kit(tmp_path_factory):
    from sentemb_book.cli import main

    folder = tmp_path_factory.mktemp("kit")
    assert main(["course", "--out", str(folder), "--only", "labs", "--seed", SEED]) == 0
    return folder


@pytest.fixture(scope="session")
def labs(kit):
    from sentemb_book.course.labs.lab import read_labs

    return {lab.name: lab for lab in read_labs(kit)}
