"""Write invented tables in the formats that rigs use."""

import datetime
import io
import zipfile
from xml.sax.saxutils import escape

from drillnum.io import read_log, read_mud_checks


def epoch(text):
    return datetime.datetime.fromisoformat(text).replace(tzinfo=datetime.UTC).timestamp()


def as_file(content):
    return io.BytesIO(content.encode() if isinstance(content, str) else content)


def log_from(content, **options):
    return read_log(as_file(content), **options)


def checks_from(content, **options):
    return read_mud_checks(as_file(content), **options)


def _cell(value, reference):
    if isinstance(value, datetime.datetime):
        serial = (value - datetime.datetime(1899, 12, 30)) / datetime.timedelta(days=1)
        return f'<c r="{reference}" s="1"><v>{serial!r}</v></c>'
    if isinstance(value, str):
        return f'<c r="{reference}" t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else ""
    return f'<c r="{reference}"><v>{value!r}</v></c>'


def xlsx(*sheets, dimension="A1"):
    """A workbook with sheets S1, S2, ..., each a list of rows of text, numbers and datetimes."""
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    package = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
    numbers = range(1, len(sheets) + 1)
    parts = {
        "_rels/.rels": package.format(
            f'<Relationship Id="r" Type="{relations}/officeDocument" Target="xl/workbook.xml"/>'
        ),
        "xl/workbook.xml": f'<workbook {main} xmlns:r="{relations}"><sheets>'
        + "".join(f'<sheet name="S{n}" sheetId="{n}" r:id="r{n}"/>' for n in numbers)
        + "</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": package.format(
            "".join(
                f'<Relationship Id="r{n}" Type="{relations}/worksheet" Target="worksheets/s{n}.xml"/>' for n in numbers
            )
        ),
        "xl/styles.xml": f'<styleSheet {main}><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
    }
    for n, rows in zip(numbers, sheets, strict=True):
        body = "".join(
            f'<row r="{r}">' + "".join(_cell(value, f"{chr(65 + c)}{r}") for c, value in enumerate(row)) + "</row>"
            for r, row in enumerate(rows, 1)
        )
        parts[f"xl/worksheets/s{n}.xml"] = (
            f'<worksheet {main}><dimension ref="{dimension}"/><sheetData>{body}</sheetData></worksheet>'
        )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def las(curves, rows, well="NULL. -999.25 : null", version="VERS. 2.0 : v\nWRAP. NO : w"):
    """`curves` are MNEM.UNIT, and `rows` the lines of the data section."""
    listed = "".join(f"{curve} : curve\n" for curve in curves)
    return f"~Version\n{version}\n~Well\n{well}\n~Curve\n{listed}~A\n" + "".join(f"{row}\n" for row in rows)


def witsml_log(names, units, rows, version="1.4.1.1", header="<indexType>date time</indexType>"):
    """One `log` element. Its curves are described in the reverse of their order in the data."""
    old = version.startswith("1.3")
    curves = "".join(
        f"<logCurveInfo><mnemonic>{names[i]}</mnemonic><unit>{units[i]}</unit>"
        + f"<columnIndex>{i + 1}</columnIndex>" * old
        + "</logCurveInfo>"
        for i in reversed(range(len(names)))
    )
    lists = "" if old else f"<mnemonicList>{','.join(names)}</mnemonicList><unitList>{','.join(units)}</unitList>"
    data = "".join(f"<data>{row}</data>\n" for row in rows)
    return f"<log>{header}<indexCurve>{names[0]}</indexCurve>{curves}<logData>{lists}{data}</logData></log>"


def witsml(*logs, version="1.4.1.1"):
    schema = "131" if version.startswith("1.3") else "1series"
    return f'<logs xmlns="http://www.witsml.org/schemas/{schema}" version="{version}">{"".join(logs)}</logs>'


def frame(*items):
    return "".join(f"{line}\r\n" for line in ("&&", *items, "!!"))
