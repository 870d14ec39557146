"""Bar charts side by side, as an SVG whose colours can be read on white and on black."""

from html import escape

from tests.bench.report import figure

_TEXT, _OURS, _THEIRS = "#768390", "#1f9d6b", "#8c959f"
_LABELS, _PANEL, _LONGEST_BAR, _ROW, _TOP = 140, 270, 200, 28, 50


def draw(panels):
    """Each panel is a title, a hint, and a value by system. All name the same systems."""
    names = list(panels[0][2])
    width, height = _LABELS + _PANEL * len(panels), _TOP + _ROW * len(names)
    summary = " ".join(
        f"{title}: {', '.join(f'{name} {figure(values[name])}' for name in names)}."
        for title, _, values in panels
    )
    parts = [f"<title>{escape(summary)}</title>"]
    for row, name in enumerate(names):
        parts.append(_text(_LABELS - 12, _TOP + _ROW * row + 14, name, 'text-anchor="end"'))
    for column, (title, hint, values) in enumerate(panels):
        left = _LABELS + _PANEL * column
        parts += [_text(left, 16, title, 'font-weight="600"'), _text(left, 34, hint)]
        for row, name in enumerate(names):
            top, length = _TOP + _ROW * row, _LONGEST_BAR * values[name] / max(values.values())
            colour = _OURS if name.startswith("Chips") else _THEIRS
            parts += [
                f'<rect x="{left}" y="{top}" width="{length:.1f}" height="18" rx="2"'
                f' fill="{colour}"/>',
                _text(round(left + length + 6), top + 14, figure(values[name])),
            ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}"'
            f' viewBox="0 0 {width} {height}" font-family="system-ui, sans-serif" font-size="14"'
            f' fill="{_TEXT}">',
            *parts,
            "</svg>\n",
        ]
    )


def _text(x, y, words, attributes=""):
    return f'<text x="{x}" y="{y}" {attributes}>{escape(words)}</text>'
