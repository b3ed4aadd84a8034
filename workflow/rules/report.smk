from mobpred.settings import PORTABLE


rule write_report:
    input:
        figures=drawable_figures,
        tables=[table(name) for name in plan.tables],
    output:
        page=RESULTS / "report.html",
        description=RESULTS / "tables" / "study.json",
        findings=plan.folder.findings,
    log:
        LOGS / "write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings(*PORTABLE),
        source=source("write_report"),
    script:
        "../../scripts/write_report.py"


rule publish:
    input:
        figures=drawable_figures,
        tables=[table(name) for name in plan.tables],
        page=rules.write_report.output.page,
    log:
        LOGS / "publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings(*PORTABLE),
        is_calibration=False,
    script:
        "../../scripts/publish_results.py"
