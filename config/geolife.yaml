# Smith et al. 2014 on Geolife 1.3, with the paper's 42 people: `users: all` takes all 182.
# With no `data`, the archive is downloaded.
# `study` brings the settings in src/mobpred/datasets/geolife.py. Any that you add here override them.
study: geolife
preset: papers
