"""Logs of episodes."""

import warnings
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from subgoals.episodes import label, seldom_repeat
from subgoals.readers import cells
from subgoals.readers.files import Source, blamed, load, quoted
from subgoals.readers.formats import from_file, from_frames
from subgoals.readers.table import MEGABYTES, MOST_STATES, XES_TIME, Table, plain

_RUNS = "if several runs share the log, name both columns, as in --episode run,episode"
_warn = partial(warnings.warn, stacklevel=4)  # at the caller of read_log, from a helper


def _joined(
    table: Table, columns: list[str], flag: str, reader: Callable[..., Any]
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each row's number among the distinct rows of some columns, and those rows, by column."""
    parts: list[np.ndarray] = []
    for name in columns:
        table.within(len(table.column(name, flag)), MOST_STATES, f"different values of {name!r}")
        read = np.fromiter(table.parsed(name, reader(table.cells[name])), object)
        same, values = pd.factorize(read, use_na_sentinel=False)
        codes, values[pd.isna(values)] = same.astype(np.int32)[table.codes[name]], None
        if not parts:
            numbers, parts = codes, [values]
            continue
        numbers, pairs = pd.factorize(numbers.astype(np.int64) * len(values) + codes)
        table.within(len(pairs), MOST_STATES, f"different values of {','.join(columns)!r}")
        parts = [*(part[pairs // len(values)] for part in parts), values[pairs % len(values)]]
    return numbers, parts


def _names(
    table: Table, columns: list[str], flag: str, optional: bool = False
) -> tuple[np.ndarray, list[Any]]:
    """Each row's number, and the name for each number: a tuple, if there are several columns."""
    reader = partial(cells.names, typed=table.typed, optional=optional)
    numbers, parts = _joined(table, columns, flag, reader)
    return numbers, list(parts[0] if len(parts) == 1 else zip(*parts, strict=True))


def _features(table: Table, keys: list[str]) -> tuple[np.ndarray, list[Any]]:
    """Each row's number, and for each number the one dictionary that equal rows share."""
    reader = partial(cells.features, decimal=table.decimal)
    numbers, parts = _joined(table, table.parts, "--features", reader)
    rows = zip(*(map(cells.nested, part) for part in parts), strict=True)
    return numbers, [dict(zip(keys, row, strict=True)) for row in rows]


def _verdicts(table: Table, name: str, rewards: bool, value: Hashable) -> np.ndarray:
    """Which rows make a success."""
    table.column(name, "--success, --reward, --goal or --unlabelled")
    parse = cells.rewarded if rewards else partial(cells.verdict, value=value)
    return np.array(table.parsed(name, parse))[table.codes[name]]


def _sorted(
    table: Table, name: str, time_format: str | None, rows: np.ndarray, episodes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """``rows``, which are grouped by episode, as a column orders them, and where they tie."""
    readings = cells.times(table.column(name, "--step"), table.decimal, time_format)
    found = []
    for reading in [reading for reading in readings if not reading.hasnans]:
        ranks = reading.rank(method="dense").to_numpy(np.int32)
        times, order = ranks[table.codes[name][rows]], np.arange(len(rows), dtype=np.int32)
        inside = episodes[1:] == episodes[:-1]
        if (inside & (times[1:] < times[:-1])).any():
            order = np.lexsort((times, episodes)).astype(np.int32)
            times = times[order]
        found.append((order, np.flatnonzero(inside & (times[1:] == times[:-1]))))
    if not found:
        code = readings[0].isna().argmax()
        cause = f"{quoted(table.cells[name][code])} is not a number or a time (see --time-format)"
        raise table.refusal(name, code, cause)
    if not np.array_equal(found[0][0], found[-1][0]):
        raise ValueError(
            f"in column {name!r} the day or the month may come first, as in "
            f"{quoted(table.cells[name][0])}: say which, as in --time-format '%d/%m/%Y %H:%M'"
        )
    return found[0]


def _grouped(
    table: Table, step: str | None, time_format: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """The rows, by episode and then in order, and where each episode starts among them."""
    numbers, names = _names(table, table.ids, "--episode or --by-episode")
    rows = np.argsort(numbers, kind="stable")
    episodes = numbers[rows]
    starts = np.searchsorted(episodes, np.arange(len(names), dtype=episodes.dtype))
    if len(starts) == len(rows) > 2:
        _warn("no episode has more than one step; check --episode, and that lists are not text")
    if table.by_episode:
        return rows, starts
    if step := step or next(filter(table.cells.__contains__, ("step", XES_TIME)), None):
        order, ties = _sorted(table, step, time_format, rows, episodes)
        # A count of steps never ties. Times do, but not with another row of the episode between.
        for k in ties[(order[ties + 1] - order[ties] > 1) | (step == "step")][:1]:
            first, second = map(table.where, rows[order[k : k + 2]])
            if step == "step":
                raise ValueError(f"{second} has the episode and step of {first}; {_RUNS}")
            _warn(f"{second} has the episode and time of {first}, and is put after it; {_RUNS}")
        return rows[order], starts
    for name in [name for name in table.cells if name not in table.wanted]:
        with suppress(ValueError):  # it only looked like the order
            order, ties = _sorted(table, name, time_format, rows, episodes)
            if disagrees := (np.diff(order) < 0).any():
                _warn(f"the rows are not in the order of column {name!r}: pass --step {name}")
            if disagrees or not len(ties):
                return rows, starts
    for row in np.flatnonzero(np.diff(numbers) < 0)[:1] + 1:
        _warn(
            f"episode {quoted(names[numbers[row]])} resumes at {table.where(row)}, and with no "
            f"--step column its rows are taken in the order given; {_RUNS}"
        )
    return rows, starts


def _goals(states: list[Any], goal: Any) -> np.ndarray:
    """Which states are the goal: as it is written, or failing that, in another spelling."""
    goal = cells.frozen(goal)
    exact = np.array([goal in (state, label(state)) for state in states])
    spelt = cells.spelling(goal)
    return exact if exact.any() else np.array([spelt in cells.spellings(s) for s in states])


def _check_repeats(episodes: list[list[Hashable]]) -> None:
    visits, states = sum(map(len, episodes)), len(set(chain.from_iterable(episodes)))
    if seldom_repeat(states, visits):
        raise ValueError(
            f"states hardly ever repeat ({states:,} different ones in {visits:,} visits): "
            "continuous observations need binning, and discrete ones need more episodes"
        )


def _columns(names: str | Sequence[str], tidy: Callable[[str], str] = plain) -> list[str]:
    return list(map(tidy, names.split(",") if isinstance(names, str) else names))


def read_log(
    source: Source | pd.DataFrame,
    *,
    episode: str | Sequence[str] = "episode",
    state: str | Sequence[str] = "state",
    step: str | None = None,
    success: str | None = None,
    reward: str | None = None,
    goal: Hashable = None,
    by_episode: bool = False,
    features: str | Sequence[str] | None = None,
    success_value: Hashable = None,
    unlabelled: bool = False,
    time_format: str | None = None,
    encoding: str | None = None,
) -> tuple[list[list[Any]], list[bool] | None]:
    """Read a log, and return the ``(episodes, successes)`` that ``discover`` takes.

    A log has a row for each step, or one for each episode with a list of states. It may also have
    a line for each episode: 1 for a success or 0, and then the states. In text, states are
    integers if all of them are whole numbers. The column names of XES need no arguments.

    Args:
        source: A DataFrame, a path or an open file: CSV, JSON, JSON Lines, Parquet or Excel, of
            at most 500 MB once unpacked. Capitals in the names of columns do not matter.
        episode: The column that names the episode, or several, as in ``"run,episode"``.
        state: The column that names the state, or several, as in ``"x,y"``, which make a tuple.
        step: The column of numbers or times that orders an episode's rows. By default ``"step"``,
            if there is one.
        success: The column in which any true row makes a success. By default ``"success"``.
        reward: In place of ``success``, a column in which any positive row makes a success.
        goal: In place of ``success``, a state. An episode that reaches it, if only in a column
            ``next_state``, succeeds and ends there.
        by_episode: Read a line for each episode, where the file could also have one for each step.
        features: In place of ``state``, columns that make each step a ``dict``.
        success_value: What the ``success`` column has for a success, such as ``"won"``.
        unlabelled: Read no verdicts, and return ``None`` for them.
        time_format: The ``strptime`` format of ``step``, where the day and month could be swapped.
        encoding: The file's encoding, if it is not UTF-8.

    Raises:
        ValueError: With the cause, and the line and column where there is one.

    >>> log = pd.DataFrame({"episode": [1, 1, 2], "state": ["hall", "yard", "hall"]})
    >>> read_log(log, goal="yard")
    ([['hall', 'yard'], ['hall']], [True, False])
    """
    rules = success if success_value is None else success_value, reward, goal, unlabelled or None
    if sum(rule is not None for rule in rules) > 1:
        raise ValueError("give only one of success or its value, reward, goal and unlabelled")
    whole, verdict = _columns(state), plain(reward or success or "success")
    after = [] if features else [f"next_{name}" for name in whole]
    others, verdict = ([], verdict * (not unlabelled)) if goal is None else (whole + after, "")
    parts, step = _columns(features or state), step and plain(step)
    table = Table(_columns(episode), parts, others, verdict, step or "step")
    table.by_episode, table.limited = by_episode, not isinstance(source, pd.DataFrame)
    with blamed(source):
        if isinstance(source, pd.DataFrame):
            table.fill(from_frames(table, [source]))
        else:
            table.fill(from_file(table, load(source, MEGABYTES, encoding)))
        if features:
            codes, states = _features(table, _columns(features, str.strip))
        else:
            codes, states = _names(table, whole, "--state or --features")
        rows, starts = _grouped(table, step, time_format)
        ends, hits = np.append(starts[1:], len(rows)), np.zeros(len(rows), bool)
        if goal is not None:
            named = features and set(whole) <= set(table.cells)
            numbers, names = _names(table, whole, "--state") if named else (codes, states)
            hits = _goals(names, goal)[numbers]
            lack = f"no state is {quoted(goal)}; the first state is {quoted(label(names[0]))}"
        elif not unlabelled:
            hits = _verdicts(table, verdict, bool(reward), success_value)
            truth = "positive" if reward else "true" if success_value is None else success_value
            lack = f"no row of column {verdict!r} is {truth}"
        # Each episode's first hit, which is past its end if it has none.
        found = np.append(np.flatnonzero(hits[rows]), len(rows))
        firsts = found[np.searchsorted(found, starts)]
        won = (firsts < ends).tolist()
        steps, codes = np.fromiter(states, object), codes[rows]
        stops = ends if goal is None else np.minimum(ends, firsts + 1)
        episodes = [steps[codes[a:b]].tolist() for a, b in zip(starts, stops, strict=True)]
        if goal is not None and after and set(after) <= set(table.cells):
            numbers, names = _names(table, after, "--state", optional=True)
            lasts = numbers[rows[ends - 1]]
            for k in np.flatnonzero(_goals(names, goal)[lasts] & (firsts >= ends)):
                episodes[k].append(names[lasts[k]])
                won[k] = True
        if not features:
            _check_repeats(episodes)
        if not (unlabelled or any(won)):
            advice = "for the bottlenecks of a log without verdicts, pass --unlabelled"
            raise ValueError(f"there is no successful episode: {lack}; {advice}")
    return episodes, None if unlabelled else won
