"""The page in a real browser, driven through Chromium's debugging pipe."""

import base64
import gzip
import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from mobpred.core.tables import conform
from mobpred.report.people import packed
from mobpred.results.format import SCHEMAS

AWKWARD = "</script><b>Åsa</b>"
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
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
        return answer["result"]

    def _receive(self):
        return json.loads(b"".join(iter(lambda: self.process.stdout.read(1) or b"\0", b"\0")))

    def open(self, path):
        tab = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Network", "Runtime", "Log"):
            self.send(f"{domain}.enable")
        self.send("Page.navigate", url=path.as_uri())
        self.run(
            "new Promise((done) => setInterval(() => "
            "document.getElementById('people-controls')?.hidden === false && done(), 20))"
        )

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
def browser(study, page_of, tmp_path_factory):
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    folder = tmp_path_factory.mktemp("page")
    (folder / "report.html").write_text(page_of(study), encoding="utf-8")
    browser = Browser(program, folder / "profile")
    try:
        browser.open(folder / "report.html")
        yield browser
    finally:
        browser.close()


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
    size = {"height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.send("Emulation.setScrollbarsHidden", hidden=True)
    browser.send("Emulation.setDeviceMetricsOverride", width=360, **size)
    assert browser.run("document.documentElement.scrollWidth") == 360
    inches, smallest_points = 8, 7.5
    assert min(browser.all("img", "width")) / inches * smallest_points / 72 >= 8  # pixels
    browser.send("Emulation.setEmulatedMedia", media="print")
    browser.send("Emulation.setDeviceMetricsOverride", width=680, **size)  # A4, less its margins
    assert max(browser.all("img", "width")) <= 680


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
