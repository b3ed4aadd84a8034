# Cuttone et al. 2018, replicated on StudentLife. With no `data`, the archive is downloaded.
name: studentlife
dataset: studentlife
timezone: America/New_York
# The phones logged every 20 minutes for 10 weeks, where the paper had 15 minutes and 3 months.
bin_minutes: 20
bin_multiples: [2, 3]
min_days: 28
minutes: [20, 30, 45, 60]
focus_minutes: 20
scorecard: [cuttone]
