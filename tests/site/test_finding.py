"""Search, the glossary, the bibliography and the download, from file://."""

import json
import re
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from sentemb_book.pages import ROOT, pages

pytestmark = pytest.mark.book
CHAPTERS = ROOT / "_build" / "html" / "chapters"


def article(name):
    found = BeautifulSoup((CHAPTERS / name).read_bytes(), "lxml").article
    for line in found.select(".lesson-line, .no-results"):
        line.decompose()
    return found


def search(tab, query):
    tab.goto(f"{(CHAPTERS.parent / 'search.html').as_uri()}?{urlencode({'q': query})}")
    expect(tab.locator("#search-results [role=status]")).to_contain_text("found for")
    return tab.locator("#search-results li")


def entries():
    """Yield each term, with its first meaning and the address of the place that teaches it."""
    for term in article("glossary.html").select("dt"):
        meaning = term.find_next("dd")
        yield term.get_text(), meaning.get_text(), meaning.select("a")[-1]["href"]


@pytest.mark.parametrize("query", ["peephole", "anisotropy", "cosine_similarity", "AdamW"])
def test_each_hit_has_an_excerpt_and_lands_on_its_marked_word(tab, visit, query):
    visit("index").locator(".search-button__button:visible").first.click()
    tab.keyboard.type(f"{query}\n")
    expect(tab.locator("#search-results")).to_contain_text("found for")
    hits = tab.locator("#search-results li:not(.definition)")
    marked = hits.filter(has=tab.locator(".context mark"))
    assert marked.count() == hits.count() > 0
    tab.unroute("**/maths.js*")  # typesetting moves the passage
    marked.first.get_by_role("link").click()
    tab.wait_for_load_state()
    tab.evaluate("async () => { await window.sentembMaths }")
    word = tab.locator(":target mark.found").first
    expect(word).to_be_in_viewport()
    expect(word).to_contain_text(query[:5], ignore_case=True)
    assert tab.problems == []


@pytest.mark.parametrize("query", ["nDCG", "whitening", "BM25"])
def test_the_definition_is_first_and_then_the_lessons(tab, query):
    hits = search(tab, query)
    expect(hits.first).to_have_class("definition")
    links = hits.locator("a").evaluate_all("all => all.map(a => a.pathname)")
    names = [Path(link).stem for link in links]
    is_last = [name == "api" or "/course/" in link for name, link in zip(names, links, strict=True)]
    assert is_last == sorted(is_last)
    assert names[1] in [page.name for page in pages() if page.number and page.kind == "lesson"]
    assert not [text for text in hits.all_inner_texts() if re.search(r"from \S+ import", text)]
    hits.first.get_by_role("link").click()
    expect(tab.locator("p:target")).to_be_in_viewport()
    expect(tab.locator("p:target:has(strong) mark").first).to_contain_text(
        query[:5], ignore_case=True
    )


def forms(name):
    """A name as readers type it."""
    plural = re.sub("(?<=[^aeiou])y$", "ie", name) + (
        "es" if name.endswith(("s", "x", "h")) else "s"
    )
    yield from (name, name.upper(), name.lower(), plural)
    yield from (name.replace("-", " "), name.replace("-", ""), name.replace(" ", "-"))
    yield from (
        name.replace("isation", "ization"),
        name.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"),
    )


def test_every_term_in_every_form_finds_the_paragraph_that_defines_it(tab):
    search(tab, "anything")
    define = "all => Promise.all(all.map(async query => (await sentembDefine(query))[0]))"
    wrong, read = [], cache(article)
    for term, _, address in entries():
        queries = [form for name in term.split(", ") for form in forms(name)]
        found = tab.evaluate(define, queries)
        wrong += [
            q for q, hit in zip(queries, found, strict=True) if not hit or hit["title"] != term
        ]
        page, anchor = found[0]["address"].removeprefix("chapters/").split("#")
        place = read(page).find(id=anchor)
        stems = [word[:5] for word in re.findall(r"[\w-]{2,}", term.lower())]
        names_it = place.name == "p" and any(stem in place.get_text().lower() for stem in stems)
        is_labelled = place.name == "p" and address.partition("#")[2] in str(place)
        if not (address.startswith(page) and (is_labelled or names_it)):
            wrong.append(f"{term} lands on {page}#{anchor}")
    assert wrong == []


def test_an_abbreviation_and_its_long_form_find_one_another(tab):
    wanted = {
        "BPE": "Byte-pair encoding",
        "MLM": "Masked language model",
        "BoW": "Bag of words",
        "IVF": "Inverted file",
        "KL": "KL divergence",
        "long short-term memory": "LSTM",
        "recurrent neural networks": "RNN",
        "principal component analysis": "PCA",
        "normalized discounted cumulative gain": "nDCG",
        "smooth inverse frequency": "SIF",
        "distributed bag of words": "DBOW",
        "bidirectional LSTM": "BiLSTM",
        "Kullback-Leibler divergence": "KL divergence",
        "self-attention": "Attention",
        "corpora": "Corpus",
        "bags of words": "Bag of words",
        "Spearman": "Spearman",
    }
    expect(search(tab, "What is a tensor?").first.locator("a")).to_have_text("Tensor")
    titles = "async query => (await sentembDefine(query)).map(found => found.title).join()"
    assert [query for query in wanted if wanted[query] not in tab.evaluate(titles, query)] == []
    assert tab.evaluate(titles, "data mining") == ""  # whose initials are a term


def test_every_terms_target_previews_its_definition(tab, tmp_path):
    """Each link's words say nothing, so the target alone must give the entry."""
    links = "".join(f'<a class="reference internal" href="{to}">it</a> ' for *_, to in entries())
    page = (CHAPTERS / "bibliography.html").read_text(encoding="utf-8")
    page = page.replace("<head>", f'<head><base href="{CHAPTERS.as_uri()}/">')
    page = re.sub(r"(?s)(<article.*?>).*</article>", rf"\1<p>{links}</p></article>", page)
    (tmp_path / "links.html").write_text(page, encoding="utf-8")
    tab.goto((tmp_path / "links.html").as_uri())
    expect(tab.locator("article a:not(.previewed)")).to_have_count(0)
    for link, (term, meaning, _) in zip(tab.locator("article a").all(), entries(), strict=True):
        link.focus()
        opening = re.split(r"\\\(| See ", meaning)[0].strip()
        expect(tab.locator("#preview")).to_contain_text(f"{term}{opening}")
    assert tab.problems == []


def test_a_glossary_link_lands_where_its_term_is_used():
    read, far = cache(article), []
    for term in article("glossary.html").select("dt"):
        page, _, anchor = term.find_next("dd").select("a")[-1]["href"].partition("#")
        tree = read(page)
        start = tree.find(id=anchor) if anchor else tree.h1
        near = [start, *start.find_all_next(["p", "h2", "h3", "li"], limit=3)]
        text = " ".join(part.get_text() for part in near if part.name != "section").lower()
        stems = [word[:5] for word in re.findall(r"[\w-]{2,}", term.get_text().lower())]
        if not (anchor and any(stem in text for stem in stems)):
            far.append(term.get_text())
    assert far == []


def test_each_entry_of_the_bibliography_links_to_its_work():
    entries = article("bibliography.html").select(".citation")
    assert len(entries) > 40
    assert [e.get_text() for e in entries if not e.select("a[href^='https://']")] == []


def test_the_download_button_gives_a_file(tab, visit):
    with visit("sif").expect_download() as download:
        tab.get_by_role("link", name="Download this page").click()
    assert download.value.suggested_filename == "sif.ipynb" and tab.url.endswith("sif.html")
    published = CHAPTERS.parent / "notebooks" / "sif.ipynb"
    assert json.loads(download.value.path().read_bytes()) == json.loads(published.read_bytes())


def test_a_solution_opens_by_its_title(tab, visit):
    solution = visit("sif-practice").locator(".solution").first
    height = solution.bounding_box()["height"]
    solution.locator(".admonition-title").click(force=True)
    tab.wait_for_function(
        "([e, h]) => e.offsetHeight > h + 20", arg=[solution.element_handle(), height]
    )
    assert tab.problems == []
