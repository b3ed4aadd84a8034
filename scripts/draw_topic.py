from mobpred.pipeline.drawing import draw_topic
from mobpred.pipeline.job import logged

with logged(snakemake.log[0]):
    draw_topic(
        topic=snakemake.params.topic,
        tables=dict(snakemake.input.items()),
        settings=snakemake.params.settings,
        folder=snakemake.params.folder,
    )
