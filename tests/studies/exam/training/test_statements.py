from itertools import combinations

import pytest

from proofmill.studies.exam.training.statements import Gap, split_question

KANA = "\nア．甲は走る。\nイ．乙は歩く。\nウ．丙は泳ぐ。\nエ．丁は飛ぶ。"
NUMBERED = "\n１．甲は走る。\n２．乙は歩く。\n３．丙は泳ぐ。"
FROM_OPTIONS = "後記１から３までの中から選びなさい。"
EACH = "それぞれ正しい場合には１を、誤っている場合には２を選びなさい。"
PAIRS = ("ア イ", "アとウ", "ウ エ")
COUNTS = ("０個", "２個", "４個")


def lettered(instruction, *options, statements=KANA):
    listed = "".join(f"\n{number}．{each}" for number, each in enumerate(options, 1))
    return f"運動に関する次のアからエまでの各記述のうち、{instruction}{statements}{listed}"


def numbered(instruction):
    return f"次の１から３までの各記述のうち，{instruction}{NUMBERED}"


def settled(text, answer):
    statements, gap = split_question(text, answer)
    return "".join(each.label + ("○" if each.holds else "×") for each in statements), gap


@pytest.mark.parametrize(
    ("text", "answer", "truths", "gap"),
    [
        (lettered(EACH), "1221", "ア○イ×ウ×エ○", None),
        (
            lettered(
                f"正しいものには〇、誤っているものには×を付した場合の組合せを、{FROM_OPTIONS}",
                "ア○ イ○ ウ○ エ○ ２．ア× イ〇 ウ× エ○",
            ),
            "2",
            "ア×イ○ウ×エ○",
            None,
        ),
        (numbered("正しいものはどれか。"), "2", "1×2○3×", None),
        (numbered("誤っているものを２個選びなさい。"), "13", "1×2○3×", None),
        (
            lettered(f"誤っているものの組合せを、{FROM_OPTIONS}", *PAIRS),
            "1",
            "ア×イ×ウ○",
            Gap.COMBINATION,
        ),
        (lettered(f"正しいものの組合せを、{FROM_OPTIONS}", *PAIRS), "2", "ア○イ×ウ○エ×", None),
        (lettered(f"正しいものの個数を{FROM_OPTIONS}", *COUNTS), "1", "ア×イ×ウ×エ×", None),
        (lettered(f"誤っているものの個数を{FROM_OPTIONS}", *COUNTS), "1", "ア○イ○ウ○エ○", None),
        (lettered(f"正しいものの個数を{FROM_OPTIONS}", *COUNTS), "3", "ア○イ○ウ○エ○", None),
        (lettered(f"正しいものの個数を{FROM_OPTIONS}", *COUNTS), "2", "", Gap.COUNT),
        (
            lettered(EACH, statements=KANA.replace("乙は", "アの場合、乙は")),
            "1221",
            "ア○ウ×エ○",
            Gap.REFERENCE,
        ),
    ],
)
def test_the_key_settles_what_it_can(text, answer, truths, gap):
    assert settled(text, answer) == (truths, gap)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (lettered(f"違法でないものの組合せとして正しいものは、{FROM_OPTIONS}", *PAIRS), "1"),
        (lettered(f"正しいものの組合せを、{FROM_OPTIONS}", "アⅠ－イⅡ", "アⅡ－イⅠ"), "1"),
        (lettered(f"正しいものの組合せを、{FROM_OPTIONS}", *PAIRS), "4"),
        (lettered(EACH), "122"),
        (lettered(EACH), "1231"),
        (lettered(EACH, statements=KANA.replace("イ．", "")), "1221"),
        (lettered(EACH, statements=KANA + KANA), "1221"),
        (lettered(EACH, statements=KANA + "\n【事例】\n甲は犬である。"), "1221"),
        (numbered("正しいものはどれか。"), "4"),
        (numbered("罪とならないものはどれか。"), "1"),
    ],
)
def test_nothing_is_guessed(text, answer):
    assert settled(text, answer) == ("", Gap.FORM)


def test_a_combination_settles_just_what_all_possible_truths_agree_on():
    labels = "アイウエ"
    worlds = [set(each) for size in range(5) for each in combinations(labels, size)]
    for options in combinations(map("".join, combinations(labels, 2)), 3):
        text = lettered(f"正しいものの組合せを、{FROM_OPTIONS}", *options)
        for number, key in enumerate(options, 1):
            possible = [w for w in worlds if [o for o in options if set(o) <= w] == [key]]
            seen = {label: {label in world for world in possible} for label in labels}
            agreed = {label: truths.pop() for label, truths in seen.items() if len(truths) == 1}
            statements = split_question(text, str(number)).statements
            assert {each.label: each.holds for each in statements} == agreed


def test_a_statement_keeps_its_case_and_criterion_and_loses_the_rest():
    text = (
        "次の【事例】に関する後記アからイまでの各【記述】について、ｂがａの批判となっている場合には"
        "１を、そうでない場合には２を選びなさい。なお、甲は成年とする。"
        "（解答欄は、アからイの順に［No.１］から［No.２］）\n【事　例】\n甲は走った。\n【記　述】\n"
        "ア．ａ．速い。\nｂ．遅い。［No.１］\nイ．ａ．近い。\nｂ．安い。［No.２］"
    )
    first, second = split_question(text, "12").statements
    assert first.question == (
        "次の【事例】に関する後記【記述】について、ｂがａの批判となっているといえるか。"
        "なお、甲は成年とする。\n【事　例】\n甲は走った。"
    )
    assert (first.text, first.holds, second.holds) == ("ａ．速い。\nｂ．遅い。", True, False)
