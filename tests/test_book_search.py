"""The search of the book's own text: its passages, its questions and its scores."""

import numpy as np
import pytest

from sentemb_book.passages import passages, questions
from sentemb_lib import SIF, WordVectors
from sentemb_lib.searching.word_search import WordSearch, best_chunks, subject

LESSON = r"""# Soup

A **broth** is

$$
b = 1
$$

water with $\alpha_i$, $\beta_i$ and $\gamma_i$ in it.

**Try** *a query*.

## 2. Salt, and more

- One in a list.

:::{admonition} Aside
:class: tip

One in an aside.
:::

```{code-cell}
code = "is not prose"
```

## Check yourself

Is a broth a wrong answer?
"""


def test_short_paragraphs_formulas_lists_and_asides_are_indexed(tmp_path):
    (tmp_path / "chapters").mkdir()
    names = ["soup", "soup-practice", "soup-retest"]
    for name in ["index", *names]:
        (tmp_path / "chapters" / f"{name}.md").write_text(LESSON, encoding="utf-8")
    listed = "".join(f"  - file: chapters/{name}\n" for name in names)
    toc = f"root: chapters/index\nparts:\n- numbered: 1\n  chapters:\n{listed}"
    (tmp_path / "_toc.yml").write_text(toc, encoding="utf-8")
    (tmp_path / "_config.yml").write_text("title: Soups\n", encoding="utf-8")
    assert [(passage.section, passage.in_context) for passage in passages(tmp_path)] == [
        ("soup.html#soup", "Soup. Soup. A broth is … water with …, … and … in it."),
        ("soup.html#salt-and-more", "Soup. 2. Salt, and more. One in a list. One in an aside."),
    ]


def test_the_questions_are_two_separate_sets_about_pages_that_are_searched():
    dev, test, book = questions("dev"), questions("test"), passages()
    assert (len(dev), len(test)) == (30, 60) and dev.keys().isdisjoint(test)
    labelled = {page for pages in (dev | test).values() for page in pages}
    assert labelled - {passage.page for passage in book} == set()
    with pytest.raises(ValueError, match="'dev' or 'test'"):
        questions("train")


def test_the_two_scores_by_hand():
    vectors = WordVectors(["the", "soup", "stew"], [[0, 2], [3, 0], [4, 3]])
    sif = SIF(vectors, a=0.25, n_components=0, counts={"the": 1}).fit(["the soup"])
    index = WordSearch(sif, ["soup", "stew zzz"])  # "the" has the weight 0.2
    word_by_word = np.array([0.2 * 0 + 1, 0.2 * 0.6 + 0.8]) / 1.2
    as_wholes = np.array([3, 3 * 0.8 + 0.4 * 0.6]) / np.hypot(3, 0.4)
    np.testing.assert_allclose(index.word_by_word("The soup"), word_by_word, atol=1e-6)
    np.testing.assert_allclose(index.scores("The soup"), (word_by_word + as_wholes) / 2, atol=1e-6)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_query_or_a_text_with_no_words_scores_nothing(vectors, texts):
    index = WordSearch(SIF(vectors).fit(texts), ["good soup", "?!"])
    assert index.scores("?").tolist() == [0, 0]
    assert index.scores("good soup") == pytest.approx([1, 0], abs=1e-6)


def test_question_words_are_dropped_unless_they_are_the_whole_query():
    assert subject("Why does the soup cool?") == "the soup cool"
    assert subject("Why?") == "Why?"


def test_a_document_is_listed_once_by_its_best_chunk():
    assert best_chunks(np.array([1, 5, 4, 2, 3]), list("abbac"), k=2) == [1, 4]


@pytest.mark.usefixtures("real_home")
@pytest.mark.filterwarnings("ignore:This SIF knows too few")  # of "BM25"
def test_four_in_five_dev_questions_are_answered():
    """The test questions only report, in the lesson and in benchmarks/book_search.py."""
    book = passages()
    texts, sections = [p.in_context for p in book], [p.section for p in book]
    index, missed = WordSearch(SIF(WordVectors.from_pretrained()).fit(texts), texts), []
    for question, pages in questions("dev").items():
        rows = best_chunks(index.scores(question), sections, k=3)
        if not any(book[row].page in pages for row in rows):
            missed.append(question)
    assert len(missed) <= 6, missed
