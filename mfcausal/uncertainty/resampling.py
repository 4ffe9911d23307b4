"""Errors for methods with no distribution of their own: placebos of three kinds, or a unit bootstrap."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.methods.base import Fill, Method
from mfcausal.uncertainty.design import anticipated, control_rows, first_targets, forecast_starts
from mfcausal.uncertainty.distribution import Errors, own_sources
from mfcausal.uncertainty.refits import fill_or_nan, misses
from mfcausal.uncertainty.sizes import placebo_sizes

MOST_DRAWS = 200
FEWEST_DRAWS = 20  # for slow methods, and where more would pass either limit below
MOST_LOADINGS = 30_000_000
MOST_REFITTED_CELLS = 300_000_000
MOST_STARTS = 12  # adoption dates with placebos of their own in the bootstrap; others use the one before


@dataclass(frozen=True, eq=False)
class Resampled:
    errors: Errors
    procedure: str
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Resampler:
    method: Method
    visible: Floats
    target: Mask
    fill: Fill
    seed: int

    def run(self) -> Resampled | None:
        """The first procedure that the design allows and the method can carry out."""
        treated = np.flatnonzero(self.target.any(axis=1))
        controls = control_rows(self.visible, self.target)
        if self.fill.unused_units is not None:
            controls = np.setdiff1d(controls, self.fill.unused_units)
        found = None
        if len(controls) >= 1.5 * len(treated):
            found = self.placebos(treated, controls)
        if found is None and len(controls) >= 2:
            found = self.bootstrap(treated, controls)
        return found or self.backdated() or self.late_adopters(treated)

    @property
    def draws(self) -> int:
        most = FEWEST_DRAWS if self.method.slow else MOST_DRAWS
        affordable = min(MOST_LOADINGS // int(self.target.sum()), MOST_REFITTED_CELLS // self.target.size)
        return int(np.clip(affordable, FEWEST_DRAWS, most))

    def placebos(self, treated: Ints, controls: Ints) -> Resampled | None:
        """Give the treated units' dates and gaps to as many controls, among the controls alone."""
        rng = np.random.default_rng(self.seed)
        if len(treated) == 1:
            chosen = np.sort(rng.permutation(len(controls))[: self.draws])[:, None]
            sampling = 0.0
        else:
            chosen = np.array([rng.permutation(len(controls))[: len(treated)] for _ in range(self.draws)])
            sampling = 1 / self.draws
        unit, period = np.nonzero(self.target[treated])
        pool = self.visible[controls]
        gap_unit, gap = np.nonzero(np.isnan(self.visible[treated]) & ~self.target[treated])
        blocks = ((_without(pool, rows[gap_unit], gap), (rows[unit], period)) for rows in chosen)
        loadings = _close_gaps(misses(self.method, blocks, self.seed), unit)
        sizes = placebo_sizes(self.visible, treated, controls)
        if sizes is not None:
            loadings *= (sizes[treated] / sizes[controls][chosen])[:, unit]
        sources = self._as_sources(loadings, centred=True)
        if sources is None:
            return None
        used = sources.shape[1]
        df = 1 / (1 / (len(controls) - 1) + sampling) if sampling else used - 1
        procedure = f"{used} placebos on control units" + (", scaled by size" if sizes is not None else "")
        return Resampled(Errors.with_freedom({"placebo": sources}, df), procedure)

    def bootstrap(self, treated: Ints, controls: Ints) -> Resampled | None:
        """Resample units for the error that the treated share; give each a control's error as its own."""
        own = self._own_errors(treated, controls)
        shared = self._as_sources(np.array(list(self._refit_shifts(treated))), centred=True)
        if own is None or shared is None:
            return None
        shared *= np.sqrt(len(controls) / (len(controls) - 1))
        note = (
            f"{len(controls)} controls are too few for placebos that match {len(treated)} treated units, "
            "so the intervals come from a unit bootstrap."
        )
        parts = {"unit": own_sources(own, np.nonzero(self.target)[0]), "bootstrap": shared}
        errors = Errors.with_freedom(parts, len(controls) - 1)
        return Resampled(errors, f"a unit bootstrap with {shared.shape[1]} draws", (note,))

    def backdated(self) -> Resampled | None:
        """Move the whole design earlier, to where nothing had happened yet."""
        unit, period = np.nonzero(self.target)
        rows = np.unique(unit)
        gap_unit, gap = np.nonzero(anticipated(self.visible[rows], self.target[rows]))
        start = int(gap.min(initial=period.min()))
        span = int(period.max()) + 1 - start
        history = max(2, min(span, (start - span) // 2))
        shifts = np.arange(span, start - history + 1)
        if len(shifts) < 2:
            return None
        shifts = shifts[np.unique(np.linspace(0, len(shifts) - 1, self.draws).round().astype(int))]
        blocks = (
            (_without(self.visible[:, : start + span - s], rows[gap_unit], gap - s), (unit, period - s))
            for s in shifts
        )
        loadings = self._as_sources(_close_gaps(misses(self.method, blocks, self.seed), unit), centred=False)
        if loadings is None:
            return None
        note = (
            "There are too few controls for placebos on them, so the intervals come from backdated placebos. "
            "They assume that the counterfactual is as hard to predict now as it was before treatment."
        )
        df = min(1 + np.ptp(shifts) / span, loadings.shape[1])  # overlapping blocks repeat each other
        errors = Errors.with_freedom({"placebo": loadings}, df)
        return Resampled(errors, f"{loadings.shape[1]} backdated placebos", (note,))

    def late_adopters(self, treated: Ints) -> Resampled | None:
        """Where nearly all are treated in the end, the last third to adopt stand in until they do."""
        start = first_targets(self.target)
        late = np.flatnonzero(start >= max(np.quantile(start, 2 / 3, method="lower"), start.min() + 1))
        own = self._own_errors(treated, late) if len(late) >= 3 else None
        if own is None:
            return None
        unit, period = np.nonzero(self.target)
        # A period's untreated units have errors of the same kind, and every treated unit shares their mean.
        untreated = np.maximum((~np.isnan(self.visible)).sum(axis=0), 1)
        parts = {"unit": own_sources(own, unit), "controls": own / np.sqrt(untreated[period])[:, None]}
        note = (
            "There are too few controls and too little history for other placebos, "
            f"so the intervals come from placebos on the {len(late)} units treated last or never."
        )
        errors = Errors.with_freedom(parts, own.shape[1] - 1)
        return Resampled(errors, "placebos on units not yet treated", (note,))

    def _as_sources(self, draws: Floats, centred: bool) -> Floats | None:
        """Draws (draws, cells) as loadings (cells, sources), or None if most cells have fewer than two.

        A cell that no placebo reached, as in a spell that opens the panel, borrows from one close in time.
        """
        reached = (~np.isnan(draws)).sum(axis=0) >= 2
        if reached.mean() < 0.5:
            return None
        if not reached.all():
            period = np.nonzero(self.target)[1]
            lenders = np.flatnonzero(reached)[np.argsort(period[reached], kind="stable")]
            nearest = np.searchsorted(period[lenders], period[~reached]).clip(max=len(lenders) - 1)
            draws[:, ~reached] = draws[:, lenders[nearest]]
        known = ~np.isnan(draws)
        counts = known.sum(axis=0)
        draws[~known] = 0
        if centred:
            draws -= draws.sum(axis=0) / counts
            draws[~known] = 0
        draws /= np.sqrt(counts)
        return np.ascontiguousarray(draws[known.any(axis=1)].T)

    def _refit_shifts(self, treated: Ints) -> Iterator[Floats]:
        """How the counterfactual moves when treated and other units are each drawn with replacement."""
        rng = np.random.default_rng(self.seed)
        others = np.flatnonzero(~self.target.any(axis=1))
        draws = max(self.draws // 4, FEWEST_DRAWS)
        samples = [
            np.sort(np.concatenate([rng.choice(g, len(g)) for g in (treated, others)])) for _ in range(draws)
        ]
        fills = fill_or_nan(self.method, ((self.visible[s], self.target[s]) for s in samples), self.seed)
        for rows, refit in zip(samples, fills, strict=True):
            shift = np.full(self.target.shape, np.nan)
            shift[rows] = np.where(self.target[rows], refit - self.fill.values[rows], np.nan)
            known = ~np.isnan(shift)
            typical = np.nansum(shift, axis=0) / np.where(known.any(axis=0), known.sum(axis=0), np.nan)
            yield np.where(known, shift, typical)[self.target]

    def _own_errors(self, treated: Ints, controls: Ints) -> Floats | None:
        """For each treated cell, the controls' errors in its period when hidden as its unit is."""
        rng = np.random.default_rng(self.seed)
        unit, period = np.nonzero(self.target[treated])
        start = forecast_starts(self.visible[treated], self.target[treated])
        history = np.maximum(start - np.isnan(self.visible[treated]).argmin(axis=1), 1)
        dates = np.unique(np.quantile(start, np.linspace(0, 1, MOST_STARTS, endpoint=False), method="lower"))
        date = np.searchsorted(dates, start, side="right") - 1
        chosen = rng.permutation(len(controls))[: FEWEST_DRAWS // (4 if self.method.slow else 1)]
        pool, end = self.visible[controls], int(period.max()) + 1
        sizes = placebo_sizes(self.visible, treated, controls)
        loadings = np.empty((len(chosen), len(unit)))
        for index, first in enumerate(map(int, dates)):
            after, cells = np.arange(first, end), date[unit] == index
            unseen = np.arange(first - int(np.median(history[date == index])))  # before a late entry
            blocks = ((_without(pool, j, unseen), (np.full_like(after, j), after)) for j in chosen)
            paths = misses(self.method, blocks, self.seed)
            loadings[:, cells] = _close_gaps(paths, np.zeros_like(after))[:, period[cells] - first]
        if sizes is not None:
            loadings *= sizes[treated][unit] / sizes[controls][chosen, None]
        return self._as_sources(loadings, centred=False)


def _without(matrix: Floats, rows: Ints | np.intp, periods: Ints) -> Floats:
    """A stand-in must lack what the treated unit lacks, or it would be easier to predict."""
    if len(periods):
        matrix = matrix.copy()
        matrix[rows, periods] = np.nan
    return matrix


def _close_gaps(draws: Floats, unit: Ints) -> Floats:
    """Where a stand-in's outcome is missing, take its error from the same unit's next or last known cell."""
    position = np.arange(len(unit))
    for row in draws if np.isnan(draws).any() else ():
        known = np.flatnonzero(~np.isnan(row))
        for step in (0, -1) if len(known) else ():
            nearest = known[np.clip(np.searchsorted(known, position) + step, 0, len(known) - 1)]
            usable = np.isnan(row) & (unit[nearest] == unit)
            row[usable] = row[nearest[usable]]
    return draws
