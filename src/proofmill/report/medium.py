"""Where a figure is shown, which decides its width, its type and the names in it."""

from dataclasses import dataclass, field, replace

from proofmill.config.display_names import DisplayNames


@dataclass(frozen=True)
class Medium:
    width: int
    font_size: float
    """In pixels, like the width. All of a figure's text has this size."""
    exported: bool = False
    """Without the page's caption around it, a figure itself says what its bands are."""
    names: DisplayNames = field(default_factory=DisplayNames)
    letter_width: float = 1
    """Against DejaVu Sans, the widest font that a reader's browser is likely to choose."""

    @property
    def line_height(self) -> int:
        return round(1.25 * self.font_size)


# page.css shows this one for as long as it can shrink to fit with 11 px text.
WIDE = Medium(858, 13)
NARROW = Medium(328, 11)
# A PDF brings its own font, which has Helvetica's widths. At 8 cm its text is 7.6 pt.
COLUMN = replace(NARROW, exported=True, letter_width=0.88)
PIXELS_PER_CM = COLUMN.width / 8
