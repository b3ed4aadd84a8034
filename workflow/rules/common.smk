import os

from mobpred.figures.catalogue import ALL_TOPICS, FORMATS, TOPICS
from mobpred.pipeline.digest import source_digest
from mobpred.pipeline.home import WORKFLOW_HOME

RESULTS = plan.folder.path
WORK = plan.folder.work
LOGS = plan.folder.logs
ENVIRONMENT = str(WORKFLOW_HOME / "envs" / "conda.yaml")
os.environ.setdefault("MOBPRED_HOME", str(WORKFLOW_HOME))  # envs/conda.yaml installs from there


wildcard_constraints:
    shard=r"\d+",
    batch=r"[a-z]+-\d+",


def table(name):
    return str(RESULTS / "tables" / f"{name}.csv")


def figure_files(topic):
    names = ALL_TOPICS[topic].captions
    return [str(RESULTS / "figures" / f"{name}.{suffix}") for name in names for suffix in FORMATS]


def settings(*names):
    """A function, because Snakemake would look for wildcards in plain values."""
    return lambda _: plan.settings.model_dump(mode="json", include=set(names))


def source(script, *modules):
    """A digest of all the code that a job runs, so that an edit reruns just what it touches."""
    return lambda _: source_digest(WORKFLOW_HOME / "scripts" / f"{script}.py", modules)
