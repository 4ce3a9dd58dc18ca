"""A real server and a real Chromium. Every test also fails on a script error or a request to another host."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from surelens.app import explore

expect.set_options(timeout=45_000)
# Without a GPU, as on a remote desktop.
_ARGUMENTS = ["--disable-gpu", "--disable-webgl", "--disable-webgl2", "--disable-background-networking"]
_AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"


def pytest_collection_modifyitems(items):
    for item in items:
        if "open_app" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.browser)


class App:
    """What a person does with the mouse, and what they then see."""

    def __init__(self, page, url, handle=None):
        self.page = page
        self.url = url
        self.handle = handle

    def go(self, title):
        self.page.locator("#navigation").get_by_text(title, exact=True).click()
        expect(self.page.locator("#navigation .current")).to_have_text(title)

    def view(self, name, painted="final"):
        view = self.page.get_by_test_id(name)
        expect(view).to_have_attribute("data-painted", painted)
        return view

    def press(self, name, within=None):
        """It may be in a menu."""
        button = (within or self.page).get_by_role("button", name=name, exact=True, include_hidden=True)
        expect(button.first).to_be_attached()
        menu = button.first.locator("xpath=ancestor::details[@class='folded' and not(@open)]/summary")
        if menu.count():
            menu.click()
        button.filter(visible=True).click()

    def tab(self, title):
        self.page.get_by_role("radio", name=title, exact=True).check()

    def box(self, locator):
        """An element's place, once it is in view. A chart may replace its axes at any time, and is then asked again."""
        for _ in range(5):
            locator.evaluate("element => element.scrollIntoView({block: 'center', inline: 'nearest'})")
            if box := locator.bounding_box():
                return box
        raise AssertionError(f"{locator} has no place on the page.")

    def drag(self, locator, *points):
        """Through points given as shares of an element's width and height."""
        box = self.box(locator)
        mouse = self.page.mouse
        first, *rest = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in points]
        mouse.move(*first)
        mouse.down()
        for point in rest:
            mouse.move(*point, steps=3)
        mouse.up()

    def axis(self, name):
        self.view("parcoords")
        return self.page.locator(f'[data-axis="{self.axis_names().index(name)}"]')

    def axis_names(self):
        return self.page.locator("[data-axis]").evaluate_all("axes => axes.map(axis => axis.dataset.name)")

    def axis_label(self, name):
        return self.axis(name).locator("..").locator(".pc-name")

    def brush(self, name, start, end):
        """From one place on an axis to another: 0 is its top and 1 its foot."""
        self.drag(self.axis(name), (0.5, start), (0.5, end))

    def type_range(self, name, low, high):
        self.axis_label(name).click()
        self.page.get_by_label("From", exact=True).last.fill(str(low))
        self.page.get_by_label("To", exact=True).last.fill(str(high))
        self.page.keyboard.press("Enter")
        self.page.keyboard.press("Escape")

    @property
    def selected(self):
        return int(self.page.get_by_test_id("selection-count").inner_text().split()[0].replace(",", ""))

    def expect_selected(self, count):
        expect(self.page.get_by_test_id("selection-count")).to_have_text(re.compile(f"^{count:,} of"))

    def expect_answer(self, pattern):
        expect(self.page.get_by_test_id("answer")).to_have_text(re.compile(pattern))

    def download(self, name, within=None):
        with self.page.expect_download() as started:
            self.press(name, within)
        return started.value.path()

    def exported(self, name="Export CSV", **options):
        return pd.read_csv(self.download(name), **options)

    def inked(self, canvas):
        """How many of a canvas's pixels are painted."""
        return canvas.evaluate(
            """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
                .filter((value, at) => at % 4 === 3 && value).length"""
        )

    def barriers(self, rules=None):
        """What axe-core finds on the page, with every folded part open."""
        self.page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(_AXE.read_text())
        options = {"resultTypes": ["violations"]} | ({"runOnly": rules} if rules else {})
        found = self.page.evaluate("options => axe.run(options).then(result => result.violations)", options)
        return [(one["id"], node["html"][:200]) for one in found for node in one["nodes"]]

    def expect_no_barriers(self):
        """The other theme differs in its colours alone."""
        self.settle()
        assert self.barriers() == []
        self.press("Light / dark")
        # A transition inside a closed <details> is not rendered, and may never end.
        self.page.wait_for_function("!document.getAnimations().some((one) => one.effect.target.checkVisibility())")
        assert self.barriers(["color-contrast", "link-in-text-block"]) == []

    def settle(self):
        """Until every edit is stored, and every card is drawn."""
        expect(self.page.locator("#page")).to_have_attribute("aria-busy", "false")

    def expect_sign(self, words):
        expect(self.page.locator("#saving")).to_have_text(words)

    def reload(self):
        self.page.wait_for_load_state("networkidle")
        self.page.reload()


@pytest.fixture(scope="session")
def chromium(find_program):
    names = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
    on_a_mac = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
    program = find_program("Chromium or Chrome", *names, on_a_mac)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_ARGUMENTS)


@pytest.fixture
def axe(find_program):
    if not _AXE.exists():
        find_program("axe-core, which `npm install` brings,")


@pytest.fixture
def open_app(chromium, tmp_path, caplog):
    opened = []
    faults = []

    def start(data, path="/explore", *, scale=1, offline_too=False, **options):
        server = explore(data, workspace=tmp_path / "workspace", port=0, browser=False, **options)
        context = chromium.new_context(viewport={"width": 1366, "height": 768}, device_scale_factor=scale)
        opened.extend([context, server])
        page = context.new_page()
        address = urlsplit(server.url)
        own = (f"http://{address.netloc}/", "blob:", "data:")
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        # A refusal by the server is logged as a failed load; the page shows it, and tests look there.
        expected = re.compile("400|ERR_CONNECTION|Callback failed" if offline_too else "400")
        page.on("console", lambda line: line.type != "error" or expected.search(line.text) or faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        path, _, shown = path.partition("#")
        page.goto(address._replace(path=address.path + path.removeprefix("/"), fragment=shown).geturl())
        return App(page, server.url, server)

    yield start
    seen = [*faults, *(record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR")]
    for thing in opened:
        thing.close()
    assert not seen
