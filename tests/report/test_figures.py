import io
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from support import ROOT, wanderer

import mobpred
from mobpred.cli.draw import draw_study
from mobpred.core.tables import conform
from mobpred.plotting import style
from mobpred.report.methods import methods
from mobpred.report.people import people_table
from mobpred.report.topics import ALL_TOPICS
from mobpred.report.topics.answer import MEASURES
from mobpred.report.topics.protocol import Listing, Reference, Topic
from mobpred.results.folder import ResultsFolder
from mobpred.results.format import SCHEMAS


def test_a_heatmap_interval_holds_its_mean(published):
    study = published("studentlife")
    labels = [text.get_text() for text in study.figure("heatmaps_intervals").axes[1].texts]
    low, high = np.array([label.split("–\n") for label in labels], float).T
    cells = 100 * study["heatmaps"][["smith_low", "bound_smith", "smith_high"]]
    assert (low <= cells["smith_low"]).all() and (cells["smith_high"] <= high).all()
    assert (low < cells["bound_smith"].round(1)).all() and (cells["smith_low"] - low).max() < 0.1


def test_a_style_holds_even_when_the_figure_is_saved_later(published):
    magenta = {"axes.prop_cycle": "cycler(color=['magenta'])", "font.size": 14}
    figure = published("geolife").figure("convergence", magenta)
    figure.savefig(saved := io.BytesIO(), format="png")
    red, green, blue, _ = imread(io.BytesIO(saved.getvalue())).T
    assert (red == blue).all() and (red > green).any()  # only greys, and shades of magenta
    assert figure.axes[0].title.get_size() == 14


def test_draw_takes_a_format_and_a_style(tmp_path, monkeypatch):
    monkeypatch.setattr("mobpred.report.drawing.ALL_TOPICS", {"answer": ALL_TOPICS["answer"]})
    (tmp_path / "journal.mplstyle").write_text("font.size: 6\ntext.color: 123456\n")
    results, out = ROOT / "results" / "published" / "geolife", ResultsFolder(tmp_path / "out")
    out.claim()
    draw_study(results, out.path, "svg", str(tmp_path / "journal.mplstyle"))
    (drawn,) = (out.path / "figures").iterdir()
    sizes = set(map(float, re.findall(r"font(?:-size)?: (?:700 )?([\d.]+)px", drawn.read_text())))
    assert (drawn.name, max(sizes)) == ("answer.svg", 6) and "#123456" in drawn.read_text()
    for formats, look, message in [("gif", None, "no format"), ("png", "nature", "no style")]:
        with pytest.raises(mobpred.MobpredError, match=message):
            draw_study(results, out.path, formats, look)
    (tmp_path / "built").mkdir()
    out.deliver(tmp_path / "built", "study", "of other data")
    assert not drawn.exists()


def test_users_own_models_are_shown_and_wrap_into_rows(page_of):
    study = mobpred.analyse(wanderer("a", 0), analyses="regression")
    rows, own = study["accuracy"], [f"lab.models:Guess{number}" for number in range(5)]
    added = [rows.query("model == 'markov'").assign(model=name) for name in own]
    study.add("accuracy", conform(pd.concat([rows, *added]), SCHEMAS["accuracy"]))
    axes = study.figure("next_place").axes
    shown = [panel.get_title().split("\n")[0] for panel in axes]
    assert shown[-5:] == own and "weekhour" not in shown
    assert axes[0].get_gridspec().ncols <= 3
    assert set(own) < set(people_table(study)["Next cell (%)"])
    assert "from the setting <code>models</code>" in page_of(study)


def test_a_model_keeps_its_colour(published):
    study, fills = published("studentlife"), {}
    for panel in study.figure("next_place").axes:
        fills[panel.get_title().split("\n")[0]] = panel.patches[0].get_facecolor()
    bars = study.figure("next_place_models").axes[0]
    names = [label.get_text() for label in bars.get_yticklabels()]
    assert (
        fills.items()
        <= {n: bar.get_facecolor() for n, bar in zip(names, bars.patches, strict=True)}.items()
    )
    assert study.figure("cell_size").axes[0].patches[0].get_facecolor() == fills["markov"]
    assert all(
        MEASURES[name][1] == style.colour_of(name) for name in MEASURES.keys() & fills.keys()
    )


def test_a_new_topic_needs_no_edit_to_the_report(published, page_of, monkeypatch):
    def by_night(results):
        return style.panels(1)[0]

    fields = {"author": "Owl, A.", "title": "Nights", "year": "2020"}
    topic = Topic(
        "Nights",
        ("people", "fixes"),
        {by_night: "Accuracy at dusk."},
        findings=lambda results: [f"{len(results['people'])} sleep."],
        listings=lambda results: [
            Listing("Owls", pd.DataFrame({"Group": ["<i>"], "Size": [1200]}))
        ],
        terms={"dusk": "The early night."},
        methods=lambda results: ["We followed Owl (2020) and Song et al. (2010)."],
        references=(Reference("owl2020", "Owl (2020)", "misc", fields),),
    )
    monkeypatch.setitem(ALL_TOPICS, "nights", topic)
    study = published("studentlife")
    page = page_of(study)
    in_order = [
        "Next place:",
        "49 sleep.",
        "The early night.",
        "figures/by_night.pdf",
        "tables/people.csv",
    ]
    in_order += [
        "<td>&lt;i&gt;</td><td>1,200</td>",
        "after Cuttone et al.",
        "A. Owl (2020). Nights.",
    ]
    assert re.search(".*".join(map(re.escape, in_order)), page, re.DOTALL)
    assert "49 sleep." in study.findings() and "@misc{owl2020," in methods(study).bibtex
