import gc
import threading
from contextlib import suppress

from snakemake.settings.types import DeploymentMethod

from mobpred.report.topics import ALL_TOPICS
from mobpred.pipeline import jobs
from mobpred.pipeline.home import WORKFLOW_HOME, conda_environment

RESULTS = plan.results.path
LOGS = plan.work.logs
ENVIRONMENT = str(WORKFLOW_HOME / "envs" / "conda.yaml")
if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    plan.work.claim()
    ENVIRONMENT = conda_environment(plan.work.path)


wildcard_constraints:
    target="study|heatmaps",
    shard=r"\d+",
    batch=r"[a-z]+-\d+",
    fingerprint="[0-9a-f]+",


def cores_for(job_count):
    """Locally, the jobs share all the cores. On a cluster each takes one, and shards set the pace."""

    def cores(_):
        with suppress(WorkflowError):  # --report has no number of cores
            if workflow.is_main_process and workflow.local_exec:
                return -(-workflow.cores // job_count)
        return 1

    return cores


def grown(needs, resource):
    """A resource that follows the size of the job's input, and grows with each retry."""
    return lambda wildcards, attempt: needs(wildcards)[resource] * attempt


def reading_needs(wildcards):
    return plan.reading_needs(wildcards.batch)


def shard_needs(wildcards):
    return plan.shard_needs(wildcards.target, int(wildcards.shard))


def only_shard_needs(target):
    return lambda _: plan.shard_needs(target, plan.shards[0])


def build_of(target):
    """Its figures are marked for `snakemake --report`."""
    patterns = ["figures/{figure}.png"]
    folder = directory(str(plan.build(target)))
    return report(
        folder, "../report/figure.rst", "Figures", labels={"figure": "{figure}"}, patterns=patterns
    )


def captions(_):
    return {
        draw.__name__: text
        for topic in ALL_TOPICS.values()
        for draw, text in topic.captions.items()
    }


def figure_files(*topics):
    return [RESULTS / name for topic in topics for name in ALL_TOPICS[topic].files]


def end_promptly():
    """Python would wait a second for the scheduler's last timer, and search everything for garbage."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
    gc.freeze()
