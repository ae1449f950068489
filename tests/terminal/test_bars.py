from proofmill.progress import Meter
from proofmill.terminal.bars import live_bars
from proofmill.terminal.pace import Pace


def drawn(paces, capsys):
    display = live_bars(paces)
    display.console.print(display.get_renderable())
    return capsys.readouterr().err


def test_markup_and_control_characters_in_a_label_stay_text(capsys):
    assert r"[/bold] \x1b[2J" in drawn([Pace(Meter("[/bold] \x1b[2J"))], capsys)


def test_bars_past_the_twentieth_are_only_counted(capsys):
    lines = drawn([Pace(Meter("cell")) for _ in range(23)], capsys).splitlines()
    assert (len(lines), lines[-1].strip()) == (21, "and 3 more")
