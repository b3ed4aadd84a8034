"""Where the workflow's own files are, and the environment that it gives to conda."""

from pathlib import Path

import yaml

from mobpred.core.atomic import write_text

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the workflow inside the package. In a checkout it is at the top.
WORKFLOW_HOME = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parent.parent


def pins() -> list[str]:
    return (WORKFLOW_HOME / "envs" / "requirements.txt").read_text("utf-8").splitlines()


def conda_environment(folder: Path) -> str:
    """envs/conda.yaml with the pins written into it, as Snakemake follows that one file alone."""
    described = yaml.safe_load((WORKFLOW_HOME / "envs" / "conda.yaml").read_bytes())
    described["dependencies"].append({"pip": [*pins(), f"--editable {WORKFLOW_HOME.as_uri()}"]})
    write_text(folder / "conda.yaml", yaml.safe_dump(described))
    return str((folder / "conda.yaml").absolute())
