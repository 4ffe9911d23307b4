"""Do covariates remove a confounder's bias, and what do useless ones cost? `python -m placebo.covariates`"""

import argparse
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from tqdm import tqdm

from mfcausal.arrays import Floats
from mfcausal.covariates import adjust
from mfcausal.methods import resolve
from mfcausal.panel.panel import Panel
from mfcausal.scoring import score
from placebo.draws import generator
from placebo.publish import publish_table, to_markdown

UNITS, PERIODS, TREATED, START = 40, 30, 5, 22
HIDDEN = (np.arange(UNITS) < TREATED)[:, None] & (np.arange(PERIODS) >= START)
Simulation = tuple[Floats, list[Floats]]  # the untreated outcome, and covariates that broadcast to it


def walks(rng: np.random.Generator, count: int) -> Floats:
    return rng.normal(size=(count, PERIODS)).cumsum(axis=1)


def factor_panel(rng: np.random.Generator) -> Floats:
    """Unit and period effects, two random-walk factors and noise of standard deviation 1."""
    factors = 0.5 * rng.normal(size=(UNITS, 2)) @ walks(rng, 2)
    return 3 * rng.normal(size=(UNITS, 1)) + walks(rng, 1) + factors + rng.normal(size=HIDDEN.shape)


def as_markets(rng: np.random.Generator, outcome: Floats) -> Floats:
    """Sales in markets whose sizes span two orders of magnitude; one point of `outcome` is 3%."""
    return 100 * rng.lognormal(size=(UNITS, 1)) * np.exp(0.03 * outcome)


def time_varying_confounder(rng: np.random.Generator) -> Simulation:
    """A covariate with slope 2 that rises by 2 in the treated cells."""
    covariate = rng.normal(size=HIDDEN.shape) + 0.3 * walks(rng, UNITS) + 2 * HIDDEN
    return factor_panel(rng) + 2 * covariate, [covariate]


def confounder_with_gaps(rng: np.random.Generator) -> Simulation:
    outcome, (covariate,) = time_varying_confounder(rng)
    return outcome, [np.where(rng.random(HIDDEN.shape) < 0.1, np.nan, covariate)]


def confounder_in_markets(rng: np.random.Generator) -> Simulation:
    outcome, covariates = time_varying_confounder(rng)
    return as_markets(rng, outcome), covariates


def regional_shock(rng: np.random.Generator) -> Simulation:
    """The treated units' region, one of four, rises by 4 when treatment starts."""
    region = np.r_[np.zeros(TREATED), np.arange(UNITS - TREATED) % 4][:, None]
    shock = 4 * (region == 0) * (np.arange(PERIODS) >= START)
    return factor_panel(rng) + shock, [(region == level).astype(float) for level in range(4)]


def useless(rng: np.random.Generator) -> Simulation:
    """Two columns of noise, two random walks, a fixed number and a category with four levels."""
    category = rng.integers(4, size=(UNITS, 1))
    covariates = [*rng.normal(size=(2, *HIDDEN.shape)), walks(rng, UNITS), walks(rng, UNITS)]
    covariates += [rng.normal(size=(UNITS, 1)), *((category == level).astype(float) for level in range(4))]
    return factor_panel(rng), covariates


def useless_in_markets(rng: np.random.Generator) -> Simulation:
    outcome, covariates = useless(rng)
    return as_markets(rng, outcome), covariates


SCENARIOS: dict[str, Callable[[np.random.Generator], Simulation]] = {
    "time-varying confounder": time_varying_confounder,
    "the same, 10% missing": confounder_with_gaps,
    "the same, in markets": confounder_in_markets,
    "regional shock": regional_shock,
    "useless": useless,
    "useless, in markets": useless_in_markets,
}


def as_panel(outcome: Floats, covariates: Sequence[Floats]) -> Panel:
    return Panel(
        outcome=outcome,
        treated=HIDDEN,
        untreated=~HIDDEN,
        spell_start=np.where(HIDDEN, START, -1),
        units=pd.RangeIndex(UNITS),
        periods=pd.RangeIndex(PERIODS),
        listing=np.arange(UNITS),
        covariates=np.stack(np.broadcast_arrays(outcome, *covariates)[1:], axis=2),
        covariate_names=tuple(f"x{index}" for index in range(len(covariates))),
    )


def simulate(scenario: str, methods: Sequence[str], draws: int, seed: int = 0) -> pd.DataFrame:
    """By method: the mean signed error and the mean block RMSE, without and with the covariates."""
    rows = []
    for number in range(draws):
        panel = as_panel(*SCENARIOS[scenario](generator(scenario, number, seed)))
        offsets = {"without": np.zeros(HIDDEN.shape), "with": adjust(panel).offset}
        for method in map(resolve, methods):
            fills = method.fill_many((panel.visible - offset, HIDDEN) for offset in offsets.values())
            for (use, offset), fill in zip(offsets.items(), fills, strict=True):
                errors = score(panel.outcome, fill.values + offset, HIDDEN)
                rows.append({"method": method.label, "use": use, **errors})
    return pd.DataFrame(rows).groupby(["method", "use"], sort=False).mean().unstack("use", sort=False)


def tabulate(scenario: str, errors: pd.DataFrame) -> pd.DataFrame:
    bias, rmse = errors["signed_error"], errors["block_rmse"]
    return pd.DataFrame(
        {
            "Covariates": scenario,
            "Method": errors.index,
            "Bias without": bias["without"].map("{:+.2f}".format),
            "Bias with": bias["with"].map("{:+.2f}".format),
            "Change in block RMSE": (rmse["with"] / rmse["without"] - 1).map("{:+.1%}".format),
        }
    )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--methods", nargs="+", default=["matrixformer", "sdid", "did"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--publish", action="store_true", help="write the table into docs/covariates.md")
    options = parser.parse_args(argv)
    table = pd.concat(
        tabulate(scenario, simulate(scenario, options.methods, options.draws, options.seed))
        for scenario in tqdm(SCENARIOS, unit="scenario", disable=None)
    )
    print(table.to_string(index=False))
    if options.publish:
        publish_table("docs/covariates.md", "covariates", to_markdown(table))


if __name__ == "__main__":
    main()
