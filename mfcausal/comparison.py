"""`compare`: the methods side by side on the user's own panel."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Mask
from mfcausal.checks import whole_number
from mfcausal.errors import PanelError
from mfcausal.estimate import estimate
from mfcausal.methods import METHODS, Method, resolve
from mfcausal.panel import Panel, read_panel
from mfcausal.panel.labels import as_list
from mfcausal.parallel import run_all
from mfcausal.scoring import METRICS, rank, score
from mfcausal.text import count
from mfcausal.uncertainty import check_test
from mfcausal.uncertainty.design import anticipated, backdate, control_rows, hide, lead_cells, usual_leads
from mfcausal.uncertainty.refits import fill_or_nan

FEWEST_CONTROLS = 4
DRAWN_CELLS = 600_000  # by default, placebo draws stop at about this many cells in all
ESTIMATE = ["att", "se", "lower", "upper", "p_value", "cells"]

Draw = tuple[Floats, Mask, Mask]  # the untreated outcomes, the cells to predict, and those of them to score


def compare(
    panel: Any,
    treated: Any = None,
    post: Any = None,
    *,
    methods: Any = None,
    slow: bool = False,
    draws: int | None = None,
    level: float | None = 0.95,
    alternative: str = "two-sided",
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """Each method's estimate, interval and placebo error on this panel, the most accurate first.

    Placebos hide untreated cells shaped like the treated ones, so no treated value affects the order.
    Notes are in the table's `attrs["notes"]`, and `mfcausal.plots.plot_comparison` draws it.

    Args:
        methods: A list of anything that `att`'s `method` takes, or a mapping from row name to one.
        slow: Add the slow methods to the default list.
        draws: How many placebos; by default 30, or as few as 5 on a large panel.
        jobs, progress: Worker processes, and whether to show a progress bar.
        reading: `unit`, `time`, `outcome` and `att`'s other arguments about the data.
    """
    check_test(level, alternative)
    if reading.keys() & {"method", "device"}:
        raise PanelError(
            "`compare` takes a list, such as methods=['sdid', MatrixFormer(device='cuda')], in place of "
            "`method=` and `device=`."
        )
    chosen, seed = _choose(methods, slow), whole_number("seed", seed, least=0)
    data = read_panel(panel, treated, post, **reading)
    usual = int(np.clip(DRAWN_CELLS // data.outcome.size, 5, 30))
    draws = usual if draws is None else whole_number("draws", draws)
    tasks = [(data, method, draws, level, alternative, seed) for method in chosen.values()]
    rows, errors, remarks = zip(*run_all(_assess, tasks, jobs, progress, "method"), strict=True)
    table = pd.DataFrame(list(rows), pd.Index(list(chosen), name="method"), ESTIMATE)
    if table["att"].isna().all():
        raise PanelError(" ".join(dict.fromkeys(remarks)))
    table = table.join(_ranking(dict(zip(chosen, errors, strict=True))))
    table = table.iloc[np.lexsort([table["placebo_rmse"], table["score"], table["att"].isna()])]
    used = max(len(found) for found in errors)
    basis = (
        f"Ranked on {count(used, 'placebo')}." if used else "Too little untreated data to rank the methods."
    )
    labels = {name: method.label for name, method in chosen.items() if name == method.name}
    table.attrs = {"level": level, "outcome": data.outcome_name, "labels": labels}
    table.attrs["notes"] = (*data.notes, *filter(None, remarks), basis)
    return table


def _choose(methods: Any, slow: bool) -> dict[str, Method]:
    if methods is None:
        return {name: method for name, method in METHODS.items() if slow or not method.slow}
    if isinstance(methods, Mapping):
        chosen = {name: resolve(method) for name, method in methods.items()}
    else:
        listed = list(dict.fromkeys(resolve(method) for method in as_list(methods)))
        names = [method.name for method in listed]
        chosen = {m.name if names.count(m.name) == 1 else f"{m.name} {i}": m for i, m in enumerate(listed, 1)}
    if not chosen:
        raise PanelError(f"`methods` is empty. Name some of {', '.join(METHODS)}, or leave it out.")
    return chosen


def _assess(
    panel: Panel, method: Method, draws: int, level: float | None, alternative: str, seed: int
) -> tuple[list[float], pd.DataFrame, str]:
    """One method's estimate, its errors in each placebo, and what the reader must know of it."""
    try:
        result = estimate(panel, method, level, alternative, seed)
    except PanelError as error:
        return [np.nan] * len(ESTIMATE), pd.DataFrame(columns=list(METRICS)), f"{method.label}: {error}"
    visible = result.fit.visible
    problems = (
        (hide(truth, target), target) for truth, target, _ in _draws(visible, panel.treated, draws, seed)
    )
    filled = zip(
        _draws(visible, panel.treated, draws, seed), fill_or_nan(method, problems, seed), strict=True
    )
    errors = pd.DataFrame(
        [score(truth, fill, scored) for (truth, _, scored), fill in filled], columns=list(METRICS)
    )
    remarks = []
    if lost := int(panel.treated.sum() - result.panel.treated.sum()):
        remarks.append(f"{method.label} leaves out {count(lost, 'treated cell')} that it cannot predict.")
    if level is not None and np.isnan(result.se):
        remarks.append(f"{method.label} has too few controls for an interval.")
    if failed := int(errors["block_rmse"].isna().sum()):
        remarks.append(f"{method.label} failed on {count(failed, 'placebo')}, where it scores as the worst.")
    return result.tidy()[ESTIMATE].iloc[0].tolist(), errors, " ".join(remarks)


def _draws(visible: Floats, treated: Mask, draws: int, seed: int) -> Iterator[Draw]:
    """Controls that borrow the treated units' dates or, with too few controls, earlier starts."""
    rng = np.random.default_rng(seed)
    pool = visible[control_rows(visible, treated)]
    if len(pool) < FEWEST_CONTROLS:
        yield from _backdated_draws(visible, treated, draws)
        return
    rows = treated.any(axis=1)
    patterns, skipped = treated[rows], anticipated(visible[rows], treated[rows])
    seen = ~np.isnan(pool)
    complete = np.flatnonzero((seen == seen.any(axis=0)).all(axis=1))  # which every method can predict
    eligible = complete if len(complete) >= FEWEST_CONTROLS else np.arange(len(pool))
    size = min(len(patterns), len(eligible) // 2)
    draws = min(draws, len(eligible)) if len(patterns) == 1 else draws
    queue: list[int] = []
    for _ in range(draws):
        if len(queue) < size:  # every control has a turn before any has two
            queue = rng.permutation(eligible).tolist()
        target, gaps = np.zeros_like(seen), np.zeros_like(seen)
        models = rng.choice(len(patterns), size, replace=False)
        target[queue[:size]], gaps[queue[:size]] = patterns[models], skipped[models]
        target &= (seen & ~target & ~gaps).any(axis=0)
        del queue[:size]
        if (target & seen).any():
            yield hide(pool, gaps), target, target & seen


def _backdated_draws(visible: Floats, treated: Mask, draws: int) -> Iterator[Draw]:
    longest = int(lead_cells(visible, treated, usual_leads(treated)).sum(axis=1).max())
    for leads in range(longest, 0, -1)[:draws]:
        held_out = lead_cells(visible, treated, leads)
        yield visible, backdate(visible, treated, held_out)[1], held_out


def _ranking(errors: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    block, effect = (
        rank(pd.DataFrame({name: found[metric] for name, found in errors.items()}, dtype=float))
        for metric in ("block_rmse", "effect_error")
    )
    columns = {
        "placebo_rmse": block["error"],
        "placebo_effect_error": effect["error"],
        "score": block["score"],
    }
    return pd.DataFrame(columns | {"score_margin": block["margin"], "effect_score": effect["score"]})
