# Invented people, through the same rules as real ones. `snakemake --cores N` runs this.
name: demo
dataset: demo
samplings: [observed, released, filled]
scorecard: [smith, cuttone]
