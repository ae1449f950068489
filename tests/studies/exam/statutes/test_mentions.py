import random

import pytest

from proofmill.studies.exam.statutes.citations.mentions import find_references

LAWS = {"民法": ["1", "2", "3", "3-2", "4", "5", "6", "7", "8"]}
CODES = {"民法", "刑法", "日本国憲法"}


def named(text, **context):
    return " ".join(
        f"{law or '?'}{number}" for law, number in find_references(text, LAWS, **context)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("民法第７０９条", "民法709"),
        ("①709条の要件", "民法709"),
        ("第三条の二", "民法3-2"),
        ("3条の2第1項と398条の22の規定", "民法3-2 民法398-22"),
        ("95条の1項、96条の2項、97条の第2項、98条の12号", "民法95 民法96 民法97 民法98"),
        ("第九十条の一部、709条の4要件、710条の3つの点", "民法90 民法709 民法710"),
        ("404条の3%、419条の５％", "民法404 民法419"),
        ("724条の3 年、民法1042条の2/3", "民法724 民法1042"),
        ("刑法94条2項、110条", "刑法94 刑法110"),
        ("**憲法** 21条1項及び同法13条、同条", "日本国憲法21 日本国憲法13"),
        ("民法（明治二十九年法律第八十九号）第一条", "民法1"),
        ("現行民法1,044条", "民法1044"),
        ("公職選挙法の憲法適合性は、同法204条で争う", "?204"),
        ("（参照条文）刑法\n第２０２条", "刑法202"),
        ("民訴 第12条1項後段・34条", "?12 ?34"),
        ("会社法は別である。同法5条", "会社法5"),
        ("民法の規定では違法である。この方法は90条に反する", "民法90"),
        ("第五条から第七条まで", "民法5 民法6 民法7"),
        ("民法3条ないし4条", "民法3 民法3-2 民法4"),
        ("5条から8条が導かれる", "民法5 民法8"),
        ("第1条件、2条文、3条約、4条項、京都の四条、前条", ""),
        ("刑法199条がある。そして5条もある", "刑法199 ?5"),
    ],
)
def test_the_articles_of_a_question_or_a_reply(text, expected):
    assert named(text, law="民法") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("前条の規定", "民法3-2"),
        ("前二条及び次条", "民法3 民法3-2 民法5"),
        ("第二条から前条まで", "民法2 民法3 民法3-2"),
        ("前九条", "民法1 民法2 民法3 民法3-2"),
        ("民事執行法第五条及び第六条の場合には、第七条", "民事執行法5 民事執行法6 民法7"),
    ],
)
def test_a_statute_counts_from_its_own_place(text, expected):
    assert named(text, law="民法", article="4") == expected


def test_a_bare_number_has_no_law_unless_one_is_given():
    assert named("709条") == "?709"


OTHERS = """
    会社法 借地借家法 民事訴訟法 民法施行法 旧民法 改正前民法 改正前の民法 当時の民法 民法旧
    大日本帝国憲法 明治憲法 東京都公安条例 日米安全保障条約 条約 ドイツ民法 フランスの民法 民法附則
    法 刑事訴訟規則 軍刑法 個人情報の保護に関する法律
    民法（平成29年法律第44号による改正前のもの）
    民法の一部を改正する法律 地方自治法施行令 自由権規約 国会法 手形法 弁護士法 水道法 地方税法
    労働組合法 小切手法
"""


@pytest.mark.parametrize("title", OTHERS.split())
def test_another_law_is_never_taken_for_a_code(title):
    draw = random.Random(title)
    assert not CODES & {law for law, _ in find_references(f"{title}の12条", law="民法")}
    for _ in range(20):
        before = draw.choice(["", "民法を見る。", "ア．", "これは、", "（", "刑法とは違い"])
        join = draw.choice(["、", "及び", "1項後段・", "。また、同法", "から", "である。ただし"])
        text = f"{before}{title}{draw.choice(['', '第', ' 第'])}12条{join}第34条"
        found = find_references(text, LAWS, law=draw.choice([*sorted(CODES), None]))
        assert [each.article for each in found] == ["12", "34"], text
        assert not CODES & {each.law for each in found}, text


def kanji(value):
    places = zip(f"{value:04}", ["千", "百", "十", ""], strict=True)
    return "".join(
        ("" if digit == "1" and unit else "〇一二三四五六七八九"[int(digit)]) + unit
        for digit, unit in places
        if digit != "0"
    )


def test_every_spelling_of_a_number_reads_back():
    draw, wide = random.Random(0), str.maketrans("0123456789", "０１２３４５６７８９")
    for _ in range(500):
        spell = draw.choice([str, kanji, lambda value: str(value).translate(wide)])
        parts = [draw.randint(1, 1100), *draw.sample(range(2, 40), draw.randint(0, 2))]
        written = f"{spell(parts[0])}条" + "".join(f"の{spell(part)}" for part in parts[1:])
        after = draw.choice(["", "の規定", "第2項", "、", "により", "の3項", "ただし書", "違反"])
        text = f"刑法{draw.choice(['', '第'])}{written}{after}"
        assert named(text) == "刑法" + "-".join(map(str, parts)), text


def test_any_text_gives_well_formed_numbers():
    draw = random.Random(1)
    pieces = [*"第条の同法前次一十百千〇019,（）、項", "民法", "から", "まで", "1,000"]
    for _ in range(2000):
        text = "".join(draw.choices(pieces, k=12))
        for found in find_references(text, LAWS, law="民法", article="4"):
            assert found.article.replace("-", "").isdecimal(), text
