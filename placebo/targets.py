"""The project's accuracy targets, each beside what the committed results measure."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from mfcausal.scoring import METRICS, mean_ratio, rank, ratios
from placebo.contestants import EXPERTS, IMPUTERS, LINEUPS, OURS, REFERENCE
from placebo.studies import PAPER, TITLES
from placebo.summary import design_means, errors_of, with_best_versions

SCORES = {"california": (0.03, 0.16), "cps": (0.06, 0.28), "kansas": (0.075, 0.11)}
WORST = (1.02, 1.08)

Results = Mapping[str, pd.DataFrame]
Target = tuple[str, Sequence[float], Sequence[float]]  # what, its upper limits, and its measured values


def target_table(results: Results, ranking: pd.DataFrame) -> pd.DataFrame:
    """`ranking` is `summary.rankings` of the paper's studies."""
    rows = []
    for what, limits, values in (
        *_paper(results, ranking),
        *_real(results),
        *_robustness(results),
        *_parts(results),
    ):
        misses = [value - limit for limit, value in zip(limits, values, strict=True)]
        verdicts = ["met" if miss <= 0 else f"missed by {miss:.2g}" for miss in misses]
        shown = [f"{value:d}" if isinstance(value, int) else f"{value:.3f}" for value in values]
        rows.append((what, *(" / ".join(map(str, cells)) for cells in (limits, shown, verdicts))))
    return pd.DataFrame(rows, columns=["Measure", "At most", "Measured", "Verdict"])


def _paper(results: Results, ranking: pd.DataFrame) -> Iterator[Target]:
    ours = ranking[ranking["method"] == OURS].set_index(["study", "lineup", "metric"])["score"]
    for study, limits in SCORES.items():
        for lineup in ("paper", "strongest"):
            scores = [ours[study, lineup, metric] for metric in METRICS]
            yield f"{TITLES[study]}: score in the {lineup} line-up", limits, scores
    behind = sum(
        rank(errors, LINEUPS["strongest"]).index[0] != OURS
        for metric in METRICS
        for _, errors in with_best_versions(errors_of(results["california"], metric)).groupby("design")
    )
    yield "California: rankings, of 2 designs x 2 metrics, that another method leads", [0], [behind]
    california = _ratios(results["california"])["block_rmse"]
    yield "California: block RMSE over SDiD's, simultaneous", [0.97], [california["simultaneous"]]
    yield "California: block RMSE over SDiD's, staggered", [0.68], [california["staggered"]]
    yield _worst("The worst of the 12 designs", pd.concat(_ratios(results[study]) for study in PAPER))


def _real(results: Results) -> Iterator[Target]:
    means = [mean_ratio(errors_of(results["folder"], metric), REFERENCE)["ratio"][OURS] for metric in METRICS]
    yield "Panels from a folder: mean ratio to SDiD", (0.79, 0.78), means
    yield _worst("The worst panel from that folder", _ratios(results["folder"]))


def _robustness(results: Results) -> Iterator[Target]:
    selected = pd.concat([results["selection"], results["real_selection"]])
    bias = design_means(selected, "signed_error").abs().unstack()
    excess = bias["mean", OURS] - bias["mean", REFERENCE]
    yield (
        f"Selection designs, of {len(bias)}, with a larger mean signed error than SDiD",
        [0],
        [int((excess > 0).sum())],
    )
    stress = results["stress"]
    negative = stress.loc[stress["method"] == OURS, "negative_cells"].sum()
    yield "Stress designs: negative fills of non-negative outcomes", [0], [int(negative)]


def _parts(results: Results) -> Iterator[Target]:
    for study, rows in results["ablation"].groupby("study", sort=False):
        errors = errors_of(rows, "block_rmse")
        ratio = max(mean_ratio(errors, expert)["ratio"][OURS] for expert in EXPERTS)
        yield (
            f"{TITLES[study]}: block RMSE over the better expert's",
            [1.02 if study in PAPER else 1],
            [ratio],
        )
    nrmse = errors_of(results["tables"], "nrmse").mean()
    yield "Tables: NRMSE over IterativeImputer's", [0.85], [nrmse[OURS] / nrmse["iterative"]]
    yield "Tables: NRMSE over the best other imputer's", [1], [nrmse[OURS] / nrmse[list(IMPUTERS)].min()]


def _ratios(results: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({metric: ratios(errors_of(results, metric), REFERENCE)[OURS] for metric in METRICS})


def _worst(what: str, by_design: pd.DataFrame) -> Target:
    return f"{what}: ratio to SDiD ({'; '.join(by_design.idxmax().unique())})", WORST, list(by_design.max())
