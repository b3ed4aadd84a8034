# Smith et al. 2014 on Geolife 1.3. With no `data`, the archive is downloaded.
name: geolife
dataset: geolife
# `released` is the clock of the authors' code, and so the reproduction.
samplings: [released, observed, filled]
focus_minutes: 5
scorecard: [smith]
# The paper's 42 people. `--config users=all` takes all 182.
users: [
  "000", "001", "002", "003", "004", "005", "007", "009", "012", "013", "014", "015", "016", "017",
  "022", "024", "028", "030", "035", "036", "038", "039", "040", "043", "044", "050", "052", "055",
  "068", "071", "082", "084", "085", "092", "096", "101", "104", "119", "126", "153", "167", "179",
]
