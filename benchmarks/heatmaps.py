"""From Geolife's raw files to the three heatmaps, against trackintel only reading those files."""

from harness import BIN, PEERS, SCRATCH, SMITH_PEOPLE, compare, geolife, run, timed

(SCRATCH / "Data").mkdir()
for user in SMITH_PEOPLE:
    (SCRATCH / "Data" / user).symlink_to(geolife() / user)
peer = timed(
    PEERS, "import trackintel", f"trackintel.io.read_geolife({str(SCRATCH / 'Data')!r})", 1
)
ours, _ = run(
    *(BIN / "snakemake", "--cores", 2, "heatmaps", "--configfile", "config/geolife.yaml"),
    *("--config", f"data={geolife()}", f"results={SCRATCH / 'results'}"),
)
compare("cold `snakemake heatmaps`", ours, "trackintel", peer)
