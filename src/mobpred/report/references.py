"""The works that the methods can cite, as text and as BibTeX."""

from collections.abc import Iterable

from mobpred.report.topics.protocol import Reference
from mobpred.report.words import joined

# BibTeX itself reads only ASCII.
LATEX = str.maketrans({"á": r"{\'a}", "ó": r"{\'o}", "–": "--", "&": r"\&", "%": r"\%"})
SHOWN_FIELDS = ("title", "journal", "booktitle", "howpublished", "volume", "pages", "note")


def _work(key: str, label: str, kind: str, **fields: str) -> Reference:
    year = key[-4:]
    return Reference(key, f"{label} ({year})", kind, {**fields, "year": year})


REFERENCES = (
    _work(
        "cuttone2018",
        "Cuttone et al.",
        "article",
        author="Cuttone, Andrea and Lehmann, Sune and González, Marta C.",
        title="Understanding predictability and exploration in human mobility",
        journal="EPJ Data Science",
        volume="7",
        pages="2",
    ),
    _work(
        "gorski2005",
        "Górski et al.",
        "article",
        author="Górski, K. and Hivon, E. and Banday, A. and Wandelt, B. and Hansen, F. and "
        "Reinecke, M. and Bartelmann, M.",
        title="{HEALPix}: A framework for high-resolution discretization and fast analysis of data "
        "distributed on the sphere",
        journal="The Astrophysical Journal",
        volume="622",
        number="2",
        pages="759",
    ),
    _work(
        "kontoyiannis1998",
        "Kontoyiannis et al.",
        "article",
        author="Kontoyiannis, I. and Algoet, P. and Suhov, Y. and Wyner, A.",
        title="Nonparametric entropy estimation for stationary processes and random fields, with "
        "applications to {English} text",
        journal="IEEE Transactions on Information Theory",
        volume="44",
        number="3",
        pages="1319–1327",
    ),
    _work(
        "smith2014",
        "Smith et al.",
        "inproceedings",
        author="Smith, Gavin and Wieser, Romain and Goulding, James and Barrack, Duncan",
        title="A refined limit on the predictability of human mobility",
        booktitle="IEEE International Conference on Pervasive Computing and Communications (PerCom)",
    ),
    _work(
        "song2010",
        "Song et al.",
        "article",
        author="Song, C. and Qu, Z. and Blumm, N. and Barabási, A.-L.",
        title="Limits of predictability in human mobility",
        journal="Science",
        volume="327",
        number="5968",
        pages="1018–1021",
    ),
    _work(
        "wang2014",
        "Wang et al.",
        "inproceedings",
        author="Wang, Rui and Chen, Fanglin and Chen, Zhenyu and Li, Tianxing and Harari, Gabriella "
        "and Tignor, Stefanie and Zhou, Xia and Ben-Zeev, Dror and Campbell, Andrew T.",
        title="{StudentLife}: Assessing mental health, academic performance and behavioral trends "
        "of college students using smartphones",
        booktitle="UbiComp",
        pages="3–14",
        doi="10.1145/2632048.2632054",
    ),
    _work(
        "wang2023",
        "Wang et al.",
        "misc",
        author="Wang, Xinglei and Fang, Meng and Zeng, Zichao and Cheng, Tao",
        title="Where would {I} go next? {Large} language models as human mobility predictors",
        howpublished="arXiv:2308.15197",
    ),
    _work(
        "wang2025",
        "Wang et al.",
        "inproceedings",
        author="Wang, Dongsheng and Huang, Yuxi and Gao, Shen and Wang, Yifan and Huang, Chengrui "
        "and Shang, Shuo",
        title="Generative next {POI} recommendation with semantic {ID}",
        booktitle="KDD",
        pages="2904–2914",
        note="arXiv:2506.01375",
    ),
    _work(
        "yang2015",
        "Yang et al.",
        "article",
        author="Yang, Dingqi and Zhang, Daqing and Zheng, Vincent W. and Yu, Zhiyong",
        title="Modeling user activity preference by leveraging user spatial temporal "
        "characteristics in {LBSNs}",
        journal="IEEE Transactions on Systems, Man, and Cybernetics: Systems",
        volume="45",
        number="1",
        pages="129–142",
        doi="10.1109/TSMC.2014.2327053",
    ),
    _work(
        "zheng2009",
        "Zheng et al.",
        "inproceedings",
        author="Zheng, Y. and Zhang, L. and Xie, X. and Ma, W.-Y.",
        title="Mining interesting locations and travel sequences from {GPS} trajectories",
        booktitle="International Conference on World Wide Web (WWW)",
        pages="791–800",
    ),
)


def software(version: str) -> Reference:
    fields = {
        "author": "{The mobpred developers}",
        "title": "{mobpred}: how predictable is this movement?",
        "note": f"Version {version}",
    }
    return Reference("mobpred", "mobpred", "misc", fields)


def as_text(reference: Reference) -> str:
    fields = {
        name: text.replace("{", "").replace("}", "") for name, text in reference.fields.items()
    }
    authors = (" ".join(reversed(each.split(", "))) for each in fields["author"].split(" and "))
    year = f" ({fields['year']})" if "year" in fields else ""
    title, *rest = (fields[name] for name in SHOWN_FIELDS if name in fields)
    sentences = [joined(authors).replace(" and others", " et al.") + year, title, ", ".join(rest)]
    return " ".join(each if each.endswith("?") else f"{each}." for each in sentences if each)


def as_bibtex(references: Iterable[Reference]) -> str:
    entries = []
    for key, _, kind, fields in references:
        lines = (f"  {name} = {{{text.translate(LATEX)}}},\n" for name, text in fields.items())
        entries.append(f"@{kind}{{{key},\n{''.join(lines)}}}\n")
    return "\n".join(entries)
