"""The words of generated problems, each in English and in Japanese."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from proofmill.studies.logic.datasets.chains.chance import Chance


class Word(NamedTuple):
    en: str
    ja: str


def _words(listing: str) -> tuple[Word, ...]:
    return tuple(Word(*entry.rsplit(" ", 1)) for entry in listing.split(", "))


# None of these is a kind of another, so that their meanings add no premise.
NOUNS = _words(
    "accountant 会計士, acrobat 曲芸師, actor 俳優, archaeologist 考古学者, archer 射手, "
    "architect 建築家, astrologer 占星術師, auctioneer 競売人, baker パン職人, banker 銀行員, "
    "barber 理容師, bartender バーテンダー, beekeeper 養蜂家, blacksmith 鍛冶屋, "
    "bookbinder 製本職人, bookseller 書店員, botanist 植物学者, boxer ボクサー, brewer 醸造家, "
    "bricklayer れんが職人, butcher 肉屋, butler 執事, calligrapher 書道家, camper キャンパー, "
    "carpenter 大工, cartoonist 漫画家, cashier レジ係, cellist チェロ奏者, chauffeur 運転手, "
    "chef シェフ, choreographer 振付師, climber 登山家, clown 道化師, cobbler 靴職人, "
    "collector 収集家, columnist コラムニスト, commuter 通勤者, courier 配達員, curator 学芸員, "
    "cyclist サイクリスト, dentist 歯科医, detective 探偵, dietitian 栄養士, diplomat 外交官, "
    "diver ダイバー, drummer ドラマー, dyer 染物職人, economist 経済学者, editor 編集者, "
    "electrician 電気工, engraver 彫金師, exporter 輸出業者, falconer 鷹匠, farmer 農家, "
    "fencer 剣士, firefighter 消防士, florist 花屋, flautist フルート奏者, gambler 賭博師, "
    "gardener 庭師, geographer 地理学者, geologist 地質学者, glassblower ガラス職人, "
    "goalkeeper ゴールキーパー, golfer ゴルファー, grocer 八百屋, guitarist ギタリスト, "
    "harpist ハープ奏者, hatter 帽子職人, hermit 隠者, historian 歴史家, hunter 猟師, "
    "illustrator 挿絵画家, innkeeper 宿屋の主人, investor 投資家, janitor 用務員, "
    "jeweller 宝石商, jockey 騎手, judge 裁判官, juggler ジャグラー, juror 陪審員, "
    "landlord 家主, librarian 司書, lifeguard 監視員, linguist 言語学者, locksmith 鍵屋, "
    "lumberjack 木こり, lyricist 作詞家, magician 手品師, mayor 市長, mechanic 整備士, "
    "midwife 助産師, miller 粉屋, millionaire 富豪, miner 鉱員, monk 修道士, navigator 航海士, "
    "notary 公証人, oboist オーボエ奏者, optician 眼鏡屋, organist オルガン奏者, "
    "paramedic 救急救命士, pawnbroker 質屋, pedlar 行商人, pensioner 年金受給者, "
    "perfumer 調香師, pharmacist 薬剤師, pilgrim 巡礼者, pirate 海賊, plasterer 左官, "
    "plumber 配管工, potter 陶芸家, proofreader 校正者, prosecutor 検察官, "
    "psychologist 心理学者, puppeteer 人形遣い, receptionist 受付係, referee 審判員, "
    "reporter 記者, rower 漕手, runner ランナー, secretary 秘書, sheriff 保安官, "
    "shepherd 羊飼い, skater スケーター, skier スキーヤー, smoker 喫煙者, sommelier ソムリエ, "
    "spy スパイ, stenographer 速記者, stonemason 石工, surfer サーファー, surgeon 外科医, "
    "surveyor 測量士, swimmer 水泳選手, tailor 仕立屋, tourist 観光客, translator 翻訳家, "
    "treasurer 会計係, trumpeter トランペット奏者, typist タイピスト, undertaker 葬儀屋, "
    "usher 案内係, vegetarian 菜食主義者, ventriloquist 腹話術師, volunteer ボランティア, "
    "waiter 給仕, watchmaker 時計職人, weaver 織物職人, welder 溶接工, zookeeper 飼育員"
)

# Each English verb is regular, each Japanese one takes を and する, and none is symmetric.
VERBS = _words(
    "admire 尊敬, assess 査定, assist 補佐, avoid 敬遠, coach 指導, criticise 批判, defend 弁護, "
    "employ 雇用, encourage 激励, escort 護衛, examine 診察, follow 尾行, guide 案内, "
    "ignore 無視, imitate 模倣, interview 取材, introduce 紹介, invite 招待, nominate 指名, "
    "nurse 看護, observe 観察, persuade 説得, photograph 撮影, recommend 推薦, remember 記憶, "
    "represent 代理, sponsor 後援, supervise 監督, trust 信頼, visit 訪問, welcome 歓迎"
)

FAMOUS = tuple(
    zip(
        _words(
            "Mozart モーツァルト, Beethoven ベートーヴェン, Einstein アインシュタイン, "
            "Newton ニュートン, Picasso ピカソ, Monet モネ, Plato プラトン, Kant カント, "
            "Shakespeare シェイクスピア, Tolstoy トルストイ, Euclid ユークリッド, Gauss ガウス, "
            "Galileo ガリレオ, Edison エジソン, Rodin ロダン, Napoleon ナポレオン, "
            "Columbus コロンブス, Dante ダンテ"
        ),
        _words(
            "composer 作曲家, composer 作曲家, physicist 物理学者, physicist 物理学者, "
            "painter 画家, painter 画家, philosopher 哲学者, philosopher 哲学者, "
            "playwright 劇作家, novelist 小説家, mathematician 数学者, mathematician 数学者, "
            "astronomer 天文学者, inventor 発明家, sculptor 彫刻家, emperor 皇帝, "
            "explorer 探検家, poet 詩人"
        ),
        strict=True,
    )
)
"""People, each with what everyone takes them to be."""

UNLIKELY = _words(
    "astronaut 宇宙飛行士, sumo wrestler 力士, airline pilot 旅客機のパイロット, ninja 忍者, "
    "rapper ラッパー, racing driver レーサー, cowboy カウボーイ, programmer プログラマー"
)
"""What nobody takes any of `FAMOUS` to be."""

_SYLLABLES = _words(
    "ba バ, be ベ, bi ビ, bo ボ, bu ブ, da ダ, de デ, do ド, fa ファ, fe フェ, fi フィ, ha ハ, "
    "he ヘ, ho ホ, ka カ, ke ケ, ki キ, ko コ, ma マ, me メ, mi ミ, mo モ, mu ム, na ナ, ne ネ, "
    "no ノ, nu ヌ, pa パ, pi ピ, po ポ, ra ラ, re レ, ri リ, ro ロ, ru ル, sa サ, se セ, so ソ, "
    "su ス, ta タ, te テ, to ト, va ヴァ, ve ヴェ, vo ヴォ, wa ワ, ya ヤ, yo ヨ, za ザ, "
    "ze ゼ, zo ゾ"
)
_ENDINGS = _words("n ン, m ム, l ル, k ック, p ップ, t ット, nd ンド, nk ンク, rn ーン, st スト")


def invented_word(chance: Chance) -> Word:
    parts = [*(chance.choice(_SYLLABLES) for _ in range(3)), chance.choice(_ENDINGS)]
    return Word("".join(part.en for part in parts), "".join(part.ja for part in parts))


def invented_words(chance: Chance) -> Iterator[Word]:
    """Words without end. They differ in their first two syllables, to be easy to tell apart."""
    seen = set()
    while True:
        word = invented_word(chance)
        if word.en[:4] not in seen:
            seen.add(word.en[:4])
            yield word


def ordinary_words(words: Sequence[Word], spare: Iterator[Word], chance: Chance) -> Iterator[Word]:
    """Each of `words` once, and then spare ones, since a deep problem may need more."""
    yield from chance.shuffled(words)
    yield from spare


def third_person(verb: str) -> str:
    return verb + ("es" if verb.endswith(("s", "ch")) else "s")


def participle(verb: str) -> str:
    return f"{verb.removesuffix('e')}ed"
