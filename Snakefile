from snakemake.exceptions import WorkflowError

from mobpred.errors import MobpredError
from mobpred.pipeline.plan import Plan

try:
    plan = Plan.from_config(config)
except MobpredError as error:
    raise WorkflowError(str(error)) from None


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/input.smk"
include: "workflow/rules/analyses.smk"
include: "workflow/rules/summaries.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/calibration.smk"


rule all:
    default_target: True
    input:
        rules.write_report.output,
        drawable_figures,
        [table(name) for name in plan.tables],


rule heatmaps:
    input:
        figure_files("heatmaps"),
        figure_files("single_heatmaps"),
        table("heatmaps"),
        table("bounds"),
        table("notes"),


rule figures:
    input:
        drawable_figures,


rule calibration:
    input:
        figure_files("calibration"),
        table("calibration"),


onstart:
    plan.folder.prepare(plan.tables, plan.batches)
