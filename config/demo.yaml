# Invented people, through the same rules as real ones. `snakemake --cores N` runs this.
# `study` brings the settings in src/mobpred/datasets/demo.py. Any that you add here override them.
study: demo
