"""What the Snakemake workflow needs: its plan, its jobs and a way to launch it."""
