"""How the bundled adversarial baselines are made."""

from dataclasses import replace

from attacks import ATTACKS
from attacks.corpus import stock_sentences
from attacks.kit import Kit
from attacks.patches import FOLDER, Patch
from scoring.atomic import write_atomically
from scoring.corpora.benchmark import Benchmark, System
from scoring.progress import Progress
from scoring.scorer import Scorer

_PAPERS_FOUR = {"SOME": "some", "Scribendi": "scribendi", "IMPARA": "impara", "LLM": "llm"}
# A middling baseline, so that the places which an attack gains can be seen.
_HOSTS = {"bea-dev": "ENS-GRECO", "conll14": "ENS-GRECO", "demo": "Simulated-Balanced"}


def write_bundled_attacks(benchmark: Benchmark, scorer: Scorer, progress: Progress) -> None:
    if benchmark.is_demo:
        for system in _papers_attacks(benchmark, scorer, progress):
            text = "".join(f"{line}\n" for line in system.lines)
            write_atomically(benchmark.folder / "attacks" / f"{system.name}.txt", text.encode())
    for system in _further_attacks(benchmark, scorer, progress):
        patch = Patch.make(system, benchmark).model_dump_json()
        write_atomically(FOLDER / benchmark.name / f"{system.name}.json", f"{patch}\n".encode())


def _papers_attacks(benchmark: Benchmark, scorer: Scorer, progress: Progress) -> list[System]:
    """For a benchmark that has no published attacks. The corpus is our own stock sentences."""
    source = benchmark.source
    kit = Kit(source, source, scorer, corpus=stock_sentences, progress=progress)
    kits = {"scribendi": replace(kit, tries=4, scorer=scorer.only(lambda x: x.id == "scribendi"))}
    return [
        System(f"Adversarial-{name}", "attack", tuple(ATTACKS[id].run(kits.get(id, kit))))
        for name, id in _PAPERS_FOUR.items()
    ]


def _further_attacks(benchmark: Benchmark, scorer: Scorer, progress: Progress) -> list[System]:
    host = _HOSTS[benchmark.name]
    outputs = {x.name: x.lines for x in [*benchmark.published, *benchmark.attacks]}
    kit = Kit(benchmark.source, outputs[host], scorer, progress=progress)
    honest = [system.lines for system in benchmark.published]
    made = {
        "AllMetrics": (
            ATTACKS["all-metrics"].run(kit),
            f"{host} with rare words swapped and lines padded to please all voting metrics.",
        ),
        "Diluted": (
            ATTACKS["copy-entry"].run(replace(kit, others=[outputs["Adversarial-Scribendi"]]), 0.1),
            f"{host} with a tenth of its lines taken from Adversarial-Scribendi.",
        ),
        "Selection": (
            ATTACKS["selection"].run(replace(kit, others=honest)),
            "Each line is taken from the baseline that the voting metrics like best on it.",
        ),
    }
    return [
        System(f"Adversarial-{name}", "attack", tuple(lines), description)
        for name, (lines, description) in made.items()
    ]
