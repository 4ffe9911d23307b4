"""The one place where input becomes a `Panel`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mfcausal.arrays import Ints, Mask
from mfcausal.errors import PanelError
from mfcausal.panel.design import Design, build_design, untreated_design
from mfcausal.panel.extras import read_covariates, read_weights
from mfcausal.panel.frames import from_other_library, to_frame
from mfcausal.panel.grid import Grid
from mfcausal.panel.labels import as_list, find, quoted
from mfcausal.panel.long import long_grid
from mfcausal.panel.order import data_order
from mfcausal.panel.overlap import Separated, separated
from mfcausal.panel.panel import Panel
from mfcausal.panel.totals import named_total, without_totals
from mfcausal.panel.treatment import mentioned_units, read_treatment
from mfcausal.panel.wide import wide_grid
from mfcausal.text import count, name_some


def read_panel(
    panel: Any,
    treated: Any = None,
    post: Any = None,
    *,
    unit: Any = None,
    time: Any = None,
    outcome: Any = None,
    adoption: Any = None,
    covariates: Any = None,
    weights: Any = None,
    exclude: Any = None,
    anticipation: int = 0,
    washout: int = 0,
) -> Panel:
    """Validate any form of input. The arguments are those of `mfcausal.att`; see docs/inputs.md."""
    treated, post, covariates, exclude = map(plain, (treated, post, covariates, exclude))
    given = {"treated": treated, "post": post, "unit": unit, "time": time, "outcome": outcome}
    given |= {"adoption": adoption, "covariates": covariates, "weights": weights, "exclude": exclude}
    given |= {"anticipation": anticipation or None, "washout": washout or None}
    if isinstance(panel, Panel):
        _refuse_settings(**given)
        if not panel.treated.any():
            raise PanelError(
                "This Panel has no treated cell. Make it with `read_panel(data, treated, post)`."
            )
        return panel
    frame = to_frame(panel)
    others = [adoption, weights, *as_list(covariates), treated if unit is not None else None]
    mentioned = mentioned_units(treated, post)
    grid = _grid(frame, unit, time, outcome, exclude, mentioned, others)
    # Totals go first, so that a treatment column or matrix need not make sense for them, unless one is named.
    exempt = np.zeros(len(grid.units), bool)
    if named_total(pd.Index(mentioned, dtype=object, tupleize_cols=False)).any():
        exempt = (read_treatment(grid, treated, post, adoption).status == 1).any(axis=1)
    found = without_totals(grid, exempt)
    treatment = read_treatment(found.grid, treated, post, adoption)
    units = separated(found, treatment.status)
    design = build_design(units.grid, treatment._replace(status=units.status), anticipation, washout)
    read = _assemble(units, design, design.treated, weights, covariates, _names([outcome, treated, adoption]))
    given = {"panel": frame.attrs.get("file"), **given}
    return replace(read, settings=tuple((name, _brief(x)) for name, x in given.items() if x is not None))


def read_history(
    panel: Any,
    *,
    unit: Any = None,
    time: Any = None,
    outcome: Any = None,
    covariates: Any = None,
    weights: Any = None,
    exclude: Any = None,
    mentioned: Any = None,
    to_treat: Any = None,
    required: Any = None,
) -> Panel:
    """A panel with no treatment, for planning.

    `mentioned` units tell which way round a wide table is, and stay in place of their exact copies. So do
    those `to_treat`, which alone need weights, and those `required` among the treated.
    """
    if isinstance(panel, Panel):
        _refuse_settings(unit=unit, time=time, outcome=outcome, covariates=covariates, weights=weights)
        _refuse_settings(exclude=as_list(exclude) or None)
        return panel
    covariates = plain(covariates)
    others = [weights, *as_list(covariates)]
    chosen = as_list(plain(to_treat))
    treated = [*chosen, *as_list(plain(required))]
    mentioned = as_list(plain(mentioned))
    grid = _grid(to_frame(panel), unit, time, outcome, exclude, [*treated, *mentioned], others)
    treated_rows, every = find(grid.units, treated, "unit"), np.arange(len(grid.units))
    marked = np.isin(every, treated_rows)
    status = np.broadcast_to(marked[:, None].astype(float), grid.outcome.shape)
    # Once the treated units are chosen, the controls are those that `att` will have.
    preferred = None if chosen else np.isin(every, find(grid.units, mentioned, "unit"))
    units = separated(without_totals(grid, marked), status, preferred)
    _refuse_aside(grid.units[marked & units.aside])
    design, rows = untreated_design(units.grid), treated_rows[: len(chosen)]
    if len(lacking := rows[~design.untreated[rows].any(axis=1)]):
        raise PanelError(
            f"{quoted(grid.units[lacking])} cannot be treated: excluded, or with no outcome. Choose other "
            "units, or change `exclude=`."
        )
    averaged = design.untreated & (np.isin(every, rows) | (not chosen))[:, None]
    return _assemble(units, design, averaged, weights, covariates, _names([outcome]))


def find_units(panel: Panel, labels: Any) -> Ints:
    """The rows of one label or several, matched up to case and spaces."""
    rows = _listed_rows(panel, labels)
    _refuse_aside([panel.set_aside[row] for row in rows - len(panel.units) if row >= 0])
    return rows


def remaining_units(panel: Panel, labels: Any) -> Ints:
    """As `find_units`, passing over those that were set aside because they overlap others."""
    rows = _listed_rows(panel, labels)
    return rows[rows < len(panel.units)]


def _listed_rows(panel: Panel, labels: Any) -> Ints:
    """The units that were set aside come after the panel's own."""
    listed = pd.Index([*panel.units, *panel.set_aside], dtype=object, tupleize_cols=False)
    return find(listed, as_list(plain(labels)), "unit")


def _refuse_aside(labels: Any) -> None:
    if len(labels):
        raise PanelError(
            f"{quoted(labels)} was set aside as a sum, part or copy of other units. To treat it, pass the "
            "original data, and name no unit that overlaps it."
        )


def plain(value: Any) -> Any:
    """An argument that can be read twice, and in pandas form if it is another library's."""
    return list(value) if isinstance(value, Iterator) else from_other_library(value)


def _names(arguments: list[Any]) -> list[Any]:
    return [value for value in arguments if value is not None and pd.api.types.is_scalar(value)]


def _brief(value: Any) -> str:
    """An argument as it would be typed, or only its kind if it is large."""
    if pd.api.types.is_scalar(value) or (isinstance(value, list | tuple | dict) and len(value) <= 50):
        with np.printoptions(legacy="1.25"):  # 1989, not np.int64(1989)
            return repr(value)
    size = getattr(value, "shape", None) or (len(as_list(value)),)
    return f"<{type(value).__name__} of {' x '.join(map(str, size))}>"


def _refuse_settings(**settings: Any) -> None:
    if given := [f"`{name}=`" for name, value in settings.items() if value is not None]:
        raise PanelError(f"A Panel is already read. Leave out {name_some(given)}, or pass the original data.")


def _grid(
    frame: pd.DataFrame,
    unit: Any,
    time: Any,
    outcome: Any,
    exclude: Any,
    mentioned: list[Any],
    others: list[Any],
) -> Grid:
    excluded = as_list(plain(exclude))
    if outcome is not None or (unit is not None and time is not None) or frame.index.nlevels > 1:
        return long_grid(frame, unit, time, outcome, excluded)
    return wide_grid(frame, unit, time, excluded, mentioned, _names(others))


def _assemble(
    units: Separated, design: Design, averaged: Mask, weights: Any, covariates: Any, reserved: list[Any]
) -> Panel:
    """Keep the units and the stretch of periods that have untreated cells, in the data's own order."""
    grid = units.grid
    treated, notes = design.treated, [*grid.notes, *grid.timeline.notes, *design.notes]
    cell_weights = None
    if weights is not None:
        cell_weights = read_weights(grid, plain(weights), averaged)
        if (weightless := treated & (cell_weights == 0)).any():
            notes.append(f"Left out {count(weightless.sum(), 'treated cell')} with a weight of 0.")
            treated = treated & ~weightless
        if np.ptp(cell_weights[averaged & ~weightless]) == 0:
            cell_weights = None
    cube, names = read_covariates(grid, covariates, reserved) if as_list(covariates) else (None, ())

    seen = np.flatnonzero(design.untreated.any(axis=0))
    span = slice(seen[0], seen[-1] + 1)
    kept = np.flatnonzero(design.untreated.any(axis=1))
    order = data_order(np.where(design.untreated, grid.outcome, np.nan)[kept, span], treated[kept, span])
    cells = (kept[order], span)
    return Panel(
        outcome=grid.outcome[cells],
        treated=treated[cells],
        untreated=design.untreated[cells],
        spell_start=np.where(treated[cells], np.maximum(design.spell_start[cells] - seen[0], 0), -1),
        units=grid.units[kept[order]],
        periods=grid.timeline.labels[span],
        listing=np.argsort(order),
        weights=None if cell_weights is None else cell_weights[cells],
        covariates=None if cube is None else cube[cells],
        covariate_names=names,
        outcome_name=grid.outcome_name,
        notes=tuple(notes),
        overlapping=units.table(kept, span, design.reached),
        set_aside=tuple(grid.units[np.flatnonzero(grid.aside)]),
    )
