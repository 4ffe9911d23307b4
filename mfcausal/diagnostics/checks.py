"""Read the diagnostics' tables and say what they mean."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mfcausal.result import Result
from mfcausal.summary import p_clause
from mfcausal.text import count, name_some, number
from mfcausal.uncertainty.sizes import ALIKE, noise_sizes

ALARM = 0.025  # for each of the two tests of the past, so that together they cry wolf 5% of the time at most
FEWEST_CONTROLS = 5
POOR_FIT = 2  # times the controls' median error, and beyond 95% of theirs


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool | None  # None: nothing to pass or fail, or no way to tell
    text: str


def run_checks(
    result: Result, backdated: pd.DataFrame, placebos: pd.DataFrame, donors: pd.DataFrame
) -> tuple[Check, ...]:
    return (
        Check("Backdated placebos", *_backdated(backdated)),
        Check("Pre-trend", *_pretrend(result)),
        Check("Fit before treatment", *_fit(result, placebos)),
        Check("Control placebos", *_rank(placebos)),
        Check("Reliance on one control", *_reliance(result, donors)),
    )


def verdict(checks: tuple[Check, ...]) -> str:
    failed = [check.name.lower() for check in checks if check.passed is False]
    if failed:
        return (
            f"Treat this estimate with caution. It fails {count(len(failed), 'check')}: {', '.join(failed)}."
        )
    if checks[0].passed is None:
        return (
            "This estimate could not be checked against the periods before treatment, so it rests on trust."
        )
    return (
        "No check gives a reason to distrust this estimate. None can rule out a second change at that time."
    )


def _backdated(table: pd.DataFrame) -> tuple[bool | None, str]:
    if table.empty:
        return None, "There is too little history to pretend that treatment began earlier."
    tested = table["p_value"].notna().any()
    earlier = table["p_value"].idxmin() if tested else table.index[-1]
    found = f"Pretending that treatment began {count(earlier, 'period')} earlier gives an effect of "
    found += number(table["estimate"][earlier])
    if not tested:
        return None, f"{found}; there is no interval to judge it by."
    p_value = table["p_value"][earlier]
    if p_value * len(table) < ALARM:
        return False, f"{found} ({p_clause(p_value)}), where there should be none."
    return True, f"{found} ({p_clause(p_value)}), the clearest of {len(table)} tried: no more than chance."


def _pretrend(result: Result) -> tuple[bool | None, str]:
    study = result.event_study()
    p_value, periods = study.pretrend_p_value, count(study.table["held_out"].sum(), "held-out period")
    if np.isnan(p_value):
        return None, "It cannot be tested without held-out periods and their intervals."
    if p_value < ALARM:
        return (
            False,
            f"The treated units stray from their prediction in the {periods} ({p_clause(p_value)}).",
        )
    return True, f"The treated units follow their prediction in the {periods} ({p_clause(p_value)})."


def _fit(result: Result, placebos: pd.DataFrame) -> tuple[bool | None, str]:
    table = placebos.dropna(subset="fit_rmse")
    error, treated = table["fit_rmse"].to_numpy(), table["treated"].to_numpy()
    if not treated.any() or (~treated).sum() < FEWEST_CONTROLS:
        return None, "There are too few controls or periods to compare the treated units' fit with."
    text = (
        f"In held-out periods, predictions miss the treated by {number(np.median(error[treated]))} "
        f"and the typical control by {number(np.median(error[~treated]))}"
    )
    sizes = noise_sizes(result.fit.visible)[result.panel.units.get_indexer(table.index)]
    if sizes[~treated].max() > ALIKE * sizes[~treated].min():
        error = error / np.minimum(sizes, sizes[~treated].max())
    limit = max(POOR_FIT * np.median(error[~treated]), np.quantile(error[~treated], 0.95))
    if np.median(error[treated]) > limit:
        return False, f"{text}: the controls are a poor guide to the treated."
    return True, f"{text}: within the range of controls of their size."


def _rank(placebos: pd.DataFrame) -> tuple[bool | None, str]:
    score = (
        placebos["ratio"]
        if placebos["ratio"][placebos["treated"]].notna().any()
        else placebos["effect"].abs()
    )
    controls = score[~placebos["treated"]].dropna()
    if controls.empty:
        return None, "There are too few controls to pretend that one was treated."
    larger = int((controls >= score[placebos["treated"]].median()).sum())
    whose = "the treated unit's" if placebos["treated"].sum() == 1 else "the median treated unit's"
    return None, (
        f"On the same dates, {larger} of {count(len(controls), 'control')} show a gap as large as {whose}"
        + (", relative to their fit." if score.name == "ratio" else ".")
    )


def _reliance(result: Result, donors: pd.DataFrame) -> tuple[bool | None, str]:
    table = donors.dropna(subset="shift")
    if table.empty:
        return None, "There are too few never-treated controls to leave one out."
    top = table.iloc[[table["shift"].abs().argmax()]]
    text = (
        f"Of {count(len(table), 'control')} left out in turn, {name_some(top.index)} matters most: "
        f"the estimate goes from {number(result.att)} to {number(top['att_without'].item())}"
    )
    if np.isnan(result.se):
        return None, f"{text}."
    if abs(top["shift"].item()) > 2 * result.se + 1e-9 * abs(result.att):
        return False, f"{text}, more than two standard errors."
    return True, f"{text}, within two standard errors."
