"""The built site in Chromium, served from a sub-path: `make test-site`."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from granular_ref import GranularRegressor, datasets, metrics
from tests.conftest import ROOT

SITE = ROOT / "site"
expect.set_options(timeout=30_000)  # milliseconds, for a busy machine
PHONE = {"width": 390, "height": 800}
PAGES = sorted(str(path.parent.relative_to(SITE)) for path in SITE.rglob("index.html"))


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    (root / "manual").symlink_to(SITE)
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/manual/"
        server.shutdown()


@pytest.fixture
def page(browser, base):
    """A page that fails the test on any error, or on any request outside the site."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "console", lambda entry: entry.type == "error" and faults.append(entry.text)
    )
    page.route(
        lambda url: not url.startswith(base),
        lambda route: faults.append(route.request.url) or route.abort(),
    )
    yield page
    page.close()
    assert faults == []


def visit(page, url):
    """On a busy machine the network can fall idle before the page has loaded."""
    page.goto(url, wait_until="load")
    page.wait_for_load_state("networkidle")


def test_the_site_is_built():
    assert "papers/mgfm" in PAGES


@pytest.mark.parametrize("path", PAGES)
def test_a_page_is_whole_and_fits_a_phone(page, base, path):
    page.set_viewport_size(PHONE)
    visit(page, f"{base}{path}/")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    page.evaluate(
        "document.querySelectorAll('code, .katex').forEach(part => part.remove())"
    )
    assert re.findall(r"\\[a-z(\[]+|\$|--8<--|\]\[", page.inner_text("article")) == []


def search(page, base, words):
    """Wait for the index, which a worker builds, and then ask it."""
    visit(page, base)
    box = page.get_by_placeholder("Search")
    box.click()
    expect(page.locator(".md-search-result__meta")).to_contain_text("Type")
    box.fill(words)
    box.press("End")
    expect(page.locator(".md-search-result__meta")).to_contain_text("matching")


def test_search(page, base):
    search(page, base, "misprints")
    expect(page.locator(".md-search-result__link").first).to_have_attribute(
        "href", re.compile("manual/papers/departures")
    )


def test_the_explorer_shows_what_the_package_computes(page, base):
    page.goto(f"{base}explorer/")
    page.locator("[name=n_contexts]").fill("4")
    page.locator("[name=fuzzifier]").fill("1")
    page.locator("[name=clustering]").select_option(label="cfcm")
    page.locator("[name=contexts]").select_option(label="flexible")
    X, y = datasets.load("auto_mpg", return_X_y=True)
    X_train, X_test, y_train, y_test = datasets.paper_split(X[:, [3, 5]], y)
    model = GranularRegressor(6, 2, fuzzifier=1.5, contexts="flexible", random_state=0)
    pi = metrics.performance_index(
        y_test, model.fit(X_train, y_train).predict_granule(X_test)
    )
    expect(page.locator("#frame strong")).to_have_text(f"PI {pi:.3f}")
    expect(page.locator("#frame .centre")).to_have_count(12)


def labels():
    """Each label of the papers, and where its section is."""
    for paper, equations, tables, concepts, figures in [
        ("mgfm", 15, 5, 5, 10),
        ("cgk", 20, 10, 8, 16),
    ]:
        for n in range(1, equations + 1):
            yield f"{paper} ({n})", f"papers/{paper}/#{paper}-{n}"
        for n in range(1, tables + 1):
            yield f"{paper} Table {n}", f"papers/reproduction/#{paper}-table-{n}"
        for n in range(1, figures + 1):
            home = paper if n <= concepts else "reproduction"
            yield f"{paper} Figure {n}", f"papers/{home}/#{paper}-figure-{n}"
    yield "mgfm Algorithm 1", "papers/mgfm/#mgfm-algorithm-1"


def test_every_label_and_name_is_its_own_first_hit(page, base):
    places = dict(labels()) | {
        name: f"reference/api/#granular_ref.{name}"
        for name in ("datasets.load", "load", "GranularRegressor")
    }
    search(page, base, "granule")
    box = page.get_by_placeholder("Search")
    for words, place in places.items():
        box.fill(words)
        box.press("End")
        first = page.locator(".md-search-result__link").first
        expect(first).to_have_attribute("href", base + place)
    box.press("Enter")
    expect(page).to_have_url(base + place)


@pytest.mark.parametrize(
    ("words", "place"),
    [
        ("patient", "repeated-visits"),
        ("90% intervals", "intervals"),
        ("forecast", "forecasting"),
    ],
)
def test_a_search_leads_with_its_page(page, base, words, place):
    search(page, base, words)
    first = page.locator(".md-search-result__link").first
    expect(first).to_have_attribute("href", re.compile(f"manual/{place}/"))


def test_a_swiped_table_keeps_its_row_labels(page, base):
    page.set_viewport_size(PHONE)
    visit(page, f"{base}accuracy/")
    frame = page.locator(".md-typeset__scrollwrap").first
    assert frame.evaluate("e => { e.scrollLeft = 999; return e.scrollLeft }") > 50
    assert 0 <= frame.locator("td").first.bounding_box()["x"] < 20


def test_the_accuracy_tables_fit_a_laptop(page, base):
    page.set_viewport_size({"width": 1280, "height": 800})
    visit(page, f"{base}accuracy/")
    frames = page.locator(".md-typeset__scrollwrap")
    expect(frames).to_have_count(5)  # the theme's script adds them
    hidden = frames.evaluate_all("all => all.map(e => e.scrollWidth - e.clientWidth)")
    assert hidden == [0] * 5


@pytest.mark.parametrize("path", ["papers/mgfm", "papers/cgk", "explorer"])
def test_a_diagram_can_be_read_on_a_phone(page, base, path):
    page.set_viewport_size(PHONE)
    visit(page, f"{base}{path}/")
    page.locator(".diagram text").first.wait_for()
    sizes = page.locator(".diagram text").evaluate_all(
        """all => all.map(e => parseFloat(getComputedStyle(e).fontSize)
            * Math.hypot(e.getScreenCTM().a, e.getScreenCTM().b))"""
    )
    assert min(sizes) >= 12


def test_the_explorers_band_shares_a_phones_screen_with_its_sliders(page, base):
    page.set_viewport_size(PHONE)
    visit(page, f"{base}explorer/")
    band = page.locator("[aria-label=Granules]").bounding_box()
    assert band["y"] + band["height"] < PHONE["height"]


def test_the_explorer_follows_its_controls_after_back(page, base):
    visit(page, f"{base}explorer/")
    page.get_by_role("slider", name="Clusters, C").fill("3")
    expect(page.locator("#frame .centre")).to_have_count(5 * 4)
    page.goto(base)
    page.go_back(wait_until="networkidle")
    clusters = int(page.locator("[name=n_clusters]").input_value()) + 1
    expect(page.locator("#frame .centre")).to_have_count(5 * clusters)


def test_the_explorer_says_when_a_frame_does_not_come(page, base):
    visit(page, f"{base}explorer/")
    page.evaluate("window.fetch = () => Promise.reject(new TypeError()); 0")
    page.locator("[name=n_clusters]").fill("3")
    expect(page.locator("#frame")).to_contain_text("could not be loaded")


def test_the_explorer_opens_on_round_clusters(page, base):
    visit(page, f"{base}explorer/")
    ring = page.locator("[aria-label=Prototypes] .shape").first.bounding_box()
    assert ring["width"] == pytest.approx(ring["height"], rel=0.08)


def test_a_search_for_any_digit_finds_something(page, base):
    for digit in "123456789":
        search(page, base, f"Table {digit}")
        expect(page.locator(".md-search-result__link").first).to_be_visible()
