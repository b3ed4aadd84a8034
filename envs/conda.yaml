# For `snakemake --sdm conda` in a checkout. The workflow adds requirements.txt and the checkout.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
