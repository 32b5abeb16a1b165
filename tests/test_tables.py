"""One table, saved in the ways that people save it."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from granular_ref.columns import cells
from granular_ref.tables import Options, read_training
from granular_ref.tables.text import decode

rng = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "größe": rng.uniform(-5, 5, 30).round(2),
        "town": rng.choice(["São Paulo", "Zürich", "Oslo"], 30),
        "cost": rng.uniform(1000, 9000, 30).round(1),
    }
)
TEXT = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, *ROWS = TEXT.splitlines()


@pytest.fixture
def read(tmp_path):
    def read(content, target="cost", **arguments):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_training(path, target, **arguments)

    return read


def assert_clean(data):
    assert_allclose(data.y, CLEAN["cost"])
    assert_allclose(data.X.iloc[:, 0], CLEAN["größe"])
    assert data.X.iloc[:, 1].str.lower().tolist() == CLEAN["town"].str.lower().tolist()
    assert data.inputs[2:] == ([data.time] if data.time else [])


def grouped(separator, decimal, thousands):
    cost = [f"{v:,.1f}".translate({44: thousands, 46: decimal}) for v in CLEAN["cost"]]
    return CLEAN.assign(cost=cost).to_csv(index=False, sep=separator, decimal=decimal)


SAME = {
    "tabs": TEXT.replace(",", "\t"),
    "bars": TEXT.replace(",", " | "),
    "semicolons": TEXT.replace(",", ";"),
    "spaces": CLEAN.to_csv(index=False, sep=" ").replace("\n", "\n  "),
    "decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "thousands": grouped(",", ".", ","),
    "german thousands": grouped(";", ",", "."),
    "french thousands": grouped(";", ",", "\u00a0"),
    "currency": CLEAN.assign(cost=[f"${v}" for v in CLEAN["cost"]]).to_csv(index=False),
    "bom and crlf": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac lines": TEXT.replace("\n", "\r"),
    "utf-16": TEXT.replace(",", "\t").encode("utf-16"),
    "windows-1252": TEXT.encode("cp1252"),
    "title": "Survey, spring 2020\n\n" + TEXT,
    "padded title": "cost,,\n,,\n" + TEXT,
    "excel's hint": "sep=,\n" + TEXT,
    "units": "\n".join([HEADER, "m,,EUR", *ROWS]),
    "dashes for units": "\n".join([HEADER, "-,,-", *ROWS]),
    "empty rows": "\n" + TEXT.replace("\n", "\n\n,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in TEXT.splitlines()),
    "padded and shouted": TEXT.upper().replace(",", " , "),
    "footer": TEXT + "Total,,150000\nSource: the survey\n",
    "statistics": CLEAN.to_csv()
    + "Total,1,,9\nMean,1,,9\nSD,1,,9\nSource: lab,2024,,\n",
    "subtotal": "\n".join([HEADER, *ROWS[:9], "Subtotal,,9", *ROWS[9:]]),
    "unlabelled sums": TEXT
    + f"{CLEAN['größe'].sum():.2f},,{CLEAN['cost'].sum():.1f}\n",
    "comment header": "# made by a script\n# " + TEXT,
    "row numbers": CLEAN.to_csv(),
    "R's row names": CLEAN.to_csv(index_label=False, sep=" "),
    "identifier": CLEAN.assign(PatientID=rng.integers(9, size=30)).to_csv(index=False),
    "free text": CLEAN.assign(note=[f"line {i}\nand, more" for i in range(30)]).to_csv(
        index=False
    ),
    "dates": CLEAN.assign(
        when=pd.date_range("2020", periods=30).strftime("%d %b %Y")
    ).to_csv(index=False),
}


@pytest.mark.parametrize("variant", SAME)
def test_it_reads_as_the_clean_file(read, variant):
    assert_clean(read(SAME[variant]))


@pytest.mark.parametrize("variant", ["utf-16", "windows-1252", "bom and crlf"])
def test_accents_survive(read, variant):
    data = read(SAME[variant])
    assert data.inputs == ["größe", "town"]
    assert list(data.X["town"].cat.categories) == ["Oslo", "São Paulo", "Zürich"]


def test_no_header(read):
    assert_clean(read("\n".join(ROWS), "3"))
    assert_clean(read("\n".join(ROWS), "last"))


@pytest.mark.parametrize(
    ("text", "target", "y"),
    [
        ("x\tcost\n1,5\t950\n2,5\t1.200\n4,25\t2.100\n", "cost", [950, 1200, 2100]),
        ("1,5 200\n3,5 400\n2,2 700\n", "2", [200, 400, 700]),
        ("land,2019,2020,2021\na,3,4,5\nb,4,6,8\nc,9,1,3\n", "last", [5, 8, 3]),
        ("Data,2024\nx,cost\n1,5\n4,2\n3,3\n", "2", [5, 2, 3]),
        ("x,cost\n$12,1\n€15,2\n£20,3\n", "cost", [1, 2, 3]),
        ("test,cost\n" + "+,1\n-,2\n" * 3, "cost", [1, 2] * 3),
    ],
)
def test_small_awkward_files(read, text, target, y):
    data = read(text, target)
    assert data.y.tolist() == y
    assert set(data.X.select_dtypes("category")) <= {"test"}


def test_a_workbooks_numbers_are_never_read_as_thousands(tmp_path):
    path = tmp_path / "book.xlsx"
    pd.DataFrame({"x": [1.125, 2.375, 3.625, "2,5"], "y": range(4)}).to_excel(
        path, index=False
    )
    data = read_training(path, "y")
    assert_allclose(data.X["x"], [1.125, 2.375, 3.625, np.nan])
    assert "line 5: cannot read '2,5'" in data.notes[0]


def test_numbers_as_names(read):
    assert read(TEXT.replace("größe", "2019").replace("town", "2020")).inputs == [
        "2019",
        "2020",
    ]


def test_a_workbook(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["this file"]}).to_excel(book, sheet_name="notes")
        dated = CLEAN.assign(when=pd.date_range("2020", periods=30))
        dated.to_excel(book, sheet_name="data", startrow=3, startcol=1, index=False)
    assert_clean(read_training(path, "COST"))
    with pytest.raises(ValueError, match=r"--sheet.*'notes', 'data'"):
        read_training(path, "3")


@pytest.mark.parametrize(
    "mark", ["", "NA", "n/a", "?", "-", "NaN", "NULL", "#DIV/0!", "-200.0"]
)
@pytest.mark.parametrize("row", [0, 4])
def test_missing_marks(read, mark, row):
    rows = [
        re.sub(r"^[^,]*", mark, line) if i == row else line
        for i, line in enumerate(ROWS)
    ]
    data = read("\n".join([HEADER, *rows]), options=Options(missing=["-200"]))
    assert_allclose(data.X["größe"], CLEAN["größe"].mask(CLEAN.index == row))
    assert data.notes == [f"'größe' is missing on line {row + 2}."]


@pytest.mark.parametrize("row", [0, 4, 29])
def test_a_stray_word_is_named_with_its_line(read, row):
    table = CLEAN.astype(object).assign(note="two\nlines")
    table.iloc[row, 0] = "broken"
    data = read("A title\n" + table.to_csv(index=False))
    assert (
        f"Taken as a gap on line {3 + 2 * row}: cannot read 'broken' in 'größe'."
        in data.notes
    )
    assert list(data.X.select_dtypes("category")) == ["town"]


def test_dates_on_request(read):
    days = pd.date_range("2020-01-01", periods=30)
    for form in (
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%B %d, %Y",
        "%a %d/%m/%Y",
        "%Y%m%d",
    ):
        data = read(
            CLEAN.assign(day=days.strftime(form)).to_csv(index=False), use=["day"]
        )
        assert (data.X["day"] == days).all()
    unclear = CLEAN.assign(day=["01/02/2020", "03/02/2020"] * 15).to_csv(index=False)
    with pytest.raises(ValueError, match="day or month first"):
        read(unclear, use=["day"])
    assert np.ptp(
        read(unclear, use=["day"], options=Options(day_first=True)).X.iloc[:, -1]
    ) == pd.Timedelta(days=2)


def test_a_mark_that_could_be_either(read):
    text = "x;cost\n" + "".join(f"{i % 7};1.{200 + i}\n" for i in range(20))
    with pytest.raises(ValueError, match=r"Line 2: '1\.200'.*--decimal"):
        read(text)
    assert [read(text, options=Options(decimal=mark)).y[0] for mark in ".,"] == [
        1.2,
        1200,
    ]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12%", 0.12),
        ("(3.5)", -3.5),
        ("3.5-", -3.5),
        ("3-5", np.nan),
        ("\u22122", -2),
        ("1'000.5", 1000.5),
        ("1e3", 1000),
        ("1 5", np.nan),
        ("1,5", np.nan),
    ],
)
def test_one_cell(text, value):
    assert_allclose(cells.to_number(text, "."), value)


@pytest.mark.parametrize(
    ("content", "target", "message"),
    [
        (TEXT, "costs", "Did you mean 'cost'"),
        (TEXT, "town", "must hold numbers"),
        ("", "cost", "nothing in"),
        (HEADER, "cost", "no rows"),
        (b"\x89PNG\r\n\0\0\0\x01", "cost", "not"),
        (TEXT + "1,5,Oslo,2000\n", "cost", "Line 32 has 4 values"),
        (TEXT.replace("town", "größe"), "cost", "More than one column"),
        (
            "x,cost\n" + "1,1\n2,2\nmany,3\n" * 9,
            "cost",
            "mixes numbers.*'many' on line 4",
        ),
        (
            'x,cost,note\n1,5,"big\n4,2,a\n7,7,"small\n8,9,b\n',
            "cost",
            "quote opens on line 2",
        ),
        ("x,cost\n1,200,5\n2,300,6\n", "cost", "Line 2 has 3 values"),
        ("x,cost\n" + "1,<2\n2,3\n3,4\n" * 9, "cost", "'cost' mixes numbers"),
        ("id,cost\n" + "1,1\n2,2\n", "cost", "No column is left"),
        ("1 2 3\n4 5\n" * 9, "1", "Line 2 has 2 values"),
    ],
)
def test_refusals_name_the_cause(read, content, target, message):
    with pytest.raises(ValueError, match=message):
        read(content, target)


@pytest.mark.parametrize(
    ("file", "target", "rows", "used", "total"),
    [
        ("auto-mpg.data", "1", 398, 398, 9358.8),
        ("ENB2012_data.xlsx", "Y1", 768, 768, 17131.926),
        ("Concrete_Data.xls", "last", 1030, 1030, 36892.3709),
        ("winequality-red.csv", "quality", 1599, 1599, 9012),
        ("AirQualityUCI.csv", "C6H6(GT)", 9357, 9357, 17457.2),
        ("insurance.csv", "charges", 1338, 1338, 17755824.99),
        ("penguins.csv", "body_mass_g", 344, 342, 1437000),
    ],
)
def test_files_as_published(outside_data, file, target, rows, used, total):
    data = read_training(outside_data / "as_published" / file, target)
    assert (data.rows_read, len(data.y)) == (rows, used)
    assert data.y.sum() == pytest.approx(total)


def test_wrapped_records_are_refused(outside_data):
    with pytest.raises(ValueError, match="must be one line"):
        read_training(outside_data / "as_published" / "boston.txt", "14")


def test_merged_spellings_are_told_and_can_be_kept_apart(read):
    text = CLEAN.assign(town=["AA", "Aa", "bb"] * 10).to_csv(index=False)
    assert "In 'town', 'AA' = 'Aa'." in read(text).notes[0]
    assert read(text, categorical=["town"]).X["town"].nunique() == 3
    assert read(text.replace("bb", "aa")).X["town"].nunique() == 3


@pytest.mark.parametrize("name", ["subject#", "Farm ID", "patient_id"])
def test_a_repeated_identifier_is_the_group(read, name):
    text = CLEAN.assign(**{name: np.arange(30) // 3}).to_csv(index=False)
    data = read(text)
    assert (data.groups.name, data.groups.nunique(), data.inputs) == (
        name,
        10,
        ["größe", "town"],
    )
    assert read(text, group="none").groups is None
    assert read(text, group="town").groups.nunique() == 3


def test_dates_are_the_time_in_any_order_unless_they_describe_the_row(read):
    days = pd.date_range("2020", periods=30).to_numpy()
    mixed = np.random.default_rng(0).permutation(days)
    assert read(CLEAN.assign(day=mixed).to_csv(index=False)).time == "day"
    data = read(CLEAN.assign(birth_date=days).to_csv(index=False))
    assert data.time is None
    assert "birth_date" not in data.inputs


def test_a_counter_with_one_damaged_cell_is_no_input(read):
    table = pd.concat([CLEAN] * 5, ignore_index=True)
    table.insert(0, "instant", [*range(1, 70), "\x1170", *range(71, 151)])
    assert read(table.to_csv(index=False)).inputs == ["größe", "town"]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "durée"),
        ("cp1252", "area m²"),
        ("cp1252", "Straße"),
        ("cp1251", "площадь"),
        ("cp949", "면적"),
        ("cp932", "面積"),
        ("gb18030", "温度和湿度"),
        ("utf-16", "面积"),
    ],
)
def test_one_word_among_numbers_tells_the_encoding(read, encoding, name):
    text = CLEAN.drop(columns="town").to_csv(index=False).replace("größe", name)
    data = read(text.encode(encoding))
    assert data.inputs == [name]
    assert data.notes[0].startswith("The file is read as")
    assert read(text).notes == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "UTF8"])
def test_a_bom_with_its_encoding_named(read, encoding):
    data = read(TEXT.encode("utf-8-sig"), options=Options(encoding=encoding))
    assert (data.inputs, data.notes) == (["größe", "town"], [])


def test_an_accent_far_down_a_long_file(read):
    rows = "1.5,Oslo,2\n2.5,Bern,3\n" * 30_000 + "4,Orléans,5\n" * 3
    assert "Orléans" in set(read(f"x,town,cost\n{rows}".encode("cp1252")).X["town"])


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_a_repeated_header_is_left_out_in_one_note(read, start):
    data = read("\n".join([HEADER, *ROWS[:10], start + HEADER.upper(), *ROWS[10:]]))
    assert_clean(data)
    assert data.notes == ["Left out line 12: the header again."]


def test_totals_are_told_once(read):
    data = read(TEXT + "Total,,150000\nMean,,5000\n")
    assert data.notes == ["Left out lines 32, 33: totals or remarks below the data."]


def test_every_digit_of_a_long_decimal(read):
    x = ["0.0000000000000077732772", "0.1234567890123456789", "3"]
    data = read("x,cost\n" + "".join(f"{v},{i}\n" for i, v in enumerate(x)))
    assert data.X["x"].tolist() == list(map(float, x))


def test_a_column_that_turns_to_text_far_down(read):
    rows = "1,5;2\n2,25;3\n" * 200_000
    data = read(f"x;cost\n{rows}broken;4\n")
    assert data.X["x"].value_counts().to_dict() == {1.5: 200_000, 2.25: 200_000}
    assert data.notes == ["Taken as a gap on line 400002: cannot read 'broken' in 'x'."]


@pytest.mark.parametrize("gap", ["", "NA"])
def test_a_sparse_text_column_is_not_called_empty(read, gap):
    table = pd.concat([CLEAN] * 30).assign(
        pool=[gap, "in", gap, gap, "out", *[gap] * 895]
    )
    (note,) = read(table.to_csv(index=False)).notes
    assert "fewer than two of its values are in 3 rows or more" in note


def test_a_frame_is_read_as_its_file_would_be():
    assert_clean(read_training(CLEAN.assign(row=range(30)), "COST"))


def test_a_spreadsheets_count_of_days_is_a_date(read):
    data = read(CLEAN.assign(date=range(44197, 44227)).to_csv(index=False))
    assert data.time == "date"
    assert (data.X["date"] == pd.date_range("2021-01-01", periods=30)).all()


WHOLE = [(i % 7 + 1, 10 + i) for i in range(20)]
PAIRS = "".join(f"{x},{y}\n" for x, y in WHOLE)


@pytest.mark.parametrize(
    "text",
    [
        f"x,cost\n{PAIRS}77,390\n".replace(",", ";"),
        f"x,cost\n{PAIRS}77,390\n".replace("\n", "\n$"),
        f"x,cost\n{PAIRS}Mean,19.5\nN,\nEnd\n",
        f"x,cost\n{PAIRS}".replace("2,11", "Stdev,5.9\n2,11"),
        f"x,cost\n{PAIRS}".replace("2,11", "#,2\n2,11").replace(",", " "),
        f"x,cost\n{PAIRS}\u00a0\n",
    ],
)
def test_rows_that_only_look_like_data(read, text):
    assert read(text).y.tolist() == [y for _, y in WHOLE]


def test_excels_subtotals(read):
    rows = (
        "East,1\nEast,2\nEast,4\nEast Total,7\nWest,3\nWest,3\nWest,5\nWest Total,11\n"
    )
    assert read(f"side,cost\n{rows}").y.tolist() == [1, 2, 4, 3, 3, 5]


@pytest.mark.parametrize("pair", [("min ", "max "), ("Partial ", "Total   ")])
def test_padded_categories_are_not_a_footer(read, pair):
    rows = "".join(f"{pair[y % 2]},{x},{y}\n" for x, y in WHOLE)
    assert len(read(f"kind,x,cost\n{rows}").y) == len(WHOLE)


def test_a_gap_in_the_last_column_does_not_shorten_its_row(read):
    by_r = read('cost\tx\n"1"\t1\t2\n"2"\t3\tNA\n"3"\t4\t7\n')
    assert (by_r.y.tolist(), by_r.inputs) == ([1, 3, 4], ["x"])
    assert len(read("1,2,NA\n2,5,NA\n" * 8 + "3,4,5\n", "1").y) == 17


def test_a_name_too_few_is_not_taken_for_row_names(read):
    with pytest.raises(ValueError, match="Line 2 has 3 values"):
        read("x\tcost\n0.5\t1\t2\n0.7\t3\t4\n")


@pytest.mark.parametrize("separator", ";\t")
def test_the_first_decimal_comma_may_come_late(read, separator):
    text = "a;b;cost\n" + "1;2;3\n2;3;5\n" * 150 + "1,5;2.250;3,5\n"
    assert read(text.replace(";", separator)).X.iloc[-1].tolist() == [1.5, 2250]


def test_an_address_over_two_lines_is_no_stray_quote(read):
    rows = "".join(f'"{y} Main St, Apt 4\nBoston, MA",{x},{y}\n' for x, y in WHOLE)
    assert read(f"address,x,cost\n{rows}").lines[:2].tolist() == [2, 4]


def test_a_decimal_comma_in_a_workbook_is_for_its_text_alone(tmp_path):
    path = tmp_path / "book.xlsx"
    pd.DataFrame({"x": [1.125, "2,5", "1.200"], "y": [0.5, 1, 2]}).to_excel(
        path, index=False
    )
    data = read_training(path, "y", Options(decimal=","))
    assert (data.X["x"].tolist(), data.y[0]) == ([1.125, 2.5, 1200], 0.5)


def test_letters_on_either_side_of_a_number_are_not_joined(tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes("Ø25±0.1,y\n1,2\n2,5\n4,1\n".encode("cp1252"))
    assert read_training(path, "y").inputs == ["Ø25±0.1"]


@pytest.mark.parametrize("first", [1234567890123456000, 1234567890123400])
def test_long_identifiers_with_a_gap_stay_apart(read, first):
    ids = pd.Series([None, *(first + i % 10 for i in range(29))], dtype="Int64")
    assert (
        read(CLEAN.assign(customer_id=ids).to_csv(index=False)).groups.nunique() == 10
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_encoding_of_a_long_file_is_found_from_its_last_lines(tmp_path, encoding):
    text = "town,y\n" + "Oslo,1.2345678\n" * 80_000 + "São Paulo,2\nZürich,3\n"
    (tmp_path / "long.csv").write_bytes(text.encode(encoding))
    assert decode(tmp_path / "long.csv", None).text == text
