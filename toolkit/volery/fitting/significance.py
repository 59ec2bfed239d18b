"""Whether a start made a difference: signed-rank tests over the seeds, with Holm's correction."""

import math
from collections.abc import Iterator, Sequence

from volery.analysis.statistics import ALPHA, holm, signed_rank
from volery.fitting.comparison import PLAIN, RANDOM, Method, Outcome
from volery.fitting.summary import Grid, Line, figure

USUAL_SEEDS = 10


def fewest_seeds(tests: int) -> int:
    """Winning on all of n seeds gives p = 2/2ⁿ, which Holm's rule multiplies by the tests."""
    return math.floor(math.log2(2 * tests / ALPHA)) + 1


def enough_seeds(methods: Sequence[Method]) -> int:
    return max(USUAL_SEEDS, fewest_seeds(sum(len(method.rivals) for method in methods)))


def verdicts(outcomes: dict[str, Outcome], metric: str, seeds: int) -> Iterator[Line]:
    sign = 1 if metric == "RMSE" else -1
    # Scores that print alike are ties: networks that reach one optimum differ only by rounding.
    losses = {
        name: sign * one.scores[metric].map("{:.4g}".format).astype(float)
        for name, one in outcomes.items()
    }
    pairs = [(name, rival) for name, one in outcomes.items() for rival in one.method.rivals]
    if seeds < (needed := fewest_seeds(len(pairs))):
        yield (
            f"No test of significance: with --seeds {seeds}, none of the {len(pairs)} comparisons "
            f"could reach p < {ALPHA} after correction. Use --seeds {needed} or more."
        )
    else:
        tests = [signed_rank(losses[name], losses[rival]) for name, rival in pairs]
        found, rows = {}, []
        for pair, test, p in zip(pairs, tests, holm([test.p for test in tests]), strict=True):
            found[pair] = (
                "not significant" if p >= ALPHA else "better" if test.effect > 0 else "worse"
            )
            ours, theirs = (outcomes[name].median(metric) for name in pair)
            change = f"{ours / theirs - 1:+z.1%}" if theirs else "n/a"
            rows.append([" against ".join(pair), change, figure(p, 2), found[pair]])
        title = "Signed-rank tests over the seeds on this one split, with Holm's correction"
        yield Grid(title, ["comparison", f"median {metric}", "p", "verdict"], rows)
        swarms = [name for name, rival in pairs if rival == RANDOM]
        yield from _on_swarm_starts(swarms, found)
    best = min(outcomes.values(), key=lambda outcome: losses[outcome.name].median())
    simple = ", which is not a network" if best.method.rule else ""
    yield f"The best median {metric} is {figure(best.median(metric))}, by {best.name}{simple}."


def _on_swarm_starts(swarms: list[str], found: dict[tuple[str, str], str]) -> Iterator[str]:
    differing = [name for name in swarms if found[name, PLAIN] != "not significant"]
    if not differing:
        yield "No swarm start made a significant difference from plain BP."
    for name in differing:
        sentence = f"{name} was significantly {found[name, PLAIN]} than plain BP"
        if found[name, PLAIN] == "better":
            also = "and" if found[name, RANDOM] == "better" else "but not"
            sentence += f", {also} than a start by random search"
        yield f"{sentence}."
