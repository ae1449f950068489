"""Tells a picture from the rules, frames and underlines of an ordinary page.

A warning names each question that holds a picture. A drawing of only horizontal and vertical lines
is taken for a table, and gets no warning.
"""

from itertools import pairwise

from pdfminer.layout import LTCurve, LTImage, LTItem

# In points. A character is about 10 high, and a page 840.
_SMALLEST_IMAGE = 24
_BACKGROUND = 700
_ROUNDED_CORNER = 15
_SLANT = 3


def is_picture(item: LTItem) -> bool:
    """An image, an arrowhead, or a stroke that runs aslant, straight or curved."""
    if isinstance(item, LTImage):
        return min(item.width, item.height) > _SMALLEST_IMAGE and item.height < _BACKGROUND
    if not isinstance(item, LTCurve):
        return False
    steps = [sorted((abs(x - u), abs(y - v))) for (x, y), (u, v) in pairwise(item.pts)]
    is_triangle = len(set(item.pts)) == 3 and item.fill
    return any(short > _SLANT and (long > _ROUNDED_CORNER or is_triangle) for short, long in steps)
