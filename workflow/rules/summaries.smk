from mobpred.study.summaries import SUMMARIES

for name, sources in plan.summaries.items():

    rule:
        name:
            f"summarise_{name}"
        input:
            **{each: table(each) for each in sources},
        output:
            table(name),
        log:
            LOGS / f"summarise_{name}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            summary=name,
            settings=settings(*SUMMARIES[name].settings),
            source=source("summarise_tables", f"mobpred.study.{SUMMARIES[name].module}"),
        script:
            "../../scripts/summarise_tables.py"
