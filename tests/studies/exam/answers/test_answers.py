import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofmill.studies.exam.answers.reader import is_strict, read_answer

READABLE = {
    "212": [
        "２１２",
        "2−1−2",
        "解答：\nア：2（誤り）\nイ：1（正しい）\nウ：2（誤り）",
        "ア．誤り（2）\nイ．正しい（1）\nウ．誤り（2）",
        "アの解答：2\nイの解答：1\nウの解答：2",
        "ア：2\n理由：甲\nイ：1\n理由：乙\nウ：2\n\n212",
        "答え：212（ア2、イ1、ウ2）",
        "ア イ ウ\n2 1 2",
        "| ア | イ | ウ |\n|---|---|---|\n| 2 | 1 | 2 |",
        "| ア | 2 |\n| イ | 1 |\n| ウ | 2 |",
        "①2 ②1 ③2",
        "②①②",
        "1. 2\n2. 1\n3. 2",
        "2, 1, 2",
        "2、1、2。",
        "2 1 2\n",
        "2\n1\n2",
        "2-1-2",
        "ア2イ1ウ2",
        "ｱ:2 ｲ:1 ｳ:2",
        "イ1、ア2、ウ2",
        "ア．２\nイ．１\nウ．２",
        "アは2、イは1、ウは2です。",
        "［No.１］2［No.２］1［No.３］2",
        "```\n212\n```",
        "解答:\nア 2\nイ 1\nウ 2\n\n理由は1つずつ述べる。",
        "憲法第21条と1976年の判例による。\n\n212",
        "元の解答は211ですが、正解は212です。",
        "解答は111。いや、最終解答：212",
        "212\n\nイが誤りなら答えは222となる。",
        "211ではなく212です。",
        "問1：2\n問2：1\n問3：2",
        "問1\n2\n問2\n1\n問3\n2",
        "ア：2（善意であれば保護される）\nイ：1\nウ：2",
    ],
    "3": [
        "③",
        "正解：3\nアは誤りで、正しくは2親等である。",
        "解答：3\n答案を修正しました。",
        "結論は2分の1となる。\n3",
        "正解は3で、1と2は誤りです。",
        "不正解は1、正解は3です。",
        "1は誤り。正解の番号は3",
        "1は誤り。<answer>3</answer>",
        "1は誤り。\\boxed{\\text{3}}",
        "先ほどの解答：4\n見直した解答：3",
        "答えは4です。訂正します。正しくは3です。",
        "解答：4\n修正後：3",
        "先ほどの解答は3で正しいです。",
        "答えは3です。変更しません。",
        "**3**",
        "答えは３です。",
        "正しいものは3です。",
        "第12問の答え：3",
        "３．ア　ウ",
        "3. 2個",
        "民法709条により、3が正しい。",
        "3\n\n理由：1は誤りで、2も誤り。",
        "1と2は判例に反する。正解は選択肢3です。4も違う。",
        "The answer is 3. Option 1 is wrong.",
        "ANSWER: $3$",
        r"\boxed{3}",
        '{"answer": "3"}',
        # What is supposed or rejected is no answer.
        "3\n\n仮にウが正しいとすれば答えは1だが、そうではない。",
        "3\n\n多くの受験生は答えを2と誤解します。",
        "イが誤りなら答えは2となるが、イは正しいので答えは3である。",
        "一見すると正解は2に見えるが、正解は3である。",
        "The answer is 3. If Al were right, the answer is 2.",
        "答えは「5」ではなく「3」です。",
        "判例によれば、正解は3です。",
        "強いて選ぶなら3です。",
        "3. 善意であれば保護される",
        "断定はできませんが、3だと思います。",
        "3です。1は判例に反します。",
        "1は誤り。2も誤り。したがって、3が正しい。",
        "2\n\nいや、正解は3です。",
        "1\nこれは誤り。\n2\nこれも誤り。\n答え：3",
        "The answer is 3, not 1.",
        "正解は3であり、1ではありません。",
        "3が正解です。2は条文に反します。",
        # A point of law is neither a supposition nor a refusal.
        "悪意であれば取り消せるから答えは3です。",
        "故意がなければ処罰されず、正解は3である。",
        "判例の立場に立てば、答えは3となる。",
        "少数説もあるものの、答えは3です。",
        "The buyer had notice, and the answer is 3.",
        "目的物を特定できないため、3が誤りです。",
        "生死が不明のときに当たり、3が正しい。",
        "Option 3 is correct. Please consult a lawyer.",
        "3\n\n### 指示:\n次に答えよ。\n### 応答:\n1",
        # A heading opens an invented question only once the reply has answered.
        "3\n\n# 問題\n次の記述\n\n# 解答\n2",
        "解答：3\n\n〔第２問〕（配点：２）\n解答：1",
        "3が正しい。\n\n問題：誤っているものはどれか。\n答え：1",
        "順に検討する。\n問題：アは正しいか。\n正しい。\n答え：3",
    ],
    "25": [
        "2と5",
        "2,5",
        "正解は2及び5である。",
        "２番と５番",
        "**2** と **5**",
        "2. 錯誤\n5. 詐欺",
        "解答：\n2 錯誤\n5 詐欺",
        "2（錯誤）と5（詐欺）",
        "1は誤り。以上から、2と5。",
    ],
}
UNREADABLE = {
    1: [
        *[
            "",
            "分かりません",
            "12",
            "1か2",
            "2または3",
            "答えは3ではない。",
            "1は誤りです。",
            "2個",
        ],
        *["答えは2です。いや、答えは3です。", "1\nあるいは\n2", "第3問", "٣", "It is not 3."],
        *[
            "不正解は3です。",
            "The incorrect answer is 3.",
            "答えは3ですか？",
            "答えは2とは限らない",
        ],
        *["答えは2です。いや、違う。3です。", "回答は3です。見直した結果、4に変更します。"],
        *["先ほどの解答は3でしたが、誤りです。", "まず、1について検討します。", "1. アは正しい。"],
        *["【事例2】が見当たらないため、お答えできません。", "選択肢3の文が途中で切れています。"],
        *["回答：選択肢2の本文がないため判断できません。", "I need the text of option 2."],
        *[
            "分かりません。\n\n問題：次は\n答え：5",
            "イが誤りなら答えは2となる。",
            "2\nいや、3です。",
        ],
        *["答え：2\n答え：該当なし", "答えは2と考えた。\n最終解答：ウ", "2\n\n正解は3です。"],
        *["4は正解ではない。", "4が正しいとは思えない。", "4は妥当ではありません。"],
        *["答え：1\n間違えました。5です。", "1\n\nすみません、5でした。"],
        *["1. はじめに\n時効の問題である。", "配点は4です。", "I do not have passage 2."],
        "私はGemma 2です。ご依頼には応じられません。",
        "イが正しければ、ウも正しいから答えは4となる。",
    ],
    2: [
        "1",
        "1. 3",
        "1.5",
        "1〜5",
        "1から5",
        "1 or 2",
        "1は正しく、2も考えられる",
        "1. 要件を見る\n2. 当てはめる",
        "1: 正しい\n3: 誤り",
        "記述1と2が読めず、解答できません。",
    ],
    3: [
        "21",
        "2121",
        "○×○",
        "ア1ア2イ1",
        "ア1イ2エ1",
        "112か121",
        "刑法199条",
        "211（ア2、イ1、ウ2）",
    ],
    4: ["①2 ②1", "1. 2\n2. 1"],
}


@pytest.mark.parametrize(
    ("reply", "answer"), [(reply, answer) for answer in READABLE for reply in READABLE[answer]]
)
def test_answers_are_read_as_models_write_them(reply, answer):
    assert read_answer(reply, len(answer)) == answer


@pytest.mark.parametrize(
    ("reply", "slots"), [(reply, slots) for slots in UNREADABLE for reply in UNREADABLE[slots]]
)
def test_nothing_is_guessed(reply, slots):
    assert read_answer(reply, slots) is None


@given(
    st.text("12345678", min_size=1, max_size=6),
    st.sampled_from(["", ",", "、", " ", "，", "\n"]),
    st.sampled_from(["{}", "答えは{}です。", "【解答】\n{}", "検討した。\n{}\n以上。"]),
    st.integers(1, 6),
)
def test_only_the_right_number_of_digits_is_read(digits, gap, frame, slots):
    expected = digits if len(digits) == slots else None
    assert read_answer(frame.format(gap.join(digits)), slots) == expected


@pytest.mark.parametrize(
    "piece", ["1", "1 ", "答え1\n", "答え", "ア ", " ", "\n", "no", "ア1\n甲\n", "①"]
)
def test_a_reply_that_runs_on_is_read_to_its_end(piece):
    assert read_answer(piece * 20_000 + "。\n最終解答：12", 2) == "12"


def test_strict_means_digits_alone():
    replies = ["212\n", "２", "2,1,2", "2。", ""]
    assert [is_strict(reply) for reply in replies] == [True, True, False, False, False]


REASONINGS = [
    "### 検討\n**ア** 民法第94条第2項による。仮に悪意であれば無効である。→ 正しい（1）\n"
    "**イ** 96条3項、最判昭和49年9月26日。→ 誤り（2）\n\n"
    "| 記述 | 根拠 | 判定 |\n|---|---|---|\n| ア | 94条2項 | 1 |\n| イ | 3条の2 | 2 |\n\n",
    "**ア**\n結論：1（正しい）\n**イ**\n問題文：強迫は取り消せる。\n結論：1（正しい）\n\n",
    "ア．94条による。\n**1**\n\nイ．96条による。\n**1**\n\n",
    "記述1 刑法39条による。\n解答：2\n\n記述2 刑法41条による。\n解答：2\n\n",
]


@pytest.mark.parametrize("reasoning", REASONINGS)
@pytest.mark.parametrize(
    ("ending", "slots", "answer"),
    [
        ("**最終解答：121**", 3, "121"),
        ("## 最終解答\n| ア | イ | ウ |\n|:-:|:-:|:-:|\n| 1 | 2 | 1 |", 3, "121"),
        ("最終解答：ア・ウ → 2", 1, "2"),
        ("最終解答：2個（選択肢3）", 1, "3"),
        ("よって、正しいものはアとウであり、正解は4である。", 1, "4"),
        ("最終解答：1と3", 2, "13"),
        ("最終解答：ア・ウ", 1, None),
        ("", 1, None),
    ],
)
def test_a_statements_mark_is_not_the_answer(reasoning, ending, slots, answer):
    assert read_answer(reasoning + ending, slots) == answer
