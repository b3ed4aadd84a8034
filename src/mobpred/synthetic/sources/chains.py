"""Sources that move by a fixed table from state to state."""

from collections.abc import Callable
from functools import cache

import numpy as np

from mobpred.synthetic.sources.odds import Odds, Rng, Steps, among, filtered, over, surely
from mobpred.synthetic.sources.parameters import exponent_shift, log_uniform, whole, zipf


def _network(rng: Rng) -> Callable[[int], tuple[list[int], list[float]]]:
    """Each symbol's successors and their shares, as `next_place` defines them."""
    size, shift = log_uniform(8, 5000, rng), exponent_shift(rng)
    popularity = zipf(size, 1 + shift).cumsum()[:-1]
    shares = cache(lambda count: zipf(count, 1.3 + shift).tolist())

    @cache
    def successors(symbol: int) -> tuple[list[int], list[float]]:
        count = min(3 + int(1.5 * size**0.6 / (symbol + 1) ** 0.7), size - 1)
        neighbour = (symbol + 1) % size  # keeps every symbol within reach
        found = dict.fromkeys([symbol, neighbour])
        while len(found) <= count:
            found |= dict.fromkeys(popularity.searchsorted(rng.random(2 * count)).tolist())
        return [*list(found)[2 : count + 1], neighbour], shares(count)

    return successors


def _stay_or_move(here: int, stay: float, targets: list[int], shares: list[float]) -> Odds:
    return among([here, *targets], [stay / (1 - stay), *shares])


def next_place(length: int, rng: Rng) -> Steps:
    """Of A = 8 to 5,000 symbols, s moves to one of up to 3 + ⌊1.5 A^0.6 / (s+1)^0.7⌋ others, drawn by
    Zipf(1) popularity, ending with s+1, and weighted Zipf(1.3). Both exponents shift by −0.3 to 0.4.
    """
    successors = _network(rng)
    odds_from = cache(lambda symbol: among(*successors(symbol)))
    here = yield surely(0)
    while True:
        here = yield odds_from(here)


def first_order(length: int, rng: Rng) -> Steps:
    """As `next_place`, but each symbol stays with its own probability, 0.02 + 0.93 · Beta(6, 3)."""
    successors = _network(rng)

    @cache
    def odds_from(symbol: int) -> Odds:
        return _stay_or_move(symbol, 0.02 + 0.93 * rng.beta(6, 3), *successors(symbol))

    here = yield surely(0)
    while True:
        here = yield odds_from(here)


def second_order(length: int, rng: Rng) -> Steps:
    """As `next_place`, but each pair of last symbols has its own shuffle of the weights, and stays by
    Beta(8, 2) after a stay or Beta(2, 3) after a move.
    """
    successors = _network(rng)

    @cache
    def odds_from(before: int, symbol: int) -> Odds:
        targets, shares = successors(symbol)
        shuffled = shares.copy()
        rng.shuffle(shuffled)
        stay = rng.beta(8, 2) if before == symbol else rng.beta(2, 3)
        return _stay_or_move(symbol, stay, targets, shuffled)

    before = here = yield surely(0)
    while True:
        before, here = here, (yield odds_from(before, here))


def _random_table(order: int, most_symbols: int, rng: Rng) -> Steps:
    symbols, evenness = log_uniform(4, most_symbols, rng), 0.05 * 20 ** rng.random()
    odds_after = cache(lambda _: over(rng.dirichlet(np.full(symbols, evenness)) + 1e-9))
    past = (0,) * order
    while True:
        past = (*past[1:], (yield odds_after(past)))


def random_pairs(length: int, rng: Rng) -> Steps:
    """Each pair of the last two of 4 to 30 symbols has its own Dirichlet(0.05 to 1, log-uniform)."""
    return _random_table(2, 30, rng)


def random_triples(length: int, rng: Rng) -> Steps:
    """As `random_pairs`, for the last three of 4 to 8 symbols."""
    return _random_table(3, 8, rng)


def routes(length: int, rng: Rng) -> Steps:
    """30 routes, each an own first cell and 11 of 25 to 80 shared ones, where every cell stays with
    probability 0.3. Each is followed by one of four, by Zipf(1 to 1.7).
    """
    shared, shares = log_uniform(25, 80, rng), zipf(4, 1.3 + exponent_shift(rng)).tolist()
    cells = [[route, *(30 + rng.choice(shared, 11, replace=False)).tolist()] for route in range(30)]
    onward = [rng.choice(30, 4, replace=False).tolist() for _ in cells]
    here = yield surely(0)
    while True:
        route = here  # a first cell has the number of its route, so nothing is hidden
        ahead = [([cell], [1.0]) for cell in cells[route][1:]] + [(onward[route], shares)]
        for choices in ahead:
            cell, odds = here, _stay_or_move(here, 0.3, *choices)
            while here == cell:
                here = yield odds


def shifts(length: int, rng: Rng) -> Steps:
    """8 to 20 places, each with a usual stay of 2 to 6 steps, left with probability 0.02 to 0.1
    before it is over and 0.75 to 0.95 after, for one of 4 others by Zipf(1.5 to 2.5).
    """
    places, early, late = log_uniform(8, 20, rng), rng.uniform(0.02, 0.1), rng.uniform(0.75, 0.95)
    usual, shares = rng.integers(2, 7, places), zipf(4, rng.uniform(1.5, 2.5)).tolist()
    onward = [((p + 1 + rng.permutation(places - 1)[:4]) % places).tolist() for p in range(places)]
    here, stayed = (yield surely(0)), 1
    while True:
        leave = early if stayed < usual[here] else late
        before, here = here, (yield _stay_or_move(here, 1 - leave, onward[here], shares))
        stayed = stayed + 1 if here == before else 1


def hidden_markov(length: int, rng: Rng) -> Steps:
    """3 to 8 hidden states that stay with probability 0.8 to 0.95, or else move by Dirichlet(1). Each
    shows 10 to 40 symbols by Dirichlet(0.08 to 0.25).
    """
    states, symbols, stay = whole(3, 8, rng), log_uniform(10, 40, rng), rng.uniform(0.8, 0.95)
    moves = stay * np.eye(states)
    moves[moves == 0] = (1 - stay) * rng.dirichlet(np.ones(states - 1), states).ravel()
    return filtered(moves, rng.dirichlet(np.full(symbols, rng.uniform(0.08, 0.25)), states))
