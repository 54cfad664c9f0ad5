"""Puts the results of `plumbline-bench --json` into a Markdown page, as a table and a chart.

The text between the lines `<!-- NAME -->` and `<!-- end NAME -->` of the page is replaced. The chart is NAME.svg,
beside the page. With --sweep, the text is a summary of the sweep and its worst points instead.
"""

import argparse
import json
import math
import statistics
import sys
from dataclasses import dataclass, fields
from html import escape
from pathlib import Path

EXTRAS = {
    "ddgels_us": "cusolverDnDDgels",
    "dsgels_us": "cusolverDnDSgels",
    "one_gbmv_us": "one call of gbmv",
    "nopivot_us": "gtsv2_nopivot",
    "setup_us": "our set-up",
}
WORST_POINTS = 12
WIN, LOSS, INK, GRID = "#2166ac", "#c0392b", "#222", "#ddd"


@dataclass
class Row:
    name: str
    operation: str
    problem: str
    ours_us: float
    vendor_us: float
    floor_us: float
    target: str
    target_ratio: float
    met: bool
    extras: dict[str, float]

    @property
    def speedup(self) -> float:
        """0 where the vendor has no such routine."""
        return self.vendor_us / self.ours_us


def read(path: Path) -> tuple[str, list[Row]]:
    """Returns a sentence on the hardware, and the rows."""
    results = json.loads(path.read_text())
    rows = []
    for item in results["rows"]:
        if not item["right"]:
            raise ValueError(f"{item['name']} failed or gave a wrong result, so its time means nothing")
        values = {field.name: item[field.name] for field in fields(Row) if field.name != "extras"}
        if "vendor_way" in item:
            values["problem"] += f"; {item['vendor_way']}"
        rows.append(Row(**values, extras={key: item[key] for key in EXTRAS if key in item}))
    hardware = (
        f"Measured on {results['device']} with {results['libraries']}. "
        f"Copy: {results['copy_bytes_per_second'] / 1e9:,.0f} GB/s; dgemm: {results['dgemm_flops'] / 1e9:,.0f} GFLOP/s."
    )
    return hardware, rows


def number(value: float, digits: int = 3) -> str:
    """At least `digits` significant digits; a dash for what was not measured."""
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(value)))}f}" if value > 0 else "-"


def markdown(heading: list[str], lines: list[list[str]]) -> str:
    return "\n".join("| " + " | ".join(cells) + " |" for cells in [heading, ["---"] * len(heading), *lines])


def speed_table(rows: list[Row]) -> str:
    heading = ["Row", "Problem", "Ours, µs", "Vendor, µs", "Floor, µs", "Vendor / ours", "Ours / floor", "Target"]
    lines = []
    for row in rows:
        figures = [row.ours_us, row.vendor_us, row.floor_us, row.speedup, row.ours_us / row.floor_us]
        verdict = f"{row.target} {row.target_ratio:.3g}: {'met' if row.met else '**missed**'}"
        lines.append([row.name, row.problem, *map(number, figures), verdict])
    return markdown(heading, lines)


def extras_table(rows: list[Row]) -> str:
    keys = [key for key in EXTRAS if any(key in row.extras for row in rows)]
    lines = [[row.name, *(number(row.extras.get(key, 0)) for key in keys)] for row in rows if row.extras]
    return markdown(["Row", *(f"{EXTRAS[key]}, µs" for key in keys)], lines) if lines else ""


def sweep_tables(rows: list[Row]) -> list[str]:
    operations: dict[str, list[Row]] = {}
    for row in sorted(rows, key=lambda row: row.speedup):
        operations.setdefault(row.operation, []).append(row)
    summary = []
    for name, points in sorted(operations.items()):
        median = statistics.median(point.speedup for point in points)
        missed = sum(not point.met for point in points)
        summary.append([name, str(len(points)), str(missed), number(points[0].speedup, 2), number(median, 2)])
    tables = [markdown(["Operation", "Points", f"Under {rows[0].target_ratio:g}", "Least", "Median"], summary)]
    if worst := sorted((row for row in rows if not row.met), key=lambda row: row.speedup)[:WORST_POINTS]:
        lines = [[r.name, r.problem, number(r.ours_us), number(r.vendor_us), number(r.speedup, 2)] for r in worst]
        tables.append(markdown(["Worst points", "Problem", "Ours, µs", "Vendor, µs", "Vendor / ours"], lines))
    return tables


def chart(rows: list[Row]) -> str:
    """A bar a row, from 1 to its speed-up on a logarithmic axis, so that losses point the other way."""
    rows = [row for row in rows if row.speedup > 0]
    if not rows:
        raise ValueError("no row has the vendor's time; run without --skip-vendor")
    width, left, right, top, pitch = 760, 160, 60, 44, 20
    bottom = top + pitch * len(rows)
    low = math.log10(min(1, *(row.speedup for row in rows))) - 0.1
    high = math.log10(max(10, *(row.speedup for row in rows)))

    def x(speedup: float) -> float:
        return round(left + (math.log10(speedup) - low) / (high - low) * (width - left - right), 1)

    def text(at: float, y: float, anchor: str, words: str) -> str:
        return f'<text x="{at:g}" y="{y:g}" text-anchor="{anchor}" fill="{INK}">{escape(words)}</text>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 30}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(width / 2, 22, "middle", "The vendor's time over ours (logarithmic; losses are red and point left)"),
    ]
    for power in range(math.ceil(low), math.floor(high) + 1):
        parts.append(f'<path d="M{x(10**power)} {top - 6}V{bottom}" stroke="{GRID if power else INK}"/>')
        parts.append(text(x(10**power), bottom + 16, "middle", f"{10**power:,}"))
    for index, row in enumerate(rows):
        y = top + pitch * index + 7
        colour = WIN if row.speedup >= 1 else LOSS
        parts.append(f'<path d="M{x(1)} {y}H{x(row.speedup)}" stroke="{colour}" stroke-width="13"/>')
        parts.append(text(left - 8, y + 4, "end", row.name))
        parts.append(text(max(x(1), x(row.speedup)) + 5, y + 4, "start", number(row.speedup)))
    return "\n".join([*parts, "</svg>\n"])


def replace(page: Path, name: str, *blocks: str) -> None:
    """Puts the blocks between the page's marks of that name."""
    start, end = f"<!-- {name} -->\n", f"<!-- end {name} -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(start)
    _, found, after = rest.partition(end)
    if not found:
        raise ValueError(f"{page} needs the lines {start.strip()} and {end}")
    body = "\n\n".join(block for block in blocks if block)
    page.write_text(f"{before}{start}{body}\n\n{end}{after}", encoding="utf-8")


def publish(results: Path, page: Path, name: str, sweep: bool) -> None:
    hardware, rows = read(results)
    if sweep:
        replace(page, name, hardware, *sweep_tables(rows))
        return
    picture = chart(rows)
    link = f"![The vendor's time over ours for each row]({name}.svg)"
    replace(page, name, hardware, link, speed_table(rows), extras_table(rows))
    (page.parent / f"{name}.svg").write_text(picture, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the benchmark's JSON")
    parser.add_argument("page", type=Path)
    parser.add_argument("name", help="which part of the page to replace")
    parser.add_argument("--sweep", action="store_true", help="the results are those of --sweep")
    options = parser.parse_args()
    try:
        publish(options.results, options.page, options.name, options.sweep)
    except (OSError, ValueError) as error:
        sys.exit(f"{parser.prog}: error: {error}")


if __name__ == "__main__":
    main()
