# Cuttone et al. 2018, replicated on StudentLife. With no `data`, the archive is downloaded.
# `study` brings the settings in src/mobpred/datasets/studentlife.py. Any that you add here override them.
study: studentlife
preset: papers
