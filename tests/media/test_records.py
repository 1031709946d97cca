import openpyxl
import pytest

from factrace.core.errors import InputError
from factrace.tools.media.records import read_records


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(("header", "columns"), [("Draft", ()), ("Answer", (("draft", "Answer"),))])
def test_a_sheet_of_notes_is_passed_over(header, columns, tmp_path):
    notes, rows = [["Who", "When"], ["Ann", "May"]], [[header, "Source"], ["It rained.", "It was dry."]]
    path = workbook(tmp_path / "batch.xlsx", Notes=notes, Rows=rows)
    assert [fields["draft"] for _, fields in read_records(path, max_mb=1, columns=columns)] == ["It rained."]


def test_two_sheets_of_records_are_refused(tmp_path):
    rows = [["draft", "source"], ["It rained.", "It was dry."]]
    with pytest.raises(InputError, match="May, June"):
        list(read_records(workbook(tmp_path / "batch.xlsx", May=rows, June=rows), max_mb=1))
