import csv
import io
import json
import subprocess

import polars as pl
import pytest
from conftest import CENTS, CURATED, PROGRAM, said

from kb_distill.manage import spreadsheet


def parquet(kb, what):
    command = [PROGRAM, "export", what, "--format", "parquet", "--out", kb.out]
    return pl.read_parquet(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))


def cells(kb, what):
    return list(csv.DictReader(io.StringIO(kb("export", what, "--format", "csv").out, newline="")))


@pytest.mark.parametrize("what", ["observations", "claims"])
def test_every_format_has_the_same_rows_and_fields(shop, what, monkeypatch):
    monkeypatch.setattr(spreadsheet, "ROWS_AT_ONCE", 2)
    rows = shop.rows(what)
    assert parquet(shop, what).to_dicts() == rows
    assert [(list(row), row["text"]) for row in cells(shop, what)] == [(list(row), row["text"]) for row in rows]


def test_a_list_is_json_in_its_cell(shop):
    assert json.loads(cells(shop, "claims")[0]["evidence"]) == shop.claim(CENTS)["evidence"]


def test_a_cell_is_never_a_formula(kb):
    texts = ["=1+1", "+44 20 7946 0000", "-v, then --help", "@SUM(A1:A9)", 'One; "two",\n=three']
    kb.run(*(said(text, project="=A1") for text in texts), options=CURATED)
    rows = cells(kb, "observations")
    assert [row["text"] for row in rows] == [*(f"'{text}" for text in texts[:4]), texts[4]]
    assert {row["project"] for row in rows} == {"'=A1"}


def test_an_empty_export_has_its_columns(kb):
    kb.run()
    assert kb("export", "claims", "--format", "csv").out.startswith('"id","text",')
    assert parquet(kb, "observations").shape == (0, len(spreadsheet.SCHEMAS["observations"]))
