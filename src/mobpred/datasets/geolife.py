"""Geolife 1.3, on which Smith et al. 2014 is reproduced."""

from mobpred.datasets.protocol import Archive, Dataset

SMITH_PEOPLE = tuple(
    f"{number:03}"
    for number in (
        *(0, 1, 2, 3, 4, 5, 7, 9, 12, 13, 14, 15, 16, 17, 22, 24, 28, 30, 35, 36, 38, 39, 40),
        *(43, 44, 50, 52, 55, 68, 71, 82, 84, 85, 92, 96, 101, 104, 119, 126, 153, 167, 179),
    )
)
DATASET = Dataset(
    citation="Geolife 1.3: Zheng et al., Microsoft Research.",
    settings={
        # `released` is the clock of the authors' code, and so the reproduction.
        "samplings": ["released", "observed", "filled"],
        "focus_minutes": 5,
        "scorecard": ["smith"],
        "users": list(SMITH_PEOPLE),
    },
    preset="papers",
    archive=Archive(
        "Geolife Trajectories 1.3.zip",
        "https://download.microsoft.com/download/F/4/8/F4894AA5-FDBC-481E-9285-D5F8C4C4F039/"
        "Geolife%20Trajectories%201.3.zip",
        "1107c5ac064d0a23c8d021a8736a77e53abc75b227062e6260342c6a8d86bdb6",
        313_164_406,
        "Geolife (Zheng et al., Microsoft Research) is for non-commercial use only, and may not be "
        "redistributed.",
    ),
    paper="smith",
    paper_people=SMITH_PEOPLE,
)
