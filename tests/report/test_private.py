"""The page on which to check visits by eye."""

import json
import re

import pytest
from support import mobpred as command
from support import write_people

import mobpred
from mobpred.synthetic.devices import recorded
from mobpred.synthetic.lives import invented_life


def test_the_page_holds_the_visits_and_only_its_owner_may_read_it(tmp_path):
    data, page, name = tmp_path / "a.csv", tmp_path / "visits.html", "</script><b>"
    recorded(invented_life(0, 5), "outages").assign(user=name).to_csv(data, index=False)
    page.write_bytes(b"mine")
    assert "not a page that mobpred" in command("inspect", data, "--page", page, check=False).stderr
    assert page.read_bytes() == b"mine"
    page.unlink()
    for _ in range(2):
        command("inspect", data, "--page", page)
    text = page.read_text()
    (person,) = json.loads(re.search(r'id="people">(.*?)</script>', text)[1])
    assert person["user"] == name and name not in text
    assert person["visits"]["place"] == mobpred.visits(data)["place"].tolist()
    assert len(person["gaps"]["start"]) > 2
    assert "This page is private" in text and "default-src 'none'" in text and "http:" not in text
    assert page.stat().st_mode & 0o077 == 0
    (tmp_path / "out").mkdir()
    page.rename(tmp_path / "out" / page.name)
    assert "shows positions" in command("run", data, "--out", tmp_path / "out", check=False).stderr


@pytest.mark.parametrize("sign", [".mobpred", "tables/study.json"])
def test_the_page_never_lands_in_a_results_folder(sign, tmp_path):
    (tmp_path / "results" / "tables").mkdir(parents=True)
    (tmp_path / "results" / sign).touch()
    (tmp_path / "link").symlink_to(tmp_path / "results")
    page = tmp_path / "link" / "deeper" / "visits.html"
    done = command("inspect", write_people(tmp_path / "data", "a"), "--page", page, check=False)
    assert "is a results folder" in done.stderr and not page.parent.exists()
