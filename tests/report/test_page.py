"""The page in a real browser, driven through Chromium's debugging pipe."""

import base64
import gzip
import json
import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import mobpred
from mobpred.core.tables import conform
from mobpred.report.people import packed
from mobpred.results.format import SCHEMAS
from mobpred.synthetic.contrasts import planted_cohort

AWKWARD = "</script><b>Åsa</b>"
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-features=BackForwardCache --remote-debugging-pipe"
)


class Browser:
    def __init__(self, program, profile):
        flags = [
            *FLAGS.split(),
            f"--user-data-dir={profile}",
            *["--no-sandbox"] * (os.geteuid() == 0),
        ]
        # Chromium reads commands from descriptor 3, and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.events, self.session, self.reader = [], {}, ThreadPoolExecutor(1)

    def send(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (answer := self.reader.submit(self._receive).result(timeout=60)):
            self.events.append(answer)
        return answer.get("result", answer)

    def _receive(self):
        return json.loads(b"".join(iter(lambda: self.process.stdout.read(1) or b"\0", b"\0")))

    def open(self, path):
        if self.session:
            self.session = {}
            self.send("Target.closeTarget", **self.tab)
        self.events, self.tab = [], self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **self.tab)
        for domain in ("Network", "Runtime", "Log"):
            self.send(f"{domain}.enable")
        self.send("Page.navigate", url=path.as_uri())
        self.wait(path.name)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setScrollbarsHidden", hidden=True)
        self.send("Emulation.setDeviceMetricsOverride", **size)

    def is_on_screen(self, selector):
        """Whether all of each such element is in the window, and not under anything else."""
        found = f"[...document.querySelectorAll({selector!r})]"
        boxes = f"{found}.map((each) => [each, each.getClientRects()[0]])"
        seen = self.run(
            f"{boxes}.map(([each, box]) => box.right <= innerWidth && box.bottom <= innerHeight "
            "&& each.contains(document.elementFromPoint(box.left + 2, box.top + 4)))"
        )
        return bool(seen) and all(seen)

    def wait(self, name):
        """Until that page's script has run, and the browser has put back any values of its own."""
        script = (
            f"location.pathname.endsWith({name!r}) && document.readyState === 'complete' && "
            "!document.getElementById('people-controls').hidden"
        )
        for _ in range(1000):
            is_ready = (
                self.send("Runtime.evaluate", expression=script).get("result", {}).get("value")
            )
            time.sleep(0.05)
            if is_ready:
                return
        pytest.fail(f"{name} did not load")

    def run(self, script):
        answer = self.send(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def all(self, selector, what="textContent"):
        return self.run(f"[...document.querySelectorAll({selector!r})].map((each) => each.{what})")

    def click(self, selector):
        self.run(f"document.querySelector({selector!r}).click()")

    def enter(self, name, value, event):
        field = f"document.getElementById({name!r})"
        self.run(
            f"{field}.value = {json.dumps(value)}; {field}.dispatchEvent(new Event({event!r}))"
        )

    def close(self):
        self.process.terminate()
        self.process.communicate()


@pytest.fixture(scope="module")
def study(published):
    study = published("studentlife")
    for name in ("people", "accuracy", "task_estimates"):
        study.add(name, conform(study[name].replace({"user": {"u02": AWKWARD}}), SCHEMAS[name]))
    return study


@pytest.fixture(scope="module")
def own_study():
    """With a model, groups and a date. Person 2 has too few visits for any result."""
    rows = planted_cohort(27, 7, 0, 0.3).query("user != 2 or index % 42 < 3")
    people = pd.DataFrame({"user": range(26), "arm": ["b", "a"] * 13, "age": range(20, 46)})
    asked = {"models": "markov2", "groups": people, "periods": "2024-01-04"}
    return mobpred.analyse(rows, analyses="measures", timezone="UTC", **asked)


@pytest.fixture(scope="module")
def chromium(study, own_study, page_of, tmp_path_factory):
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    folder = tmp_path_factory.mktemp("page")
    (folder / "report.html").write_text(page_of(study), encoding="utf-8")
    (folder / "own.html").write_text(page_of(own_study), encoding="utf-8")
    browser = Browser(program, folder / "profile")
    try:
        yield browser, folder
    finally:
        browser.close()


@pytest.fixture
def browser(chromium):
    chromium[0].open(chromium[1] / "report.html")
    return chromium[0]


@pytest.fixture
def own(chromium):
    chromium[0].open(chromium[1] / "own.html")
    return chromium[0]


def test_the_first_screen_answers_the_user_s_own_questions(own):
    own.resize(1280, 720)
    assert own.is_on_screen("#answer .words, #replies p")
    links = own.all("#replies a", "hash")
    assert links[:3] == ["#topic-comparison", "#topic-groups", "#topic-periods"]
    assert own.all(".part", "open") == [False]


def test_on_a_phone_any_section_is_one_click_away(own):
    own.resize(360, 740)
    links = own.all("nav a", "hash")
    assert {f"#{name}" for name in own.all("h2[id], h3[id]", "id")} < set(links)
    for link in links:
        own.click(f'nav a[href="{link}"]')
        assert own.is_on_screen(f"{link}, nav a"), link


def test_ids_sort_as_numbers_and_a_lack_is_explained_in_view(own):
    own.resize(360, 740)
    assert own.all("#people-table tbody td:first-child") == list(map(str, range(25)))
    own.run("document.querySelector('.reason span').scrollIntoView({block: 'center'})")
    assert own.all(".reason", "previousSibling.firstChild.textContent") == ["2"]
    assert own.is_on_screen(".reason span") and "under 5 visits" in own.all(".reason")[0]


def test_print_holds_everyone_and_what_was_folded(own):
    count = "document.querySelectorAll('#people-table tbody td:first-child, .part[open]').length"
    own.run(f"addEventListener('beforeprint', () => (window.printed = {count}))")
    own.send("Page.printToPDF", pageRanges="1", transferMode="ReturnAsStream")
    assert (own.run("printed"), own.run(count)) == (27 + 1, 25)


def test_after_back_the_controls_agree_with_what_is_shown(browser):
    def shown():
        return browser.all("#grid-table button"), browser.all("#people-table tbody tr")

    browser.enter("grid-measure", "Original bound", "change")
    browser.enter("people-search", "u1", "input")
    browser.run("setTimeout(() => (location = 'own.html'))")
    browser.wait("own.html")
    browser.run("setTimeout(() => history.back())")
    browser.wait("report.html")
    back, values = shown(), browser.all("#grid-measure, #people-search", "value")
    browser.enter("people-search", values[0], "input")
    browser.enter("grid-measure", values[1], "change")
    assert back == shown()


def test_people_can_be_sorted_paged_and_found(browser, study):
    column = browser.all("#people-table thead tr + tr th").index("best") + 1
    for _ in range(2):
        browser.click(f"#people-table thead tr + tr th:nth-child({column}) button")
    cells = f"#people-table tbody td:nth-child({column})"
    first = browser.all(cells)
    browser.click("#people-on")
    best = study.scores("next_place")["best"].sort_values(ascending=False)
    assert (
        first + browser.all(cells) == [f"{each:.1f}" for each in (100 * best).round(1)] + [""] * 16
    )
    browser.enter("people-search", "åSA", "input")
    assert browser.all("#people-table tbody td:first-child") == [AWKWARD]
    assert browser.all("b") == []
    browser.enter("people-search", "no such person", "input")
    assert browser.all("#people-count") == ["Nobody matches."]


def test_a_heatmap_cell_gives_its_exact_values(browser, study):
    cell = study["heatmaps"].query("order == 18 and minutes == 60").iloc[0]
    browser.enter("grid-measure", "Original bound", "change")
    assert browser.all("#grid-table button")[-1] == f"{100 * cell['bound_song']:.1f}"
    browser.click("#grid-table tr:last-child td:last-child button")
    shown = re.findall(r"\d+\.\d+", browser.all("#grid-detail li")[0])
    expected = 100 * cell[["bound_smith", "smith_low", "smith_high"]].to_numpy(float)
    assert np.array(shown, float) == pytest.approx(expected, abs=0.01)
    assert (
        "618 m². Time step: 60 minutes. With bounds: 49 of 49" in browser.all("#grid-detail p")[0]
    )


def test_it_fits_a_phone_and_a_sheet_of_paper(browser):
    browser.resize(360, 800)
    assert browser.run("document.documentElement.scrollWidth") == 360
    inches, smallest_points = 8, 7.5
    assert min(browser.all("img", "width")) / inches * smallest_points / 72 >= 8  # pixels
    browser.send("Emulation.setEmulatedMedia", media="print")
    browser.resize(680, 800)  # A4, less its margins
    assert max(browser.all("img", "width") + browser.all("table", "offsetWidth")) <= 680


def test_it_asks_for_nothing_and_its_links_lead_somewhere(browser, study):
    events = [
        each["params"] for each in browser.events if each["method"] == "Network.requestWillBeSent"
    ]
    assert [each["type"] for each in events if not each["request"]["url"].startswith("data:")] == [
        "Document"
    ]
    faults = ("Runtime.exceptionThrown", "Log.entryAdded")
    assert [each for each in browser.events if each["method"] in faults] == []
    known = {f"#{name}" for name in browser.all("[id]", "id")}
    known |= {f"tables/{name}.csv" for name in study} | {
        "methods/methods.txt",
        "methods/references.bib",
    }
    known |= {f"figures/{name}.pdf" for name in study.figure_names}
    assert set(browser.all("a", "getAttribute('href')")) <= known


def test_people_who_do_not_fit_are_cut_off_whole():
    table = pd.DataFrame(np.random.default_rng(0).random((5000, 3)).round(3)).rename(index=str)
    text = packed(table, 10_000)
    users, *columns = json.loads(gzip.decompress(base64.b64decode(text)))
    assert 8000 < len(text) <= 10_000
    assert np.transpose(columns).tolist() == table.loc[users].to_numpy().tolist()
