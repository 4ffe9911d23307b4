"""From per-draw results to tables of text, the same for the terminal, the files and the docs."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from mfcausal.scoring import METRICS, mean_ratio, mean_with_margin, rank, ratios
from placebo.contestants import LABELS, OURS, REFERENCE, UNRANKED, VERSIONS, lineups
from placebo.designs.tables import RATES
from placebo.studies import TITLES


def errors_of(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    """One study's draws by methods, with NaN for a failure."""
    values = results.reindex(columns=["design", "draw", "method", metric])
    table = values.pivot(index=["design", "draw"], columns="method", values=metric)
    return table.loc[results["design"].unique(), results["method"].unique()].rename_axis(columns=None)


def with_best_versions(errors: pd.DataFrame) -> pd.DataFrame:
    """Add a column for each method whose versions all ran: design by design, the one that erred least."""
    means, best = errors.groupby("design").transform("mean").fillna(np.inf), {}
    for name, versions in VERSIONS.items():
        if set(versions) <= set(errors):
            choice = means[list(versions)].to_numpy().argmin(axis=1)
            best[name] = errors[list(versions)].to_numpy()[np.arange(len(errors)), choice]
    return errors.assign(**best)


def rankings(results: pd.DataFrame) -> pd.DataFrame:
    """Numbers for every study, line-up, metric and method, best first."""
    parts = {}
    for study, rows in results.groupby("study", sort=False):
        for metric in METRICS:
            errors = with_best_versions(errors_of(rows, metric))
            for lineup, members in lineups(list(errors)).items():
                shown = list(dict.fromkeys([*members, *errors.columns.intersection(UNRANKED)]))
                table = rank(errors[shown], among=members)
                parts[study, lineup, metric] = table.join(mean_ratio(errors, reference_of(errors)))
    return pd.concat(parts, names=["study", "lineup", "metric", "method"]).reset_index()


def reference_of(errors: pd.DataFrame) -> str:
    return REFERENCE if REFERENCE in errors else errors.columns[0]


def ranking_table(ranking: pd.DataFrame, reference: str = REFERENCE, *, raw: bool = True) -> pd.DataFrame:
    """One study, line-up and metric of `rankings`. Without `raw`, for designs whose scales differ."""
    rows = list(ranking.itertuples())
    table = pd.DataFrame(
        {
            "Method": [LABELS[row.method] for row in rows],
            "Score": [plus_minus(row.score, row.margin) for row in rows],
            "Gap to best other": [plus_minus(row.gap, row.gap_margin, "+.3f") for row in rows],
            "Raw error": [figure(row.error, "#.4g") for row in rows],
            f"Ratio to {LABELS[reference]}": [interval(r.ratio, r.ratio_lower, r.ratio_upper) for r in rows],
            "Failures": [str(row.failures) for row in rows],
        }
    )
    return table if raw else table.drop(columns="Raw error")


def lineup_table(ranking: pd.DataFrame) -> pd.DataFrame:
    """MatrixFormer against the best other method in each line-up of one study."""
    rows = []
    for (lineup, metric), part in ranking.groupby(["lineup", "metric"], sort=False):
        scores = part.set_index("method")
        ours = scores.loc[OURS]
        rival = scores.loc[ours.rival]
        rows.append(
            {
                "Line-up": lineup,
                "Metric": METRICS[metric],
                LABELS[OURS]: plus_minus(ours.score, ours.margin),
                "Best other": LABELS[ours.rival],
                "Its score": plus_minus(rival.score, rival.margin),
                "Paired gap": plus_minus(ours.gap, ours.gap_margin, "+.3f"),
            }
        )
    return pd.DataFrame(rows).sort_values("Line-up", kind="stable")


def ratio_table(results: pd.DataFrame, methods: list[str] | None = None) -> pd.DataFrame:
    """For each design: the reference's raw errors, then ratios to them, as block RMSE / effect error."""
    errors = [errors_of(results, metric) for metric in METRICS]
    reference = reference_of(errors[0])
    others = [method for method in methods or errors[0] if method != reference]
    raw = [table[reference].groupby("design", sort=False).mean() for table in errors]
    each = [ratios(table, reference) for table in errors]
    overall = [mean_ratio(table, reference)["ratio"] for table in errors]
    columns = {"Design": [*raw[0].index, "Geometric mean"]}
    columns[f"{LABELS[reference]}'s error"] = [*(pair(both, ".4g") for both in zip(*raw, strict=True)), ""]
    for method in others:
        first, second = ([*part[method], mean[method]] for part, mean in zip(each, overall, strict=True))
        columns[LABELS.get(method, method)] = [pair(both) for both in zip(first, second, strict=True)]
    return pd.DataFrame(columns)


def design_means(results: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Indexed by design and method: the `mean` of a measure and its `margin`."""
    designs = errors_of(results, measure).groupby("design", sort=False)
    return pd.concat({design: mean_with_margin(values) for design, values in designs})


def bias_table(results: pd.DataFrame, heading: str = "Picked from / for") -> pd.DataFrame:
    means = design_means(results, "signed_error")
    text = means.apply(lambda row: plus_minus(row["mean"], row["margin"], "+.2f"), axis=1).unstack(sort=False)
    return text.rename(columns=LABELS).reset_index(names=heading)


def completion_table(results: pd.DataFrame) -> pd.DataFrame:
    """Mean NRMSE for each table, then each mechanism, each rate, and all."""
    errors = errors_of(results, "nrmse")
    design, draw = (errors.index.get_level_values(level) for level in ("design", "draw"))
    table, mechanism = (design.str.split("/").str[part] for part in (0, 1))
    rate = np.array([f"{share:.0%} missing" for share in RATES])[draw % len(RATES)]
    groups = (table, mechanism, rate, np.full(len(errors), "All"))
    means = pd.concat([errors.groupby(group, sort=False).mean() for group in groups])
    return means.map(figure).rename(columns=LABELS).reset_index(names="NRMSE")


def ablation_table(results: pd.DataFrame) -> pd.DataFrame:
    rows = {
        TITLES[study]: ratio_table(part).iloc[-1, 2:] for study, part in results.groupby("study", sort=False)
    }
    return pd.DataFrame(rows).T.reset_index(names="Study")


def figure(value: float, form: str = ".3f") -> str:
    return "-" if np.isnan(value) else format(value, form).rstrip(".")


def pair(values: Iterable[float], form: str = ".2f") -> str:
    return " / ".join(figure(value, form) for value in values)


def plus_minus(value: float, margin: float, form: str = ".3f") -> str:
    return figure(value, form) + ("" if np.isnan(margin) else f" ± {margin:{form.lstrip('+')}}")


def interval(value: float, lower: float, upper: float) -> str:
    return figure(value, ".2f") + (f" ({lower:.2f} to {upper:.2f})" if lower < upper else "")
