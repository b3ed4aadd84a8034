import csv
import os

from mobpred.figures.catalogue import ALL_TOPICS, FORMATS, TOPICS
from mobpred.pipeline.digest import source_digest
from mobpred.pipeline.home import WORKFLOW_HOME
from mobpred.study.analyses import ANALYSES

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


def shard_table(analysis, name, shard):
    return str(WORK / "shards" / analysis / f"{name}.{shard}.csv")


def stores_for(analysis):
    return lambda wildcards: plan.stores(int(wildcards.shard), ANALYSES[analysis].uses_events)


def grown(resource, analysis):
    """A resource that follows the size of the shard, and grows with each retry."""
    return lambda wildcards, attempt: resource(analysis, int(wildcards.shard)) * attempt


def drawable_figures(_):
    with open(checkpoints.find_unsupported.get().output[0], encoding="utf-8") as stream:
        skipped = {row["figures"] for row in csv.DictReader(stream)}
    return [path for topic in TOPICS if topic not in skipped for path in figure_files(topic)]


def reported(path, topic):
    """Mark the figure for `snakemake --report`, if it has a caption."""
    name = Path(path).stem
    if not path.endswith(".png") or not topic.captions[name]:
        return path
    return report(path, "../report/figure.rst", topic.title, labels={"figure": name})
