"""A small model-written test set, and ways to save its hypotheses."""

import csv
import io
import zipfile

import openpyxl
import pytest

from leaderboard.intake import read_hypotheses
from scoring.errors import InputError

PAIRS = (
    ("My sister go to work by bus .", "My sister goes to work by bus ."),
    ('" Stop ! " he shout , but nobody hear .', '" Stop ! " he shouted , but nobody heard .'),
    ("I do n't likes the café near our school .", "I do n't like the café near our school ."),
    (
        "Apples , pears ; and plums is cheap in autumn .",
        "Apples , pears and plums are cheap in autumn .",
    ),
    ("Best wishes ,", "Best wishes ,"),
    (
        "We was waiting for two hour at the station .",
        "We were waiting for two hours at the station .",
    ),
    ("It cost £ 5 , witch is too much for me .", "It cost £ 5 , which is too much for me ."),
    (
        "However the film were boring ; I leaved early .",
        "However , the film was boring ; I left early .",
    ),
    ("She is a well - known singer in my contry .", "She is a well - known singer in my country ."),
    ("Childrens should plays outside every day .", "Children should play outside every day ."),
    ("Can you tell me where is the library ?", "Can you tell me where the library is ?"),
    ("Yesterday it rain all the afternoon .", "Yesterday it rained all afternoon ."),
)
SOURCE = tuple(source for source, _ in PAIRS)
HYPOTHESES = tuple(hypothesis for _, hypothesis in PAIRS)
NUMBERED = tuple((number, *pair) for number, pair in enumerate(PAIRS))


def as_text(lines, end="\n"):
    return "".join(line + end for line in lines).encode()


def as_csv(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue().encode()


def as_zip(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def as_xlsx(**sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def jumbled(rows):
    return [*rows[1::2], *reversed(rows[::2])]


def replaced(lines, number, line):
    return (*lines[: number - 1], line, *lines[number:])


def read(content, source=SOURCE, **options):
    return read_hypotheses(content, source, **options)


def refusal(content, source=SOURCE, **options):
    with pytest.raises(InputError) as caught:
        read(content, source, **options)
    return str(caught.value)
