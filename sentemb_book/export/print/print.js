// Runs in one page of the built site, and replaces its content with the whole book's.

// What only makes sense on a screen. The code that draws a figure goes, and the figure stays.
const SCREEN_ONLY = "script, .headerlink, .lesson-line, div.start, .toctree-wrapper, details.hide, .sd-summary-state-marker, " +
  ".no-python, .task .actions, .climb, .site-only, .control-inputs";

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** Take the article out of a page, with ids and links that stay right beside the other pages'. */
function extract([address, markup], addresses) {
  const page = new DOMParser().parseFromString(markup, "text/html");
  const article = make("div", "page", ...page.querySelector("article").childNodes);
  const chapter = article.querySelector(".lesson-line")?.classList[1];
  if (chapter) article.style.setProperty("--accent", `var(--${chapter}, var(--sentence))`);
  article.querySelectorAll(SCREEN_ONLY).forEach((element) => element.remove());
  article.querySelectorAll("details").forEach((details) => (details.open = true));
  article.querySelectorAll(".dropdown").forEach((box) => box.classList.remove("dropdown"));

  article.id = `page${addresses.indexOf(address)}`;
  for (const element of article.querySelectorAll("[id]:not(marker)")) element.id = `${article.id}-${element.id}`;
  for (const link of article.querySelectorAll("a[href]")) {
    const target = new URL(link.getAttribute("href"), address);
    const number = addresses.indexOf(target.href.split("#")[0]);
    if (number >= 0) link.setAttribute("href", `#page${number}${target.hash.replace("#", "-")}`);
    else if (target.protocol === "file:") link.removeAttribute("href");
  }
  return article;
}

function cover(title, licence) {
  const note =
    "In this copy, each live figure is replaced by a still one, and the hints, answers and " +
    "solutions are open. The code that only draws a figure is left out. The website has them all.";
  return make("div", "cover", make("p", "title", title), make("p", "", note), make("p", "", licence));
}

/** List each chapter, and under it its other pages. The page numbers are filled in later. */
function contents(articles, inside) {
  const lines = articles.map((article, i) => {
    const heading = Object.assign(article.querySelector("h1"), { id: `heading${i}` });
    const line = make("a", inside[i] ? "h2" : "h1", make("span", "", heading.textContent), make("span", ""));
    line.href = `#${heading.id}`;
    return line;
  });
  return make("div", "contents", make("p", "title", "Contents"), ...lines);
}

/** Each of `pages` is [address, markup, whether it is inside a chapter that another page opens]. */
async function bind(pages) {
  await window.sentembMaths;
  const articles = pages.map((page) => extract(page, pages.map(([address]) => address)));
  const title = articles[0].querySelector("h1").textContent;
  const licence = document.querySelector(".extra_footer")?.textContent ?? "";
  const listed = contents(articles, pages.map((page) => page[2]));
  const book = make("article", "bd-article", cover(title, licence), listed, ...articles);
  document.title = title;
  document.body.replaceChildren(make("div", "bd-content", book));
  await window.MathJax?.typesetPromise([book]);
  window.sentembFit?.([book]);
  await Promise.all([...document.images].map((image) => image.decode()));
  await document.fonts.ready;
}

/** `numbers` gives the page of each link's target. Returns the contents as [tag, title, page]. */
function numberContents(numbers) {
  return [...document.querySelectorAll(".contents a")].map((line) => {
    const number = numbers[line.hash.slice(1)];
    line.lastChild.textContent = number;
    return [line.className, line.firstChild.textContent, number];
  });
}
