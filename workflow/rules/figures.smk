checkpoint find_unsupported:
    input:
        **{name: table(name) for name in plan.deciding_tables},
    output:
        table("skipped"),
    log:
        LOGS / "find_unsupported.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings("samplings"),
        source=source("find_unsupported"),
    script:
        "../../scripts/find_unsupported.py"


for name, topic in ALL_TOPICS.items():

    rule:
        name:
            f"draw_{name}"
        input:
            **{each: table(each) for each in topic.tables},
        output:
            [reported(path, topic) for path in figure_files(name)],
        log:
            LOGS / f"draw_{name}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            topic=name,
            captions=topic.captions,
            folder=lambda _, output: Path(output[0]).parent.as_posix(),
            settings=settings(*topic.settings),
            source=source("draw_topic", f"mobpred.figures.{topic.module}"),
        script:
            "../../scripts/draw_topic.py"
