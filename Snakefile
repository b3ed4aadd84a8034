from snakemake.exceptions import WorkflowError

from mobpred.core.errors import MobpredError
from mobpred.pipeline.hosts import prepare_process, prepare_slurm
from mobpred.pipeline.plan import Plan

prepare_process(workflow.is_main_process)
try:
    plan = Plan.from_config(config)
except MobpredError as error:
    raise WorkflowError(str(error)) from None


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/input.smk"
include: "workflow/rules/analyses.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/calibration.smk"
include: "workflow/rules/leaderboard.smk"


rule all:
    default_target: True
    input:
        rules.deliver_study.output,
    message:
        f"The results are in {RESULTS}"


rule heatmaps:
    input:
        rules.deliver_heatmaps.output,
    message:
        f"The results are in {RESULTS}"


rule figures:
    input:
        rules.deliver_study.output,
    message:
        f"The results are in {RESULTS}"


rule calibration:
    input:
        rules.deliver_calibration.output,
    message:
        f"The results are in {RESULTS}"


rule leaderboard:
    input:
        rules.deliver_leaderboard.output,
    message:
        f"The results are in {RESULTS}"


onstart:
    try:
        plan.begin()
        prepare_slurm(workflow.executor_settings, plan.work.path)
    except MobpredError as error:
        raise WorkflowError(str(error)) from None


onsuccess:
    plan.results.end()
    end_promptly()
