"""What every registered format, data set, predictor, analysis and figure must keep to."""

import ast
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import INPUTS, PLT_HEADER, ROOT

import mobpred
from mobpred.analyses import ANALYSES
from mobpred.analyses.protocol import Analysis, per_person
from mobpred.analyses.runner import analyse_people
from mobpred.api.reading import read_people
from mobpred.core.notes import POSITIONS, Notes
from mobpred.core.person import Events
from mobpred.core.rows import LABEL, TIME
from mobpred.core.settings import ReadSettings, Section
from mobpred.core.tables import NUMBER
from mobpred.datasets import DATASETS
from mobpred.io.finding import find_inputs
from mobpred.io.formats import FORMATS
from mobpred.io.protocol import InputFile
from mobpred.pipeline.fingerprints import LAYERS, PACKAGE
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.features import FEATURES
from mobpred.predictors.task import Task
from mobpred.results.format import SCHEMAS
from mobpred.results.settings import Settings
from mobpred.symbols.codes import encode
from mobpred.symbols.spaces import Cells, Places


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """Every sample file, by the format that recognises it."""
    folder = tmp_path_factory.mktemp("samples")
    for name, content in {
        "plt/000/Trajectory/1.plt": PLT_HEADER + "1.5,2.5,0,492,40000.5,2009-07-06,12:00:00\r\n",
        "phones/sensing/gps/gps_u00.csv": "time,latitude,longitude\n1400000000,1.5,2.5,\n",
        "months/2023_MAY.json": (INPUTS / "field" / "2023_MAY.json").read_text(),
    }.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(content)
    with zipfile.ZipFile(folder / "takeout.zip", "w") as archive:
        archive.write(INPUTS / "same" / "Records.json", "Takeout/Location History/Records.json")
    return [file for data in (INPUTS / "same", *folder.iterdir()) for file in find_inputs(data)]


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_reads_what_it_recognises_and_names_what_it_cannot(name, samples, tmp_path):
    reader, own = FORMATS[name], [file for file in samples if file.format == name]
    assert own, "add a sample of it to tests/data/inputs/same"
    assert reader.recognise([InputFile("a.xyz", "a.xyz", "a")]) == []
    for file in own:
        notes = Notes()
        table = pa.concat_tables(reader.read([file], ReadSettings(), notes))
        assert (table["user"].type, table["time"].type, table["lat"].type) == (
            LABEL,
            TIME,
            pa.float64(),
        )
        assert notes.counts["kept", POSITIONS] == len(table) > 0
        assert "recognised" in {kind for kind, _ in notes.counts}
        assert 0 < file.bytes_per_fix < 1e4
    for suffix in reader.SUFFIXES:
        (tmp_path / f"noise{suffix}").write_bytes(np.random.default_rng(0).bytes(3000))
        with pytest.raises(mobpred.MobpredError, match=f"noise{suffix}|No file has fixes"):
            mobpred.read(tmp_path / f"noise{suffix}")


@pytest.mark.parametrize("name", DATASETS)
def test_a_data_set_has_valid_settings_and_a_source(name):
    dataset, settings = DATASETS[name], Settings.parse({"study": name})
    assert (settings.dataset, settings.synthetic) == (name, dataset.is_invented)
    assert dataset.is_invented or (dataset.archive.terms and dataset.citation)


def invented_history(seed, length):
    rng = np.random.default_rng(seed)
    return {
        "places": np.minimum(rng.zipf(1.5, length), 12),
        "waits": rng.integers(20, 600, length),
        **{name: rng.integers(3, size=length) for name in FEATURES},
    }


def as_task(columns, are_visits):
    times, codes = (
        pd.to_datetime(np.cumsum(columns["waits"]), unit="m", utc=True),
        columns["places"],
    )
    lat, lon, features = 50 + codes / 100, 10 + codes % 3 / 100, {n: columns[n] for n in FEATURES}
    task = Task(encode(codes), lambda: times, lat=lat, lon=lon, features=features)
    cells = Cells(lat[task.first_items], lon[task.first_items], 500)
    places = Places(cells.keys, np.full(len(cells.keys), None), cells.lat, cells.lon, 500)
    return replace(task, are_visits=are_visits, space=places if are_visits else cells)


@pytest.mark.parametrize(
    ("name", "task"), [(name, task) for name, each in ALL_PREDICTORS.items() for task in each.tasks]
)
def test_a_predictor_ranks_from_the_past_alone(name, task):
    model, real, other = ALL_PREDICTORS[name], invented_history(0, 120), invented_history(1, 150)

    def built(columns):
        found = as_task(columns, task == "next_place")
        return replace(found, is_training=np.zeros(len(found.codes), bool))

    def rank(columns, top):
        own = built(columns)
        return model.rank(own, own.targets, top).in_keys(own, own.steps)[:2]

    trained = replace(built(invented_history(2, 60)), is_training=np.ones(60, bool))
    model = model.fit([trained.training()])
    places, chances = rank(real, 4)
    assert places.shape == chances.shape and len(places) == 119 and places.shape[1] <= 4
    assert all(len(set(row[row >= 0])) == (row >= 0).sum() for row in places)
    assert (
        (np.diff(chances) <= 1e-6).all() and (chances >= 0).all() and not chances[places < 0].any()
    )
    assert (chances.sum(axis=1) <= 1 + 1e-6).all()
    is_clear = chances[:, 0] > chances[:, 1:].max(axis=1, initial=0) + 1e-2
    assert (rank(real, 1)[0][is_clear, 0] == places[is_clear, 0]).all()
    for step in (0, 7, 80):
        changed = rank({k: np.append(real[k][: step + 1], other[k][step + 1 :]) for k in real}, 4)
        assert (changed[0][: step + 1] == places[: step + 1]).all()
        assert changed[1][: step + 1] == pytest.approx(chances[: step + 1], abs=1e-5)


@pytest.fixture(scope="module")
def everything():
    """Two people, and what all the analyses together give them."""
    settings = Settings.parse(
        {"min_days": 7, "orders": 14, "minutes": 60, "models": "sklearn.dummy:DummyClassifier"}
    )
    people = read_people(*mobpred.demo_cohort(people=2, days=15), settings, Notes())
    return people, settings, next(analyse_people(list(ANALYSES), people, settings))


@pytest.mark.parametrize("name", ANALYSES)
def test_an_analysis_fills_its_tables_alike_alone_and_among_others(name, everything):
    people, settings, together = everything
    analysis = ANALYSES[name]
    alone = next(
        analyse_people(
            [name],
            [p if analysis.uses_events else replace(p, events=Events()) for p in people[1:]],
            settings,
        )
    )
    for table, schema in analysis.tables.items():
        assert SCHEMAS[table] == schema and schema.names[0] == "user"
        expected = together[name, table].to_pandas().query("user == @people[1].user")
        assert len(expected)
        pd.testing.assert_frame_equal(
            alone[name, table].to_pandas(), expected.reset_index(drop=True), check_categorical=False
        )
    for setting, declared in analysis.settings.model_fields.items():
        assert Settings.model_fields[setting].default == declared.default


@pytest.mark.parametrize(
    ("row", "error"),
    [
        (lambda settings: {"odd": 1, "value": 1}, TypeError),
        (lambda settings: {"value": settings.seed}, AttributeError),
    ],
    ids=["column", "setting"],
)
def test_what_is_not_declared_is_an_error(row, error, everything, monkeypatch):
    def rows(prepared, settings):
        yield "new", row(settings)

    monkeypatch.setitem(ANALYSES, "new", Analysis(rows, Section, {"new": per_person(value=NUMBER)}))
    with pytest.raises(error):
        next(analyse_people(["new"], *everything[:2]))


def test_imports_point_only_to_earlier_layers():
    assert {path.name for path in PACKAGE.glob("[a-z]*") if path.is_dir()} == set(LAYERS)
    for path in PACKAGE.glob("*/**/*.py"):
        allowed = LAYERS[: LAYERS.index(path.relative_to(PACKAGE).parts[0]) + 1]
        for node in ast.walk(ast.parse(path.read_text())):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom):
                assert not node.level, path
                names = [node.module]
            for first, layer, *_ in (f"{name}.".split(".") for name in names):
                assert first != "mobpred" or layer in allowed, path


def test_the_docs_name_every_setting_and_table():
    for page, names in {"settings": Settings.model_fields, "tables": SCHEMAS}.items():
        text = (ROOT / "docs" / f"{page}.md").read_text()
        assert [name for name in names if f"`{name}`" not in text] == []
