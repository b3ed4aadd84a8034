# For `snakemake --sdm conda` in a checkout. The workflow sets MOBPRED_HOME to the checkout.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint ${MOBPRED_HOME}/envs/requirements.txt
      - --editable ${MOBPRED_HOME}
