// Put first the section whose label is exactly what was typed. The theme ranks by words and
// their beginnings, so it cannot tell "cgk Table 1" from Table 10, or mgfm (3) from Table 3.
{
  const root = new URL("..", document.currentScript.src);
  const box = document.querySelector(".md-search__input");
  const list = document.querySelector(".md-search-result__list");
  let sections;

  // "mgfm (3)" is mgfm-3, "cgk Fig. 2" is cgk-figure-2, and a name in the API stays as it is.
  const anchorOf = (text) =>
    text
      .toLowerCase()
      .replace(/\bfig\b\.?/, "figure")
      .replace(/\b(equation|eq\b\.?)/, "")
      .replace(/[^\w.]+/g, "-")
      .replace(/^-|-$/g, "");

  // The best match is the whole anchor, and then the shortest path that ends in the name.
  function find(docs, wanted) {
    const anchor = (doc) => doc.location.split("#")[1]?.toLowerCase() ?? "";
    const found = docs.filter((doc) => anchor(doc) === wanted || anchor(doc).endsWith(`.${wanted}`));
    return found.sort((a, b) => anchor(a).length - anchor(b).length)[0];
  }

  function hit(doc, page) {
    const item = document.createElement("li");
    item.className = "md-search-result__item exact";
    item.innerHTML = `<a class="md-search-result__link" tabindex="-1">
      <article class="md-search-result__article md-typeset" data-md-score="1e30">
      <h2>${doc.title}</h2><p>In “${page.title}”</p></article></a>`;
    item.firstChild.href = new URL(doc.location, root);
    return item;
  }

  async function lead() {
    sections ??= fetch(new URL("search/search_index.json", root)).then((reply) => reply.json());
    const { docs } = await sections;
    const wanted = anchorOf(box.value);
    const doc = wanted && find(docs, wanted);
    const shown = list.querySelector(".exact");
    if (shown && doc && shown === list.firstChild && shown.dataset.location === doc.location) return;
    shown?.remove();
    if (!doc) return;
    const item = hit(doc, docs.find((page) => page.location === doc.location.split("#")[0]));
    item.dataset.location = doc.location;
    list.prepend(item);
  }

  if (box && list) new MutationObserver(lead).observe(list, { childList: true });
}
