"""The order of a report: which sentences, tables and figures stand in which section."""

import re
from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from volery.analysis import findings, methods, overview_tables, plots, problem_tables
from volery.analysis.benchmark import Benchmark, benchmarks, joined
from volery.analysis.cautions import cautions
from volery.analysis.comparisons import RankTest, Testing, duels, obstacle, rank_test
from volery.analysis.curves import curves
from volery.analysis.effects import effects
from volery.analysis.evidence import Evidence
from volery.analysis.exhibits import Item, Remarks, Section
from volery.analysis.scores import scores
from volery.analysis.style import styles

_LONGEST_SLUG = 60


class Outline:
    """The leading benchmarks' rankings open the report: all as one, where that is fair."""

    def __init__(self, evidence: Evidence, reference: str, testing: Testing) -> None:
        self._evidence, self._reference, self._testing = evidence, reference, testing
        self._styles = styles(evidence.optimizers)
        self._parts = benchmarks(evidence)
        self._leading = joined(self._parts)
        self._duels = {part: duels(part, self._reference_on(part), testing) for part in self._parts}
        self._rank_tests: dict[Benchmark, RankTest] = {
            part: rank_test(part.ranks, testing.alpha)
            for part in {*self._parts, *self._leading}
            if not obstacle(part.ranks)
        }

    @cached_property
    def findings(self) -> list[str]:
        named = len(self._leading) > 1
        return [
            f"{part.title}: {paragraph}" if named else paragraph
            for part in self._leading
            for paragraph in self._findings(part)
        ]

    @cached_property
    def cautions(self) -> list[str]:
        return list(cautions(self._evidence, self._parts, self._reference))

    @cached_property
    def methods(self) -> str:
        fought = pd.concat(self._duels.values())
        sizes = {len(test.apart) for test in self._rank_tests.values()}
        return methods.methods(self._evidence, self._parts, fought, self._testing, sizes)

    def sections(self) -> list[Section]:
        contents = [
            ("Ranking", self._opening()),
            ("Comparisons", self._comparisons()),
            ("Ablations and sweeps", self._effects()),
            *((part.title, self._benchmark(part)) for part in self._parts),
            ("Methods", [self.methods, methods.parameters(self._evidence)]),
        ]
        sections = [Section(title, [item for item in items if item]) for title, items in contents]
        return [section for section in sections if section.items]

    def _reference_on(self, part: Benchmark) -> str:
        return self._reference if self._reference in part.optimizers else part.optimizers[0]

    def _fought(self, part: Benchmark) -> pd.DataFrame:
        fought = pd.concat(self._duels.values())
        is_own = fought["case"].isin(part.cases.index)
        return fought[is_own & (fought["reference"] == self._reference_on(part))]

    def _prefix(self, part: Benchmark) -> str:
        """The start of the names of a ranking's exhibits. A sole leading one needs none."""
        return "" if [part] == self._leading else _slug(part.title)

    def _findings(self, part: Benchmark) -> list[str]:
        ranking = findings.on_ranking(part, self._rank_tests.get(part))
        return [text for text in (ranking, findings.on_duels(self._fought(part))) if text]

    def _opening(self) -> Iterator[Item]:
        for part in self._leading:
            if len(part.standings) > 1:
                yield overview_tables.ranking(part, self._prefix(part))
            yield from self._findings(part)
            if self.cautions and part is self._leading[0]:
                yield Remarks(self.cautions)
            yield from self._diagram(part)

    def _diagram(self, part: Benchmark) -> Iterator[Item]:
        if test := self._rank_tests.get(part):
            reference, prefix = self._reference_on(part), self._prefix(part)
            yield plots.critical_difference(part, test, reference, self._styles, prefix)

    def _post_hoc(self, part: Benchmark) -> Iterator[Item]:
        if (test := self._rank_tests.get(part)) and test.chi_square is not None:
            yield overview_tables.post_hoc(part, test, self._prefix(part))

    def _families(self, part: Benchmark) -> Iterator[Item]:
        families = part.cases["family"].loc[part.block[0]].replace("", "other")
        if len(part.standings) > 1 and families.nunique() > 1:
            name = f"{self._prefix(part)}families"
            yield overview_tables.ranks_by(part, families, name, "Ranks by family")

    def _comparisons(self) -> Iterator[Item | None]:
        for part in self._leading:
            if len(fought := self._fought(part)):
                name = f"{self._prefix(part)}wins"
                yield overview_tables.wins(part, fought, name, self._testing.alpha)
            yield from self._post_hoc(part)
            if part not in self._parts and len(part.standings) > 1:
                titles = pd.concat(pd.Series(one.title, one.cases.index) for one in self._parts)
                yield overview_tables.ranks_by(part, titles, "suites", "Ranks by suite")
            yield from self._families(part)
        for found in scores(self._parts):
            yield overview_tables.score(found, _slug(found.title))
        order = [name for part in self._leading for name in part.best_first]
        yield overview_tables.times(self._parts, list(dict.fromkeys(order)))
        if any(part.failed.any() for part in self._parts):
            yield problem_tables.failures(self._parts)

    def _effects(self) -> Iterator[Item]:
        alpha = self._testing.alpha
        for part in self._leading:
            for found in effects(part, self._evidence.cells, alpha):
                name = self._prefix(part) + _slug(found.group)
                yield findings.on_effects(found)
                yield from plots.effects(found, self._styles, f"{name}effects")
                yield overview_tables.effects(found, f"{name}effects")
                first = found.variants.optimizers[0]
                fought = pd.concat(
                    duels(one.among(found.variants.optimizers), first, self._testing)
                    for one in self._parts
                    if one.cases.index.isin(part.cases.index).all()
                )
                if len(fought):
                    yield overview_tables.wins(found.variants, fought, f"{name}variants", alpha)

    def _benchmark(self, part: Benchmark) -> Iterator[Item]:
        prefix, fought, reference = _slug(part.title), self._duels[part], self._reference_on(part)
        if part not in self._leading:
            yield from self._findings(part)
            yield from self._diagram(part)
            yield from self._post_hoc(part)
        yield problem_tables.means(part, fought, prefix)
        yield problem_tables.statistics(part, prefix)
        if len(fought):
            yield problem_tables.tests(part, fought, prefix)
        found = curves(part, self._evidence, plots.drawn(part, reference))
        yield from plots.of_benchmark(part, found, reference, self._styles, prefix)


def _slug(title: str) -> str:
    """The start of a name that is safe for a file, a sheet and a LaTeX label."""
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=\d),(?=\d)|(?<=d)=", "", title.lower()))
    return "-".join(words)[:_LONGEST_SLUG] + "-" if words else ""
