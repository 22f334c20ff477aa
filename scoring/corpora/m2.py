"""Gold corrections, from plain references or from M2: a source line, then a line for each edit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from scoring.edits import Edit, Edits, apply_edits
from scoring.errors import InputError

# These mark a span without correcting it.
_UNCORRECTED_TYPES = frozenset({"UNK", "Um"})
_OUTSIDE = "An edit that lies outside its sentence is left out, as the M2 scorer does"
_TWICE = "An edit that one annotator has written twice counts once"
_NONE = "A deletion written as -NONE- counts as one, but ERRANT, like errant_compare, never hits it"


@dataclass(frozen=True)
class M2Sentence:
    source: str
    annotations: dict[int, Edits]
    """Edits by annotator id. An annotator who saw no error has an empty tuple."""
    references: dict[int, str] | None = None
    """Corrections that were given as text. With no annotations, ERRANT finds their edits."""
    readers: tuple[int, ...] = ()
    """Annotators who read the whole file, and so found nothing where they wrote nothing."""

    @property
    def annotators(self) -> list[int]:
        """Those for whom `corrected` gives a text of their own. None, if every one is missing."""
        if self.references is None:
            return sorted({*self.annotations, *self.readers}) or [0]
        return list(self.references)

    @property
    def is_error_free(self) -> bool:
        """Whether it has an annotator, and none marks or changes anything."""
        is_marked = any(self.annotations.values())
        return not is_marked and set(map(self.corrected, self.annotators)) == {self.source}

    def edits(self, annotator: int = 0) -> Edits:
        return self.annotations.get(annotator, ())

    def corrections(self, annotator: int = 0) -> Edits:
        return corrections(self.edits(annotator))

    def corrected(self, annotator: int = 0) -> str:
        if self.references:
            return self.references[annotator]
        return apply_edits(self.source, self.corrections(annotator))


class Gold(list[M2Sentence]):
    """The sentences, with `notes` on whatever was not read as it stands."""

    def __init__(self, sentences: Iterable[M2Sentence], notes: Iterable[str] = ()) -> None:
        super().__init__(sentences)
        self.notes = list(notes)


def corrections(edits: Edits) -> Edits:
    """The edits that change the text."""
    return tuple(edit for edit in edits if edit.error_type not in _UNCORRECTED_TYPES)


def require_corrections(gold: Sequence[M2Sentence]) -> None:
    if all(x.corrected(annotator) == x.source for x in gold for annotator in x.annotators):
        raise InputError(
            "The gold holds no corrections, so changing nothing would get a perfect score. "
            "(An edit of type UNK marks an error without correcting it.)"
        )


def with_references(
    source: Sequence[str],
    references: Sequence[Sequence[str]],
    gold: Sequence[M2Sentence] | None = None,
) -> Gold:
    """Gold from tokenised text, one list of lines for each annotator. `gold` keeps its edits."""
    source = [" ".join(line.split()) for line in source]
    texts: list[dict[int, str]] = [{} for _ in source]
    gaps = defaultdict(list)
    for annotator, lines in enumerate(references):
        name = f"Reference {annotator + 1}"
        if len(lines) != len(source):
            raise InputError(
                f"{name} has {len(lines):,} lines, but the source has {len(source):,}."
            )
        for i, line in enumerate(lines):
            if line.strip() or not source[i]:
                texts[i][annotator] = " ".join(line.split())
            else:
                gaps[f"{name} counts as missing where it is empty"].append(i + 1)
    if gold:
        sentences = [
            replace(x, annotations=x.annotations or {0: ()}, references=given or x.references)
            for x, given in zip(gold, texts, strict=True)
        ]
        return Gold(sentences, [*getattr(gold, "notes", ()), *_notes(gaps)])
    gaps["A line with no reference is not scored"] = [i for i, x in enumerate(texts, 1) if not x]
    return Gold((M2Sentence(x, {}, texts[i]) for i, x in enumerate(source)), _notes(gaps))


def parse_m2(text: str, *, strict: bool = False) -> Gold:
    """With `strict`, an edit outside its sentence is refused. Published gold files have some."""
    if not isinstance(text, str):
        raise InputError("parse_m2 takes a file's text, as in parse_m2(Path(name).read_text()).")
    sentences: list[M2Sentence] = []
    oddities = defaultdict(list)
    for number, raw in enumerate(text.removeprefix("\ufeff").split("\n"), start=1):
        line = raw.strip()
        if line == "S" or line.startswith("S "):
            sentences.append(M2Sentence(" ".join(line[1:].split()), {}))
        elif line.startswith("A ") and sentences:
            if oddity := _add_annotation(sentences[-1], line, number, strict):
                oddities[oddity].append(number)
        elif line:
            raise InputError(f"M2 line {number} is neither an 'S' line nor an 'A' line after one.")
    if any(edits for x in sentences for edits in x.annotations.values()) and not strict:
        require_corrections(sentences)
    named = Counter(annotator for x in sentences for annotator in x.annotations)
    readers = tuple(annotator for annotator in named if _read_all(annotator, sentences))
    partial = [
        f"Annotator {annotator} marked only {count:,} of the {len(sentences):,} sentences, and "
        "counts as absent from the others."
        for annotator, count in sorted(named.items())
        if annotator not in readers
    ]
    return Gold((replace(x, readers=readers) for x in sentences), [*_notes(oddities), *partial])


def format_m2(source: Sequence[str], edits: Sequence[Edits]) -> str:
    """Each line with its edits, as `errant_parallel` writes them."""
    lines = []
    for text, made in zip(source, edits, strict=True):
        lines.append(f"S {text}")
        for x in made or [Edit(-1, -1, "-NONE-", "noop")]:
            edit = f"{x.start} {x.end}|||{x.error_type}|||{x.correction}"
            lines.append(f"A {edit}|||REQUIRED|||-NONE-|||0")
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def _add_annotation(sentence: M2Sentence, line: str, number: int, strict: bool) -> str | None:
    """Says what was odd about it."""
    try:
        span, error_type, correction, _, _, annotator_id = line[2:].split("|||")
        start, end = map(int, span.split())
        annotator = int(annotator_id)
    except ValueError:
        raise InputError(
            f"M2 line {number} is not of the form "
            "'A start end|||type|||correction|||REQUIRED|||-NONE-|||annotator'."
        ) from None
    edits = sentence.annotations.setdefault(annotator, ())
    if error_type == "noop" or (start, end) == (-1, -1):
        return None
    if not 0 <= start <= end <= len(sentence.source.split()):
        if strict or start > end:
            raise InputError(
                f"M2 line {number} edits tokens {start} to {end}, outside its sentence."
            )
        return _OUTSIDE
    options = ["" if x == "-NONE-" else x for x in map(str.strip, correction.split("||"))]
    # errant_compare reads the field as plain text, so it can't hit this, nor a list of options.
    is_plain = "||" not in correction and correction != "-NONE-"
    edit = Edit(start, end, options[0], error_type, () if is_plain else tuple(options))
    if edit in edits:
        return _TWICE
    sentence.annotations[annotator] = (*edits, edit)
    return _NONE if correction == "-NONE-" else None


def _read_all(annotator: int, sentences: Sequence[M2Sentence]) -> bool:
    """Published files often omit `noop`. Such an annotator still marks most of what others do."""
    shared = [annotator in x.annotations for x in sentences if x.annotations.keys() - {annotator}]
    return 2 * sum(shared) >= len(shared)


def _notes(lines_by_remark: Mapping[str, Sequence[int]]) -> list[str]:
    return [
        f"{remark}: line {lines[0]:,}{f' and {len(lines) - 1:,} more' * (len(lines) > 1)}."
        for remark, lines in lines_by_remark.items()
        if lines
    ]
