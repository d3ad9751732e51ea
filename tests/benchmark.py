"""Times labkit beside the alternatives: python -m tests.benchmark [verify grade build analyze table library]

The two sides take turns, and each figure is the median. Memory is the peak of all the command's processes together.
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import nullcontext, suppress
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
import psutil

import labkit
from labkit.labs import NAMES
from labkit.sheets.libreoffice import convert
from tests.answers import answers, entered
from tests.helpers import solved, through_libreoffice, workbook
from tests.test_action_table import MOST_CASES, filled, random_table

SCRIPT = """
import sys, pandas
from sklearn.metrics import precision_recall_curve
table = pandas.read_csv(sys.argv[1])
precision_recall_curve(table.label, table.score)
"""
SCRIPT_BY_TYPE = SCRIPT.replace(
    "precision_recall_curve(", 'for _, table in table.groupby("type"): precision_recall_curve('
)


class Command:
    def __init__(self, *arguments):
        self.arguments = [sys.executable, *map(str, arguments)]

    def start(self):
        return psutil.Popen(self.arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def __call__(self):
        subprocess.run(self.arguments, check=True, capture_output=True)

    def megabytes(self):
        process, peak = self.start(), 0
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            time.sleep(0.02)
        return peak // 2**20


def labkit_command(*arguments):
    return Command("-m", "labkit", *arguments)


def recalculation(files, folder, *, tuned=False):
    """In a profile with the default start-up or, if `tuned`, with the quicker one that labkit gives its own."""
    folder = folder / ("tuned office" if tuned else "office")
    with nullcontext() if tuned else patch("labkit.sheets.libreoffice._QUICK_START", ()):
        convert(files[:1], folder)  # The first start writes a profile, which a user would already have.
    return lambda: convert(files, folder)


def side_by_side(label, ours, theirs, rounds):
    times = [[timeit.timeit(job, number=1) for job in (ours, theirs)] for _ in range(rounds)]
    mine, other = map(statistics.median, zip(*times, strict=True))
    memory = f", {ours.megabytes()} MB" if isinstance(ours, Command) else ""
    print(f"{label}: {mine:.3g} s against {other:.3g} s, ratio {mine / other:.2f}{memory}", flush=True)


def verify(folder):
    for label, labs in (("core", NAMES[:3]), ("all", NAMES)):
        labkit_command("build", *labs, "--out", folder / label)()
        files = sorted((folder / label).rglob("*.xlsx"))
        for tuned in (False, True):
            side_by_side(
                f"verify {len(files)} files / LibreOffice{', tuned' * tuned}",
                labkit_command("verify", folder / label),
                recalculation(files, folder, tuned=tuned),
                9,
            )
    side_by_side(
        "verify 1 file / LibreOffice", labkit_command("verify", files[2]), recalculation(files[2:3], folder), 7
    )
    side_by_side("--help / a bare Python", labkit_command("--help"), Command("-c", ""), 7)


def grade(folder):
    """Each hand-in is its own variant, with up to three answers from the test corpus, and was saved by LibreOffice."""
    random, filled = Random(0), []
    for seed in range(300):
        lab = NAMES[seed % len(NAMES)]
        filler, corpus = solved(lab, seed=seed), [one for one in answers() if one.lab == lab and "\n" not in one.text]
        for task, text in {one.task: one.text for one in random.sample(corpus, min(3, len(corpus)))}.items():
            entered(filler, task, text)
        filled.append(filler.bytes())
    saved = through_libreoffice(filled, folder)
    for count in (300, 3000):
        (folder / str(count)).mkdir()
        for number in range(count):
            name = (
                f"learner_{100 + number // 3}_{5000 + number}_lab.xlsx"  # As from Canvas, so that feedback goes back.
            )
            (folder / str(count) / name).write_bytes(saved[number % 300])
    small, large = (
        labkit_command("grade", folder / count, "--out", folder / f"marks-{count}") for count in ("300", "3000")
    )
    side_by_side("grade 300 / LibreOffice", small, recalculation(sorted((folder / "300").iterdir()), folder), 3)
    side_by_side("grade 3,000 / grade 300", large, small, 1)


def build(folder):
    """LibreOffice gets one copy of each workbook. The build also writes the class zip, which holds a second."""
    (folder / "class.csv").write_text("Name,ID\n" + "".join(f"Learner {number},{number}\n" for number in range(100)))
    for label, options in (("all labs, with checks", []), ("core, graded", [*NAMES[:3], "--graded"])):
        command = labkit_command("build", *options, "--roster", folder / "class.csv", "--out", folder / label)
        command()
        files = [
            file.replace(folder / f"{at}.xlsx") for at, file in enumerate(sorted((folder / label).rglob("*.xlsx")))
        ]
        side_by_side(f"build 100 learners, {label} / LibreOffice", command, recalculation(files, folder), 1)
    command = labkit_command("build", "--out", folder / "default")
    command()
    side_by_side(
        "build / LibreOffice recalculating it",
        command,
        recalculation(list((folder / "default").rglob("*.xlsx")), folder),
        5,
    )


def cases(rows, seed):
    random = np.random.default_rng(seed)
    labels = (random.random(rows) < 0.3).astype(int)
    return 1 / (1 + np.exp(2 - 4 * labels - random.normal(0, 1.5, rows))), labels


def analyze(folder):
    import pandas

    commands, by_type = {}, {}
    for rows in (1000, 10**6, 10**7):
        scores, labels = cases(rows, rows)
        types = np.array([f"type {number}" for number in range(50)], object)[np.arange(rows) % 50]
        pandas.DataFrame({"type": types, "score": scores, "label": labels}).to_csv(folder / f"{rows}.csv")
        options = "analyze", folder / f"{rows}.csv", "--error-limit", "1%"
        commands[rows] = labkit_command(*options, "--out", folder / f"{rows}.xlsx")
        by_type[rows] = labkit_command(*options, "--by", "type", "--out", folder / f"{rows}-by-type.xlsx")
    for rows in (1000, 10**6):
        script = Command("-c", SCRIPT, folder / f"{rows}.csv")
        side_by_side(f"analyze {rows:,} / pandas and scikit-learn", commands[rows], script, 9)
    script = Command("-c", SCRIPT_BY_TYPE, folder / f"{10**6}.csv")
    side_by_side("analyze 1,000,000 in 50 types / a curve for each", by_type[10**6], script, 9)
    side_by_side("analyze 10,000,000 / 1,000,000", commands[10**7], commands[10**6], 3)
    side_by_side("the same in 50 types", by_type[10**7], by_type[10**6], 3)
    (folder / "lab.xlsx").write_bytes(workbook("threshold-walk"))
    print(f"its workbook: {(folder / f'{10**7}.xlsx').stat().st_size // 1024} kB")
    side_by_side(
        "LibreOffice on it / on a core lab",
        *(recalculation([folder / f"{name}.xlsx"], folder) for name in (10**7, "lab")),
        5,
    )


def table(folder):
    """A full action table must recalculate within two seconds. The difference here also holds loading and saving it."""
    rows, pasted = random_table(Random(3), MOST_CASES)
    files = filled(*rows, **pasted).save(folder / "full.xlsx"), filled().save(folder / "empty.xlsx")
    side_by_side("LibreOffice, a full action table / an empty one", *(recalculation([one], folder) for one in files), 3)


def library(_):
    from scipy.stats import binomtest
    from sklearn import metrics

    def repeated(times, call, *arguments):
        return lambda: [call(*arguments) for _ in range(times)]

    for rows, times in ((50, 200), (10**6, 1)):
        scores, labels = cases(rows, 7)
        for label, ours, theirs in (
            (
                "confusion_counts / confusion_matrix",
                lambda s, y: labkit.confusion_counts(s, y, 0.5),
                lambda s, y: metrics.confusion_matrix(y, s >= 0.5),
            ),
            (
                "threshold_walk / precision_recall_curve",
                labkit.threshold_walk,
                lambda s, y: metrics.precision_recall_curve(y, s),
            ),
        ):
            side_by_side(
                f"{times} × {label}, {rows:,} cases",
                *(repeated(times, call, scores, labels) for call in (ours, theirs)),
                5,
            )
    exact = repeated(200, lambda: binomtest(2, 700, alternative="less").proportion_ci())
    side_by_side("200 × upper_bound / binomtest", repeated(200, labkit.upper_bound, 2, 700), exact, 5)


if __name__ == "__main__":
    compileall.compile_dir(Path(labkit.__file__).parent, quiet=1)  # As pip does for the packages on the other side.
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")
    for job in (verify, grade, build, analyze, table, library):
        if job.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as name:
                job(Path(name))
