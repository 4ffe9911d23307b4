"""Redraw the benchmark's tables in the docs, and its figures, from the committed per-draw results."""

from argparse import ArgumentParser
from collections.abc import Mapping, Sequence

import pandas as pd

from mfcausal import PanelError
from mfcausal.methods import resolve
from mfcausal.plots import save
from mfcausal.scoring import METRICS, mean_ratio, rank
from placebo import figures, records, summary
from placebo.california import prop99
from placebo.command import guarded
from placebo.contestants import LABELS, LINEUPS, OURS, REFERENCE
from placebo.designs import catalogue
from placebo.publish import FIGURES, ROOT, publish_table, to_markdown
from placebo.refresh import ON_REQUEST, published_studies
from placebo.report import failure_notes
from placebo.runner import weights_key
from placebo.studies import PAPER, TITLES
from placebo.targets import target_table

REAL = ("commerce_held_out", "seasonal_held_out", "held_out", "commerce", "seasonal", "development", "folder")
# Block RMSE / effect error, from arXiv 2610.06751.
PAPER_MODEL = ("0.159 / 0.323", "0.177 / 0.305", "0.093 / 0.125")
# Its best other method, where it gives one. For CPS it gives the score alone.
PAPER_BASELINES = (
    ("california", "block_rmse", "sdid-paper", "0.212"),
    ("cps", "block_rmse", None, "0.215"),
    ("kansas", "effect_error", "hyperimpute", "0.119"),
)

Results = Mapping[str, pd.DataFrame]


def headline(results: Results) -> pd.DataFrame:
    """MatrixFormer's errors over SDiD's, and over those of whichever other method did best."""
    rows = []
    for study in (*REAL, *PAPER):
        if study in results:
            row = {"Benchmark": TITLES[study]}
            for metric, label in METRICS.items():
                errors = summary.with_best_versions(summary.errors_of(results[study], metric))
                best = mean_ratio(errors, REFERENCE)["ratio"].drop(OURS).round(9).idxmin()
                row[f"{label} over SDiD's"] = summary.interval(*mean_ratio(errors, REFERENCE).loc[OURS])
                row[f"{label} over the best other's"] = (
                    f"{mean_ratio(errors, best)['ratio'][OURS]:.2f}, {LABELS[best]}"
                )
            rows.append(row)
    return pd.DataFrame(rows)


def score_table(ranking: pd.DataFrame, lineup: str) -> pd.DataFrame:
    part = ranking[ranking["lineup"] == lineup].dropna(subset="score")
    cells = part.groupby(["method", "study"], sort=False)["score"].agg(lambda both: summary.pair(both, ".3f"))
    return cells.unstack(sort=False).rename(index=LABELS, columns=TITLES)


def baseline_table(results: Results) -> pd.DataFrame:
    """The paper's baseline scores beside ours, ranked with our MatrixFormer and with none."""
    rows = []
    for study, metric, named, theirs in PAPER_BASELINES:
        errors = summary.errors_of(results[study], metric)[list(LINEUPS["paper"])]
        without, with_ours = rank(errors.drop(columns=OURS)), rank(errors)
        method = named or without.index[0]
        scores = [
            summary.plus_minus(*table.loc[method, ["score", "margin"]]) for table in (without, with_ours)
        ]
        rows.append((TITLES[study], METRICS[metric], LABELS[method], theirs, *scores))
    return pd.DataFrame(
        rows, columns=["Study", "Metric", "Method", "Paper", "Here, among six", "Here, among seven"]
    )


def catalogue_table(development: str, held_out: str, *, shapes: bool) -> pd.DataFrame:
    return pd.DataFrame(
        {"Panel": recipe.name, "Set": label}
        | ({"Units x periods": "{} x {}".format(*recipe.panel().shape)} if shapes else {})
        | {
            "Outcome": recipe.outcome,
            "Data set": f"`{recipe.dataset}`",
            "Source": catalogue.SOURCES[recipe.dataset],
        }
        for label, name in (("development", development), ("held out", held_out))
        for recipe in catalogue.SETS[name]
    )


def benchmark_tables(results: Results, ranking: pd.DataFrame) -> dict[str, pd.DataFrame]:
    paper = score_table(ranking, "paper")
    paper.loc["The paper's MatrixFormer"] = PAPER_MODEL
    rivals = [OURS, "sdid-not-yet", "sc", "did", "mcnnm"]
    tables = {
        "headline": headline(results),
        "targets": target_table(results, ranking),
        "beside-the-paper": paper.reset_index(names="Score"),
        "baselines": baseline_table(results),
        "lineups": summary.lineup_table(ranking[ranking["study"] == "california"]),
        "selection": summary.bias_table(pd.concat([results["selection"], results["real_selection"]])),
        "skew": summary.bias_table(results["skew"], "Noise"),
        "skew-errors": summary.ratio_table(results["skew"]),
        "stress": summary.ratio_table(results["stress"]),
        "ablation": summary.ablation_table(results["ablation"]),
        "tables": summary.completion_table(results["tables"]),
    }
    designs = pd.concat(results[study] for study in PAPER)
    tables["designs"] = summary.ratio_table(
        designs, [OURS, "sdid-paper", "sdid-not-yet", "hyperimpute", "mcnnm"]
    )
    for (study, metric), part in ranking[ranking["lineup"] == "strongest"].groupby(["study", "metric"]):
        tables[f"{study}-{metric}"] = summary.ranking_table(part)
    return tables | {study: summary.ratio_table(results[study], rivals) for study in REAL if study in results}


def draw_figures(results: Results, ranking: pd.DataFrame) -> None:
    save(figures.ranking_panels(ranking[ranking["lineup"] == "strongest"]), FIGURES / "ranking.png")
    save(figures.error_by_pre_period(results["california"]), FIGURES / "pre_period.png")
    real = pd.concat(results[study] for study in REAL if study in results)
    save(figures.panel_ratios(real), FIGURES / "real_panels.png")
    save(figures.sample_trajectories(), FIGURES / "trajectories.png")
    prop99(FIGURES / "prop99.png")


def main(argv: Sequence[str] | None = None) -> None:
    ArgumentParser(description=__doc__).parse_args(argv)
    results = {name: rows for name, rows in records.load().items() if (rows["method"] == OURS).any()}
    if missing := {*published_studies(None), "folder"} - {*ON_REQUEST, *results}:
        raise PanelError(
            f"MatrixFormer has no committed results for {', '.join(sorted(missing))}. "
            "Run python -m placebo.refresh first, with --panels for 'folder'."
        )
    ranking = summary.rankings(pd.concat(results[study] for study in PAPER))
    tables = benchmark_tables(results, ranking)
    for name, table in tables.items():
        publish_table("docs/benchmarks.md", name, to_markdown(table))
    failures = [f"- {name}: {note}" for name, rows in results.items() for note in failure_notes(rows)]
    publish_table("docs/benchmarks.md", "failures", "\n".join(failures) or "No method failed on any draw.")
    for name, table in {
        "catalogue": catalogue_table("development", "held_out", shapes=True),
        "seasonal-catalogue": catalogue_table("seasonal", "seasonal_held_out", shapes=False),  # needs no R
        "commerce-catalogue": catalogue_table("commerce", "commerce_held_out", shapes=False),
    }.items():
        publish_table("docs/benchmark-panels.md", name, to_markdown(table))
    if "<!-- table: headline -->" in (ROOT / "README.md").read_text("utf-8"):
        publish_table("README.md", "headline", to_markdown(tables["headline"]))
    draw_figures(results, ranking)
    shipped = weights_key(resolve(OURS))
    for name, rows in results.items():
        if not rows.loc[rows["method"] == OURS, "method_key"].str.startswith(shipped).all():
            print(f"The results of {name} come from another model than the shipped one: run placebo.refresh.")
    print(f"Wrote the tables of docs/benchmarks.md, and the figures in {FIGURES}")


if __name__ == "__main__":
    guarded(main)
