"""From the parameters to the steps of a run, each after those that it reads."""

from dataclasses import dataclass

from msgspec.structs import replace

from nextword.pipeline.digests import Checksums
from nextword.pipeline.layout import folder_of
from nextword.pipeline.plan.data_steps import plan_corpus, plan_graph
from nextword.pipeline.plan.definitions import IMPORTED
from nextword.pipeline.plan.inputs import SourcesLock
from nextword.pipeline.plan.memo import Memo
from nextword.pipeline.plan.params import Params, parse_params
from nextword.pipeline.plan.planned import Planned, size_of
from nextword.pipeline.plan.step_code import is_neural
from nextword.pipeline.resources import LARGE_FOR_GPU, Machine
from nextword.pipeline.steps import Input, Resources, Step
from nextword.verbs.kinds import KINDS


def plan_project(
    content: bytes, checksums: Checksums, cores: int, dry_run: bool = False
) -> tuple[Params, list[Step]]:
    """Plan the `params.yaml` that holds `content`, and pin its inputs. The report comes last."""
    memo = Memo()
    params, lock = parse_params(content, memo), SourcesLock(checksums)
    plan = Planned(lock, memo, Machine(cores, params.run))
    planner = _Planner(params, plan)
    for section, name in params.in_order():
        if section == "corpora":
            plan_corpus(plan, name, params.corpora[name], params.extract)
        elif section == "graphs":
            plan_graph(plan, name, params.graphs[name], params.extract)
        elif section == "trees":
            planner.tree(name)
        else:
            planner.model(name)
    planner.exports()
    planner.report()
    if not dry_run:
        lock.save()
        memo.save()
    return params, list(plan.steps.values())


@dataclass(frozen=True)
class _Planner:
    params: Params
    plan: Planned

    def tree(self, name: str) -> None:
        plan, entry = self.plan, self.params.trees[name]
        inputs = {"data": plan.results("corpus", entry.home)}
        inputs["from"] = plan.results("train", *entry.bases)
        resources = self._resources(plan.sizes["corpus", str(entry.home)], "corpus", entry.bases)
        plan.add("tree", name, {"kind": entry.kind} | entry.settings, inputs, resources)

    def model(self, name: str) -> None:
        plan, entry = self.plan, self.params.models[name]
        home = entry.home if entry.learns else None
        inputs = {
            "data": plan.results(entry.data, home),
            "from": plan.results("train", *entry.bases),
            "tree": plan.results("tree", entry.tree),
        } | plan.inputs(entry.sources)
        sizes = [plan.sizes["train", base] for base in entry.bases]
        sizes += [plan.sizes[entry.data, home]] if home else []
        size = max([*sizes, size_of(plan.files(entry.sources.get("source", [])))])
        plan.sizes["train", name] = size
        if entry.kind == IMPORTED:
            resources = plan.machine.for_data(size)
            plan.add("train", name, {"data": entry.data}, inputs, resources, action=IMPORTED)
            return
        loop = plan.memo(is_neural, entry.kind)
        resources = self._resources(size, entry.data, (name,), training=loop)
        if entry.kind == "distill":  # it runs its teacher on far more text than the corpus has
            uses = self._gpu_uses(entry.bases)
            resources = replace(
                plan.machine.for_model(size, bool(uses - {"none"}), False), length=10
            )
        settings = {"kind": entry.kind} | entry.settings
        plan.add("train", name, settings, inputs, resources, kind=entry.kind)

    def exports(self) -> None:
        if exports := self.params.exports:
            inputs = {"models": self.plan.results("train", *exports.values())}
            size = max(self.plan.sizes["train", name] for name in exports.values())
            resources = self.plan.machine.for_data(size)
            self.plan.add("export", "", {"files": list(exports)}, inputs, resources)

    def report(self) -> None:
        """With every step that it alone reads."""
        plan, models = self.plan, self.params.models
        rows = [self._row(name, models[name].home) for name in models]
        rows += [self._row(name, corpus) for name, corpus in self._guests()]
        read = [own for row in rows for own in plan.steps["score", str(row["scores"])].all_inputs]
        inputs = {
            "models": plan.results("train", *models),
            "data": [own for own in read if own.path in {row["data"] for row in rows}],
            "scores": plan.results("score", *(row["scores"] for row in rows)),
        }
        for rule, section in self.params.speech.items():
            speech, names = plan.inputs(section.sources), [name for _, name in section.names]
            for name in names:
                own = speech | {"model": plan.results("train", name)}
                resources = self._resources(plan.sizes["train", name], "corpus", (name,))
                plan.add(rule, name, section.settings.as_dict(), own, resources)
            inputs[rule] = plan.results(rule, *names)
        tried = {rule: [name for _, name in own.names] for rule, own in self.params.speech.items()}
        plan.add("report", "", {"rows": rows} | tried, inputs, plan.machine.for_data())

    def _guests(self) -> list[tuple[str, str]]:
        """The models that are scored on a corpus that is not their own, each with that corpus.

        A model goes wherever one that is built on it does, to show what that one has gained.
        """
        models = {k: entry for k, entry in self.params.models.items() if entry.data == "corpus"}
        pairs = [(base, e.home) for name, e in models.items() for base in self._ancestors(name)]
        pairs += [(name, corpus) for _, corpus in self.params.scores.names for name in models]
        return [(k, own) for k, own in dict.fromkeys(pairs) if own and own != models[k].home]

    def _seen(self, corpus: str | None) -> list[Input]:
        """The other corpora, and the models made elsewhere, behind those scored on `corpus`."""
        models = self.params.models
        scored = [name for name, e in models.items() if (e.data, e.home) == ("corpus", corpus)]
        scored += [name for name, own in self._guests() if own == corpus]
        homes = {models[name].home: None for name in scored if models[name].learns}
        imported = [name for name in scored if models[name].kind == IMPORTED]
        others = self.plan.results("corpus", *(home for home in homes if home != corpus))
        return others + self.plan.results("train", *imported)

    def _row(self, name: str, data: str | None) -> dict[str, str | None]:
        """Plan the scoring of a model on the corpus or graph `data`, and say what the row is."""
        plan, entry, scores = self.plan, self.params.models[name], self.params.scores
        inputs = {"model": plan.results("train", name), "data": plan.results(entry.data, data)}
        settings, guest = {}, data != entry.home
        if entry.data == "corpus":
            inputs |= {} if guest else plan.inputs(scores.sources)
            inputs["seen"] = self._seen(data)
            settings = scores.settings.as_dict() | {"guest": guest}
        size = plan.sizes[entry.data, data] if data else 0
        if not guest:  # its corpus may have been planned after it
            dataset = plan.steps[entry.data, data].dataset if data else "no corpus"
            plan.steps["train", name] = replace(plan.steps["train", name], dataset=dataset)
        step = plan.add(
            "score",
            f"{name}@{data}" if guest else name,
            settings,
            inputs,
            self._resources(size, entry.data, (name,)),
            kind=None if entry.kind == IMPORTED else entry.kind,
        )
        return {
            "name": name,
            "kind": entry.kind,
            "trained_on": entry.home,
            "data": data and str(folder_of(entry.data, data)),
            "scores": step.name,
        }

    def _ancestors(self, name: str) -> list[str]:
        bases = self.params.models[name].bases
        return [ancestor for base in bases for ancestor in (base, *self._ancestors(base))]

    def _resources(
        self, size: float, data: str, models: tuple[str, ...], training: bool = False
    ) -> Resources:
        """For a job that trains `models`, or else one that only runs them."""
        uses = self._gpu_uses(models)
        gains = bool(uses - {"none"}) if size >= LARGE_FOR_GPU[data] else training and "all" in uses
        return self.plan.machine.for_model(size, gains, training)

    def _gpu_uses(self, models: tuple[str, ...]) -> set[str]:
        """The `gpu` of their kinds, and of every kind that they hold: an n-gram holds none."""
        entries = [self.params.models[name] for name in models]
        entries = [e for e in entries if e.kind != IMPORTED and not KINDS[e.kind].ngram]
        return {use for e in entries for use in (KINDS[e.kind].gpu, *self._gpu_uses(e.bases))}
